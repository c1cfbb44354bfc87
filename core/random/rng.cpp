// The draws from which all distributions are made. Each has a fast form and one that follows OMNeT++.
#include <tickwork/model/rng.h>

#include <cmath>
#include <limits>
#include <numbers>

#include "argument_checks.h"
#include "generators.h"
#include "ziggurat.h"

namespace tickwork {

Rng::Rng(std::uint64_t seed) {
    for (std::uint64_t& word : state_) word = seed = detail::splitMix(seed);
}

std::uint64_t Rng::nextSharedWord() {
    const std::uint64_t high = shared_->next();
    return high << 32 | shared_->next();
}

double Rng::nextSharedFraction() { return shared_->next() * 0x1p-32; }

std::uint64_t Rng::upTo(std::uint64_t last) {
    if (shared_ != nullptr) {
        const std::uint64_t mask = last == 0 ? 0 : max() >> std::countl_zero(last);
        const bool fitsOneWord = last <= std::numeric_limits<std::uint32_t>::max();
        while (true) {
            const std::uint64_t value = (fitsOneWord ? shared_->next() : nextSharedWord()) & mask;
            if (value <= last) return value;
        }
    }
    if (last == max()) return nextOwnWord();
    // Lemire's method: the high half of a product, redrawn for the few low halves that would bias it.
    const std::uint64_t count = last + 1;
    while (true) {
        const __uint128_t product = __uint128_t{nextOwnWord()} * count;
        const auto low = static_cast<std::uint64_t>(product);
        if (low >= count || low >= -count % count) return static_cast<std::uint64_t>(product >> 64);
    }
}

double Rng::standardExponential() {
    if (shared_ == nullptr) [[likely]] {
        const auto point = detail::exponentialZiggurat.locate(nextOwnWord());
        if (point.isInside) [[likely]] {
            return point.x;
        }
        return detail::finishExponential(*this, point);
    }
    return -std::log(1 - nextSharedFraction());
}

double Rng::standardNormal() {
    if (shared_ != nullptr) return sharedNormal(1);
    const std::uint64_t word = nextOwnWord();
    const auto point = detail::halfNormalZiggurat.locate(word);
    const double magnitude = point.isInside ? point.x : detail::finishHalfNormal(*this, point);
    // Bit 8 is one that locate() leaves unused. A branch on it would be mispredicted half of the time.
    return std::bit_cast<double>(std::bit_cast<std::uint64_t>(magnitude) | (word >> 8 << 63));
}

double Rng::sharedNormal(double stddev) {
    const double u = 1 - nextSharedFraction();
    const double v = 1 - nextSharedFraction();
    return (stddev * std::sqrt(-2 * std::log(u))) * std::cos(2 * std::numbers::pi * v);
}

// These two are here so that the draws above are inlined into them.

double Rng::exponential(double mean) {
    if (!detail::isFiniteNonNegative(mean)) {
        detail::refuseArguments("exponential", "the mean must be finite and not negative", mean);
    }
    return mean * standardExponential();
}

double Rng::normal(double mean, double stddev) {
    if (!std::isfinite(mean) || !detail::isFiniteNonNegative(stddev)) {
        detail::refuseArguments("normal", "both must be finite, and the deviation not negative", mean, stddev);
    }
    return mean + (shared_ == nullptr ? stddev * standardNormal() : sharedNormal(stddev));
}

}  // namespace tickwork
