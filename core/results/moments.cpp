#include <tickwork/detail/accumulators.h>

#include <boost/multiprecision/cpp_int.hpp>
#include <boost/range/adaptor/reversed.hpp>

#include <cmath>

namespace tickwork::detail {
namespace {

namespace wide = boost::multiprecision;

/// Holds a weight times the sum of the squares of any doubles, and needs no allocation.
using WideInteger = wide::number<wide::cpp_int_backend<4608, 4608, wide::signed_magnitude, wide::unchecked, void>>;

/// A double whose exponent cannot overflow.
struct Scaled {
    double digits = 0;
    int exponent = 0;
};

/// `number` times 2 to the power of `exponent`, rounded to nearest.
Scaled roundWide(const WideInteger& number, int exponent) {
    if (number.is_zero()) return {};
    WideInteger size = number;
    if (number.sign() < 0) size.backend().negate();
    const int dropped = std::max(static_cast<int>(msb(size)) - 63, 0);
    const bool hasRest = static_cast<int>(lsb(size)) < dropped;
    size >>= dropped;
    const auto digits = static_cast<double>(size.convert_to<std::uint64_t>() | (hasRest ? 1U : 0U));
    return {number.sign() * digits, exponent + dropped};
}

WideInteger joinWords(const std::array<std::uint64_t, 4>& words) {
    const std::uint64_t flip = words.back() >> 63 != 0 ? UINT64_MAX : 0;
    WideInteger number;
    for (const std::uint64_t word : boost::adaptors::reverse(words)) (number <<= 64) |= word ^ flip;
    if (flip != 0) (++number).backend().negate();
    return number;
}

}  // namespace

/// The sums over all bands.
struct Moments::Totals {
    /// The power of two that a 1 in the first band stands for.
    static int exponentOf(const Moments& moments) { return static_cast<int>(moments.firstBand_ * bandWidth) - 1076; }
    /// Of the values, or for a `power` of 2 of their squares.
    static WideInteger of(const Moments& moments, unsigned power) {
        WideInteger total;
        for (const auto& band : boost::adaptors::reverse(moments.bands_)) {
            total *= 1U << (power * bandWidth);
            total += joinWords(power == 1 ? band.sum : band.squares);
        }
        return total;
    }
    static double divide(const Moments& moments, unsigned power, double divisor) {
        const Scaled total = roundWide(of(moments, power), static_cast<int>(power) * exponentOf(moments));
        return std::ldexp(total.digits / divisor, total.exponent);
    }
};

Moments::Band& Moments::reach(unsigned band) {
    if (bands_.empty()) firstBand_ = static_cast<std::uint16_t>(band);
    const unsigned first = std::min<unsigned>(firstBand_, band);
    const unsigned count = std::max<unsigned>(firstBand_ + bandCount_, band + 1) - first;
    bands_.reserve(count);
    bands_.insert(bands_.begin(), firstBand_ - first, Band{});
    bands_.resize(count);
    firstBand_ = static_cast<std::uint16_t>(first);
    bandCount_ = static_cast<std::uint16_t>(count);
    return bands_[band - first];
}

void Moments::addUnusual(unsigned band, std::int64_t number, Weight weight) {
    if (constexpr unsigned ofInfinity = 2048 / bandWidth; band == ofInfinity) {
        infinities_ += static_cast<float>(number) * std::numeric_limits<float>::infinity();
        return;
    }
    Band& sums = reach(band);
    sums.add<0>(number, static_cast<std::uint64_t>(weight.ticks()));
    sums.add<1>(number, static_cast<std::uint64_t>(weight.ticks() >> 64));
}

void Moments::merge(const Moments& other) {
    weight_ += other.weight_;
    infinities_ += other.infinities_;
    const auto addAll = [](auto& ours, const auto& theirs) {
        addWords<0>(ours, TwoWords{theirs[1]} << 64 | theirs[0], TwoWords{theirs[3]} << 64 | theirs[2]);
    };
    for (unsigned index = 0; index < other.bands_.size(); ++index) {
        Band& sums = reach(other.firstBand_ + index);
        addAll(sums.sum, other.bands_[index].sum);
        addAll(sums.squares, other.bands_[index].squares);
    }
}

double Moments::getSum(double unitWeight) const {
    if (std::isnan(infinities_)) return notANumber;
    return infinities_ != 0 ? double{infinities_} : Totals::divide(*this, 1, unitWeight);
}

double Moments::getSquaredSum(double unitWeight) const {
    return infinities_ != 0 ? std::numeric_limits<double>::infinity() : Totals::divide(*this, 2, unitWeight);
}

double Moments::getStddev(Weight divisor) const {
    if (divisor <= Weight{} || infinities_ != 0) return notANumber;
    const auto weight = static_cast<TwoWords>(weight_.ticks());
    const WideInteger sum = Totals::of(*this, 1);
    WideInteger spread = Totals::of(*this, 2);
    spread *= joinWords({lowWord(weight), lowWord(weight >> 64)});
    spread -= WideInteger{sum * sum};
    const auto [digits, exponent] = roundWide(spread, 2 * Totals::exponentOf(*this));
    const int odd = exponent & 1;
    const double variance = std::ldexp(digits, odd) / (getWeight() * toDouble(divisor.ticks()));
    return std::ldexp(std::sqrt(variance), (exponent - odd) / 2);
}

}  // namespace tickwork::detail
