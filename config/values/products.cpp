#include "values/products.h"

#include "values/numbers.h"

#include <span>
#include <vector>

namespace tickwork::ini {
namespace {

/// One `first` times one `second` is one `product`.
struct UnitLaw {
    Unit first;
    Unit second;
    Unit product;
};

std::span<const UnitLaw> unitLaws() {
    static const std::vector<UnitLaw> laws = [] {
        constexpr std::string_view names[][3] = {
            {"bps", "s", "b"}, {"mps", "s", "m"}, {"Hz", "s", ""}, {"b", "Hz", "bps"}, {"m", "Hz", "mps"},
            {"W", "s", "J"},   {"A", "s", "C"},   {"V", "A", "W"}, {"A", "Ohm", "V"},  {"C", "V", "J"}};
        std::vector<UnitLaw> bothWays;
        for (const auto& [first, second, product] : names) {
            bothWays.push_back({Unit{first}, Unit{second}, Unit{product}});
            bothWays.push_back({Unit{second}, Unit{first}, Unit{product}});
        }
        return bothWays;
    }();
    return laws;
}

/// Dividing only at the end keeps `0.7s * 3Mbps` whole.
struct Fraction {
    double numerator;
    double denominator;
};

Fraction fractionOf(const Value& value, Unit unit) {
    if (auto time = value.exactPicoseconds()) {
        Wide perSecond = picosecondsPerSecond;
        for (; perSecond > 1 && *time % 10 == 0; perSecond /= 10) *time /= 10;
        return {static_cast<double>(*time), static_cast<double>(perSecond)};
    }
    const double from = value.unit().info().size;
    const double to = unit.info().size;
    if (asWhole(from / to)) return {magnitude(value) * (from / to), 1};
    if (asWhole(to / from)) return {magnitude(value), to / from};
    return {magnitude(value) * from, to};
}

Value productOf(Fraction left, Fraction right, Unit unit) {
    const double numerator = left.numerator * right.numerator;
    const double denominator = left.denominator * right.denominator;
    Value result{numerator / denominator, unit};
    const auto dividend = asWhole(numerator);
    const auto divisor = asWhole(denominator);
    if (!unit.isTime() || !dividend || !divisor || *divisor <= 0) return result;
    return withQuotient(result, Wide{*dividend} * picosecondsPerSecond, *divisor);
}

}  // namespace

std::optional<Value> multiplyQuantities(const Value& left, const Value& right) {
    for (const UnitLaw& law : unitLaws()) {
        if (left.unit().convertsTo(law.first) && right.unit().convertsTo(law.second)) {
            return productOf(fractionOf(left, law.first), fractionOf(right, law.second), law.product);
        }
    }
    return std::nullopt;
}

std::optional<Value> divideQuantities(const Value& dividend, const Value& divisor) {
    for (const UnitLaw& law : unitLaws()) {
        if (dividend.unit().convertsTo(law.product) && divisor.unit().convertsTo(law.first)) {
            const Fraction below = fractionOf(divisor, law.first);
            return productOf(fractionOf(dividend, law.product), {below.denominator, below.numerator}, law.second);
        }
    }
    return std::nullopt;
}

}  // namespace tickwork::ini
