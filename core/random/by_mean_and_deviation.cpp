// The skewed distributions, given by the mean and the standard deviation of what they draw.

#include <tickwork/model/rng.h>

#include <cmath>
#include <utility>

#include "argument_checks.h"

namespace tickwork {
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

/// One over the shape of the Weibull distribution that has this squared variation.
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
