#pragma once

#include <tickwork/model/fields.h>
#include <tickwork/model/time.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <vector>

namespace tickwork::detail {

inline constexpr double notANumber = std::numeric_limits<double>::quiet_NaN();

/// What a value counts for: the time for which it was held, or one tick for a sample. Sums of weights are exact.
using Weight = Duration;
inline constexpr Weight sampleWeight = Weight::fromTicks(1);

/// The lowest and highest of some values; NaN while there are none.
class Extremes {
public:
    /// Ignores NaN.
    void add(double value) {
        min_ = std::min(min_, value);
        max_ = std::max(max_, value);
    }
    void merge(const Extremes& other) {
        min_ = std::min(min_, other.min_);
        max_ = std::max(max_, other.max_);
    }
    bool contains(double value) const { return value >= min_ && value <= max_; }
    // Adding zero turns -0 into 0, as which of the two is kept depends on their order.
    double getMin() const { return min_ <= max_ ? min_ + 0.0 : notANumber; }
    double getMax() const { return min_ <= max_ ? max_ + 0.0 : notANumber; }
    /// Takes back the rounding that has carried a mean past the extremes.
    double confine(double mean) const { return min_ <= max_ ? std::clamp(mean, getMin(), getMax()) : mean; }

private:
    double min_ = std::numeric_limits<double>::infinity();
    double max_ = -std::numeric_limits<double>::infinity();
    TICKWORK_FIELDS(min_, max_)
};

/// Sum, mean and spread of weighted values. Nothing is rounded until a figure is asked for, so offset, magnitude and
/// order do not matter, nor how the values were shared out among several Moments that are merged.
///
/// A double is a whole number times a power of two. Each eight powers have a band, which sums those numbers and their
/// squares as wide integers. Only the bands between the smallest and the largest magnitude exist.
class Moments {
public:
    /// The value must not be NaN, and the weight must be above zero.
    [[gnu::always_inline]] void add(double value, Weight weight = sampleWeight) {
        weight_ += weight;
        const auto bits = std::bit_cast<std::uint64_t>(value);
        if (bits << 1 == 0) return;
        const auto exponent = static_cast<unsigned>(bits << 1 >> 53);
        const std::uint64_t leadingOne = std::uint64_t{exponent != 0} << 52;
        const unsigned position = std::max(exponent, 1U) + 1;  // so that infinity has a band number to itself
        const auto size = static_cast<std::int64_t>(((bits << 12 >> 12) | leadingOne) << (position % bandWidth));
        const std::int64_t sign = static_cast<std::int64_t>(bits) >> 63;
        const std::int64_t number = (size ^ sign) - sign;

        const unsigned index = position / bandWidth - firstBand_;
        if (index >= bandCount_ || weight.ticks() >> 63 != 0) [[unlikely]] {
            return addUnusual(position / bandWidth, number, weight);
        }
        bands_[index].add<0>(number, static_cast<std::int64_t>(weight.ticks()));
    }
    /// The same, but quicker for small whole numbers, such as the length of a queue.
    [[gnu::always_inline]] void addLikelyWhole(double value, Weight weight) {
        if (value >= 1 && value < 0x1p27 && weight.ticks() >> 63 == 0) {
            const auto whole = static_cast<std::uint32_t>(value);
            if (whole == value) return addWhole(whole & ((1U << 27) - 1), static_cast<std::uint64_t>(weight.ticks()));
        }
        add(value, weight);
    }
    /// The value must be below 2^53, and below 2^27 unless the weight is 1.
    [[gnu::always_inline]] void addWhole(std::uint64_t value, std::uint64_t weight = 1) {
        // A number need not fill its band, so all whole ones share the band in which a 1 stands for 2^-4.
        constexpr unsigned band = 134;
        const std::uint64_t number = value << 4;
        weight_ += Weight::fromTicks(weight);
        if (band - firstBand_ >= bandCount_) [[unlikely]] {
            reach(band);
        }
        addToLowWords(bands_[band - firstBand_].sum, TwoWords{number} * weight);
        addToLowWords(bands_[band - firstBand_].squares, TwoWords{number} * number * weight);
    }
    void merge(const Moments& other);
    /// False if no values can have led to it, as in a damaged file.
    bool isSound() const { return bands_.size() == bandCount_ && firstBand_ + bandCount_ <= 2048 / int{bandWidth}; }

