#include <tickwork/config/error.h>
#include <tickwork/model/time.h>

#include <array>
#include <cmath>
#include <ostream>

namespace tickwork {
namespace {

/// `ticks` in units of 10^`decimals` ticks, with no trailing zeros.
std::string formatDecimal(Ticks ticks, std::size_t decimals) {
    std::string digits = fmt::format("{}", ticks);
    const std::size_t sign = ticks < 0 ? 1 : 0;
    if (digits.size() - sign <= decimals) digits.insert(sign, decimals + 1 + sign - digits.size(), '0');
    digits.insert(digits.size() - decimals, ".");
    digits.erase(digits.find_last_not_of('0') + 1);
    if (digits.back() == '.') digits.pop_back();
    return digits;
}

}  // namespace

void detail::throwTimeOverflow() { throw Error("time overflow: the result is too large to represent"); }

void detail::throwTimeDivisionByZero() { throw Error("a duration was divided by zero"); }

Ticks detail::roundLargeTicks(double ticks) {
    if (std::isnan(ticks)) throw Error("NaN (not a number) cannot be a time");
    if (std::isinf(ticks)) {
        throw Error(ticks > 0 ? "infinity cannot be a time; Duration::never() stands for what never happens"
                              : "negative infinity cannot be a time");
    }
    if (std::abs(ticks) >= 0x1p127) throwTimeOverflow();
    return static_cast<Ticks>(std::abs(ticks) < 0x1p52 ? std::floor(ticks + 0.5) : ticks);
}

Ticks detail::roundUnusualSeconds(double seconds) {
    const double whole = std::trunc(seconds);
    const Duration wholePart = Duration::fromTicks(roundLargeTicks(whole)) * ticksPerSecond;
    return wholePart.ticks() + roundToTicks((seconds - whole) * ticksPerSecond);
}

std::string Duration::toDecimal() const { return formatDecimal(ticks_, 12); }

std::string Duration::str() const {
    if (*this == never()) return "never";
    if (ticks_ == 0) return "0s";
    constexpr std::array units{"ps", "ns", "us", "ms", "s"};
    std::size_t unit = 0;
    for (Ticks rest = ticks_ / 1000; rest != 0 && unit + 1 < units.size(); rest /= 1000) ++unit;
    return formatDecimal(ticks_, 3 * unit) + units.at(unit);
}

std::string SimTime::str() const { return *this == never() ? "never" : sinceEpoch_.toDecimal() + "s"; }

std::ostream& operator<<(std::ostream& out, Duration duration) { return out << duration.str(); }

std::ostream& operator<<(std::ostream& out, SimTime time) { return out << time.str(); }

}  // namespace tickwork
