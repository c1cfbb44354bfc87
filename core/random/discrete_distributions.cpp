#include <tickwork/model/rng.h>

#include <cmath>
#include <numbers>

#include "argument_checks.h"

namespace tickwork {

using detail::isProbability;
using detail::largestCount;
using detail::refuseArguments;

namespace {

/// From this mean up, Hörmann's rejection methods are valid, and faster than a search.
constexpr double leastMeanForRejection = 10;

/// The logarithm of the Poisson probability of `k`, arranged so that no large terms cancel.
double logPoissonMass(double k, double mean) {
    constexpr int leastForStirling = 16;
    if (k < leastForStirling) {
        double factorial = 1;
        for (int factor = 2; factor <= k; ++factor) factorial *= factor;
        return k * std::log(mean) - mean - std::log(factorial);
    }
    const double stirlingError = (1.0 / 12 - (1.0 / 360 - 1 / (1260 * k * k)) / (k * k)) / k;
    const double excess = k - mean;
    return excess - k * std::log1p(excess / mean) - std::log(2 * std::numbers::pi * k) / 2 - stirlingError;
}

/// Draws by inversion, searching upwards from zero. `mass` is P(0), and `nextRatio(k)` is P(k + 1) / P(k).
std::int64_t searchFromZero(Rng& rng, double mass, auto nextRatio) {
    double rest = rng.uniform01();
    std::int64_t k = 0;
    for (; rest >= mass; ++k) {
        rest -= mass;
        mass *= nextRatio(static_cast<double>(k));
        if (mass == 0) break;  // Rounding has left the sum of the masses below the draw.
    }
    return k;
}

/// The hat function of Hörmann's transformed rejection, in the names of his papers on PTRS and BTRS.
struct RejectionHat {
    double a;
    double b;
    double c;
    double alpha;
    double squeeze;
};

/// Draws a number from 0 to `last` by rejection. `logMass(k)` is the logarithm of P(k), in the scale of the hat.
std::int64_t rejectUnder(Rng& rng, const RejectionHat& hat, double last, auto logMass) {
    while (true) {
        const double u = rng.uniform01() - 0.5;
        const double v = 1 - rng.uniform01();
        const double toEdge = 0.5 - std::abs(u);
        const double k = std::floor((2 * hat.a / toEdge + hat.b) * u + hat.c);
        if (k < 0 || k > last) continue;
        if ((toEdge >= 0.07 && v <= hat.squeeze) ||
            std::log(v * hat.alpha / (hat.a / (toEdge * toEdge) + hat.b)) <= logMass(k)) {
            return static_cast<std::int64_t>(k);
        }
    }
}

/// Draws from a binomial distribution whose `p` is at most one half.
std::int64_t countRareSuccesses(Rng& rng, double n, double p) {
    const double q = 1 - p;
    if (n * p < leastMeanForRejection) {
        return searchFromZero(rng, std::exp(n * std::log1p(-p)), [&](double k) { return (n - k) / (k + 1) * p / q; });
    }
    const double deviation = std::sqrt(n * p * q);
    const double b = 1.15 + 2.53 * deviation;
    const RejectionHat hat{.a = -0.0873 + 0.0248 * b + 0.01 * p,
                           .b = b,
                           .c = n * p + 0.5,
                           .alpha = (2.83 + 5.1 / b) * deviation,
                           .squeeze = 0.92 - 4.2 / b};
    // Up to a constant, a binomial probability is the product of two Poisson ones.
    const auto logWeight = [&](double k) { return logPoissonMass(k, n * p) + logPoissonMass(n - k, n * q); };
    const double mode = std::floor((n + 1) * p);
    return rejectUnder(rng, hat, n, [&](double k) { return logWeight(k) - logWeight(mode); });
}

}  // namespace

bool Rng::bernoulli(double p) {
    if (!isProbability(p)) refuseArguments("bernoulli", "the probability must be from 0 to 1", p);
    return uniform01() < p;
}

std::int64_t Rng::intuniform(std::int64_t a, std::int64_t b) {
    if (a > b) refuseArguments("intuniform", "the bounds must be in rising order", a, b);
    const auto first = static_cast<std::uint64_t>(a);
    return static_cast<std::int64_t>(first + upTo(static_cast<std::uint64_t>(b) - first));
}

std::int64_t Rng::intuniformexcl(std::int64_t a, std::int64_t b) {
    if (a >= b) refuseArguments("intuniformexcl", "the first bound must be below the second", a, b);
    return intuniform(a, b - 1);
}

std::int64_t Rng::binomial(std::int64_t n, double p) {
    const auto trials = static_cast<double>(n);
    if (n < 0 || trials > largestCount || !isProbability(p)) {
        refuseArguments("binomial", "n must be from 0 to 1e15, and the probability from 0 to 1", n, p);
    }
    return p <= 0.5 ? countRareSuccesses(*this, trials, p) : n - countRareSuccesses(*this, trials, 1 - p);
}

std::int64_t Rng::geometric(double p) {
    if (!isProbability(p) || p * largestCount < 1) {
        refuseArguments("geometric", "the probability must be from 1e-15 to 1", p);
    }
    return static_cast<std::int64_t>(standardExponential() / -std::log1p(-p));
}

std::int64_t Rng::negbinomial(std::int64_t n, double p) {
    const auto successes = static_cast<double>(n);
    // The gamma value below is a thousand times its mean less often than once in 1e400 draws.
    if (n < 1 || !isProbability(p) || p * (largestCount / 1000) < successes) {
        refuseArguments("negbinomial", "n must be at least 1, the probability from 0 to 1, and n/p at most 1e12", n, p);
    }
    return poisson(standardGamma(successes) * (1 - p) / p);
}

std::int64_t Rng::poisson(double mean) {
    if (!(mean >= 0 && mean <= largestCount)) refuseArguments("poisson", "the mean must be from 0 to 1e15", mean);
    if (mean < leastMeanForRejection) {
        return searchFromZero(*this, std::exp(-mean), [&](double k) { return mean / (k + 1); });
    }
    const double b = 0.931 + 2.53 * std::sqrt(mean);
    const RejectionHat hat{.a = -0.059 + 0.02483 * b,
                           .b = b,
                           .c = mean + 0.43,
                           .alpha = 1.1239 + 1.1328 / (b - 3.4),
                           .squeeze = 0.9277 - 3.6224 / (b - 2)};
    return rejectUnder(*this, hat, 2 * largestCount, [&](double k) { return logPoissonMass(k, mean); });
}

}  // namespace tickwork
