#include <tickwork/model/rng.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "argument_checks.h"

namespace tickwork {

using detail::isFiniteNonNegative;
using detail::isFinitePositive;
using detail::refuseArguments;

double Rng::uniform(double a, double b) {
    if (!isFiniteNonNegative(b - a)) refuseArguments("uniform", "the bounds must be finite and in rising order", a, b);
    return a + uniform01() * (b - a);
}

double Rng::truncnormal(double mean, double stddev) {
    if (!std::isfinite(mean) || !isFiniteNonNegative(stddev)) {
        refuseArguments("truncnormal", "both must be finite, and the deviation not negative", mean, stddev);
    }
    if (stddev == 0 && mean < 0) refuseArguments("truncnormal", "every value would be negative", mean, stddev);

    // OMNeT++ redraws until the value is not negative. With its generators this does the same, unless one value would
    // take a million attempts.
    const double deviationsWorthRedrawing = shared_ == nullptr ? 0 : 4.75;
    if (-mean <= deviationsWorthRedrawing * stddev) {
        while (true) {
            const double value = normal(mean, stddev);
            if (value >= 0) return value;
        }
    }
    // Robert's method for a tail: exponential proposals, of which at least three in four are accepted.
    const double cut = -mean / stddev;
    const double rate = (cut + std::sqrt(cut * cut + 4)) / 2;
    while (true) {
        const double proposal = standardExponential();
        const double miss = (proposal - 1) / rate;
        if (standardExponential() >= miss * miss / 2) return stddev * (proposal / rate);
    }
}

double Rng::triang(double a, double b, double c) {
    if (!(a <= b && b <= c && std::isfinite(c - a))) {
        refuseArguments("triang", "the lower bound, the peak and the upper bound must be finite and in that order", a,
                        b, c);
    }
    if (a == c) return a;
    const double width = c - a;
    const double beforePeak = (b - a) / width;
    const double u = uniform01();
    return u < beforePeak ? a + width * std::sqrt(u * beforePeak)
                          : std::max(a, c - width * std::sqrt((1 - u) * (1 - beforePeak)));
}

double Rng::lognormal(double m, double w) {
    if (!std::isfinite(m) || !isFiniteNonNegative(w)) {
        refuseArguments("lognormal", "both must be finite, and the deviation not negative", m, w);
    }
    return std::exp(normal(m, w));
}

double Rng::weibull(double scale, double shape) {
    if (!isFinitePositive(scale) || !isFinitePositive(shape)) {
        refuseArguments("weibull", "the scale and the shape must be finite and positive", scale, shape);
    }
    return scale * std::pow(standardExponential(), 1 / shape);
}

double Rng::cauchy(double location, double scale) {
    if (!std::isfinite(location) || !isFinitePositive(scale)) {
        refuseArguments("cauchy", "both must be finite, and the scale positive", location, scale);
    }
    return location + scale * std::tan(std::numbers::pi * uniform01());
}

double Rng::standardGamma(double shape) {
    if (shape < 1) {
        const double larger = standardGamma(shape + 1);
        return larger * std::exp(-standardExponential() / shape);
    }
    // Marsaglia and Tsang's method, with its test rearranged so that a huge shape loses no digits.
    const double d = shape - 1.0 / 3;
    const double c = 1 / (3 * std::sqrt(d));
    while (true) {
        const double x = standardNormal();
        const double w = c * x;
        if (w <= -1) continue;
        const double u = uniform01();
        if (u < 1 - 0.0331 * (x * x) * (x * x) ||
            std::log(u) < x * x / 2 + d * (3 * std::log1p(w) - w * (3 + w * (3 + w)))) {
            return d * ((1 + w) * (1 + w) * (1 + w));
        }
    }
}

double Rng::gammaD(double shape, double scale) {
    if (!isFinitePositive(shape) || !isFinitePositive(scale)) {
        refuseArguments("gamma_d", "the shape and the scale must be finite and positive", shape, scale);
    }
    return scale * standardGamma(shape);
}

double Rng::beta(double alpha1, double alpha2) {
    if (!isFinitePositive(alpha1) || !isFinitePositive(alpha2)) {
        refuseArguments("beta", "both shapes must be finite and positive", alpha1, alpha2);
    }
    // X / (X + Y) for two gamma values. With small shapes both underflow, so the factors that make them small
    // (see standardGamma) are divided first.
    const double least = std::min(alpha1, alpha2);
    const double lift = least < 1 ? 1 : 0;
    const double x = standardGamma(alpha1 + lift);
    double ratio = standardGamma(alpha2 + lift) / x;
    if (least < 1) {
        const double shrinkX = standardExponential() * (least / alpha1);
        const double shrinkY = standardExponential() * (least / alpha2);
        ratio *= std::exp((shrinkX - shrinkY) / least);
    }
    return 1 / (1 + ratio);
}

double Rng::erlangK(std::int64_t k, double mean) {
    if (k < 1 || !isFiniteNonNegative(mean)) {
        refuseArguments("erlang_k", "k must be at least 1, and the mean finite and not negative", k, mean);
    }
    const auto stages = static_cast<double>(k);
    return mean / stages * standardGamma(stages);
}

double Rng::chiSquare(std::int64_t degrees) {
    if (degrees < 1) refuseArguments("chi_square", "there must be at least one degree of freedom", degrees);
    return 2 * standardGamma(static_cast<double>(degrees) / 2);
}

double Rng::studentT(std::int64_t degrees) {
    if (degrees < 1) refuseArguments("student_t", "there must be at least one degree of freedom", degrees);
    const double z = standardNormal();
    return z / std::sqrt(chiSquare(degrees) / static_cast<double>(degrees));
}

double Rng::paretoShifted(double shape, double scale, double shift) {
    if (!isFinitePositive(shape) || !isFinitePositive(scale) || !std::isfinite(shift)) {
        refuseArguments("pareto_shifted", "all must be finite, and the shape and the scale positive", shape, scale,
                        shift);
    }
    return scale * std::exp(standardExponential() / shape) - shift;
}

// The skewed distributions, given by the mean and the standard deviation of what they draw.

namespace {

/// Gives the square of the deviation over the mean.
double squaredVariation(const char* distribution, double mean, double stddev) {
    constexpr double mostVariation = 1e6;
    if (!detail::isFinitePositive(mean) || !detail::isFiniteNonNegative(stddev) || stddev / mean > mostVariation) {
        detail::refuseArguments(
            distribution, "the mean must be finite and positive, and the deviation from 0 to a million times that",
            mean, stddev);
    }
    return (stddev / mean) * (stddev / mean);
}

/// Unlike std::lgamma, this writes no global variable.
double logOfGamma(double x) {
    int sign = 0;
    return lgamma_r(x, &sign);
}

/// Gives one over the shape of the Weibull distribution that has this squared variation.
double findWeibullExponent(double variation) {
    // The exponent x solves gamma(1 + 2x) / gamma(1 + x)^2 = 1 + variation. The root of the logarithm of the left side
    // is nearly a straight line in x, so the secant method takes about five steps.
    constexpr double slopeAtZero = 1.2825498301618641;  // pi / sqrt(6)
    const double target = std::sqrt(std::log1p(variation));
    double x = target / slopeAtZero;
    if (x < 1e-4) return x;
    double previousX = 0;
    double previousMiss = -target;
    for (int step = 0; step < 30; ++step) {
        const double miss = std::sqrt(logOfGamma(1 + 2 * x) - 2 * logOfGamma(1 + x)) - target;
        if (std::abs(miss) < 1e-8 * target || miss == previousMiss) break;
        const double slope = (miss - std::exchange(previousMiss, miss)) / (x - std::exchange(previousX, x));
        x -= miss / slope;
    }
    return x;
}

}  // namespace

double Rng::lognormalMeanSd(double mean, double stddev) {
    const double variance = std::log1p(squaredVariation("lognormal_mean_sd", mean, stddev));
    return mean * lognormal(-variance / 2, std::sqrt(variance));
}

double Rng::gammaMeanSd(double mean, double stddev) {
    const double variation = squaredVariation("gamma_mean_sd", mean, stddev);
    return std::isnormal(variation) ? mean * gammaD(1 / variation, variation) : mean;
}

double Rng::weibullMeanSd(double mean, double stddev) {
    const double exponent = findWeibullExponent(squaredVariation("weibull_mean_sd", mean, stddev));
    return mean / std::tgamma(1 + exponent) * std::pow(standardExponential(), exponent);
}

}  // namespace tickwork