    double getWeight() const { return toDouble(weight_.ticks()); }
    /// Of weight times value, with so many ticks as the unit of weight.
    double getSum(double unitWeight = 1) const;
    double getSquaredSum(double unitWeight = 1) const;
    double getMean() const { return weight_ > Weight{} ? getSum(getWeight()) : notANumber; }
    /// Divides by n - 1, for values without weights.
    double getSampleStddev() const { return getStddev(weight_ - sampleWeight); }
    double getPopulationStddev() const { return getStddev(weight_); }

private:
    __extension__ using TwoWords = unsigned __int128;
    static constexpr unsigned bandWidth = 8;

    /// A number has 60 bits and all weights together have 127, so neither sum can overflow. Low words come first.
    struct Band {
        /// The weight is `factor` times 2 to the power of 64 `shift`.
        template <std::size_t shift>
        [[gnu::always_inline]] void add(std::int64_t number, std::integral auto factor) {
            const Ticks term = Ticks{number} * factor;
            addWords<shift>(sum, static_cast<TwoWords>(term), static_cast<TwoWords>(term >> 127));
            const auto square = static_cast<TwoWords>(Ticks{number} * number);
            const TwoWords low = TwoWords{lowWord(square)} * static_cast<std::uint64_t>(factor);
            const TwoWords high = TwoWords{lowWord(square >> 64)} * static_cast<std::uint64_t>(factor) + (low >> 64);
            addWords<shift>(squares, high << 64 | lowWord(low), high >> 64);
        }

        std::array<std::uint64_t, 4> sum{};  ///< In two's complement.
        std::array<std::uint64_t, 4> squares{};
        TICKWORK_FIELDS(sum, squares)
    };
    struct Totals;

    static std::uint64_t lowWord(TwoWords words) { return static_cast<std::uint64_t>(words); }
    /// Adds the number that has these halves, moved up by `shift` words.
    template <std::size_t shift>
    [[gnu::always_inline]] static void addWords(std::array<std::uint64_t, 4>& words, TwoWords low, TwoWords high) {
        if constexpr (shift == 1) return addWords<0>(words, low << 64, high << 64 | low >> 64);
        const TwoWords lower = (TwoWords{words[1]} << 64 | words[0]) + low;
        const TwoWords upper = (TwoWords{words[3]} << 64 | words[2]) + high + (lower < low ? 1U : 0U);
        words = {lowWord(lower), lowWord(lower >> 64), lowWord(upper), lowWord(upper >> 64)};
    }
    /// For a term that seldom carries into the upper words.
    [[gnu::always_inline]] static void addToLowWords(std::array<std::uint64_t, 4>& words, TwoWords term) {
        TwoWords lower = 0;
        if (__builtin_add_overflow(TwoWords{words[1]} << 64 | words[0], term, &lower)) [[unlikely]] {
            if (++words[2] == 0) ++words[3];
        }
        words[0] = lowWord(lower);
        words[1] = lowWord(lower >> 64);
    }
    void addUnusual(unsigned band, std::int64_t number, Weight weight);
    Band& reach(unsigned band);
    double getStddev(Weight divisor) const;

    Weight weight_;
    std::vector<Band> bands_;
    std::uint16_t firstBand_ = 0;
    std::uint16_t bandCount_ = 0;
    float infinities_ = 0;  ///< Their sum.
    TICKWORK_FIELDS(weight_, bands_, firstBand_, bandCount_, infinities_)
};

/// What every Statistic, Level and Counter keeps.
struct Summary {
    Moments moments;
    Extremes extremes;
    std::int64_t count = 0;
    double last = notANumber;
    TICKWORK_FIELDS(moments, extremes, count, last)
};

}  // namespace tickwork::detail
