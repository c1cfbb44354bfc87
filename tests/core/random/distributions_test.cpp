#include <gmock/gmock.h>
#include <tickwork/config/expression.h>
#include <tickwork/model/rng.h>

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numbers>
#include <vector>

#include "../../../core/random/generators.h"
#include "support/errors.h"

namespace {

using namespace std::chrono_literals;
using support::errorOf;
using support::mentions;
using tickwork::Distribution;
using tickwork::Duration;
using tickwork::Rng;
using Curve = std::function<double(double)>;

double normalCdf(double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; }

/// The distribution function of a count, from the logarithm of each value's probability.
Curve sumOfMasses(int last, const Curve& logMass) {
    std::vector<double> sums;
    double sum = 0;
    for (int k = 0; k <= last; ++k) sums.push_back(sum += std::exp(logMass(k)));
    return [sums, last](double x) { return x < 0 ? 0 : sums[static_cast<std::size_t>(std::min<double>(x, last))]; };
}

double logChoose(double n, double k) { return std::lgamma(n + 1) - std::lgamma(k + 1) - std::lgamma(n - k + 1); }

Curve poissonCdf(double mean) {
    return sumOfMasses(static_cast<int>(2 * mean) + 40,
                       [=](double k) { return k * std::log(mean) - mean - std::lgamma(k + 1); });
}

Curve binomialCdf(int n, double p) {
    return sumOfMasses(n, [=](double k) { return logChoose(n, k) + k * std::log(p) + (n - k) * std::log1p(-p); });
}

Curve negbinomialCdf(int n, double p) {
    return sumOfMasses(500, [=](double k) { return logChoose(k + n - 1, k) + n * std::log(p) + k * std::log1p(-p); });
}

/// By the power series of the incomplete gamma function.
Curve gammaCdf(double shape, double scale) {
    return [=](double value) {
        const double x = value / scale;
        double sum = 0;
        double term = std::exp(shape * std::log(x) - x - std::lgamma(shape + 1));
        for (int k = 1; term > sum * 1e-12; ++k) {
            sum += term;
            term *= x / (shape + k);
        }
        return sum;
    };
}

Curve truncnormalCdf(double mean, double stddev) {
    return [=](double x) { return 1 - normalCdf((mean - x) / stddev) / normalCdf(mean / stddev); };
}

Curve bellCdf(double mean, double variance) {
    return [=](double x) { return normalCdf((x - mean) / std::sqrt(variance)); };
}

struct Law {
    const char* name;
    Distribution distribution;
    std::vector<double> arguments;
    Curve cdf;
};

std::vector<Law> continuousLaws() {
    using enum Distribution;
    using std::numbers::pi;
    return {
        {"uniform", Uniform, {2, 5}, [](double x) { return (x - 2) / 3; }},
        {"exponential", Exponential, {2}, [](double x) { return 1 - std::exp(-x / 2); }},
        {"normal", Normal, {10, 2}, bellCdf(10, 4)},
        {"truncnormal", Truncnormal, {1, 2}, truncnormalCdf(1, 2)},
        {"truncnormal", Truncnormal, {-1, 2}, truncnormalCdf(-1, 2)},
        {"truncnormal", Truncnormal, {-40, 2}, truncnormalCdf(-40, 2)},
        {"triang",
         Triang,
         {1, 2, 5},
         [](double x) { return x < 2 ? (x - 1) * (x - 1) / 4 : 1 - (5 - x) * (5 - x) / 12; }},
        {"lognormal", Lognormal, {1, 0.5}, [](double x) { return normalCdf((std::log(x) - 1) / 0.5); }},
        {"weibull", Weibull, {2, 3}, [](double x) { return 1 - std::exp(-std::pow(x / 2, 3)); }},
        {"cauchy", Cauchy, {1, 2}, [](double x) { return 0.5 + std::atan((x - 1) / 2) / pi; }},
        {"gamma_d", GammaD, {0.2, 3}, gammaCdf(0.2, 3)},
        {"gamma_d", GammaD, {1, 3}, gammaCdf(1, 3)},
        {"gamma_d", GammaD, {7.5, 3}, gammaCdf(7.5, 3)},
        {"gamma_d", GammaD, {1e18, 1}, bellCdf(1e18, 1e18)},
        {"beta", Beta, {2, 3}, [](double x) { return x * x * (6 - 8 * x + 3 * x * x); }},
        {"beta", Beta, {0.5, 0.5}, [](double x) { return 2 / pi * std::asin(std::sqrt(x)); }},
        {"beta", Beta, {0.1, 1}, [](double x) { return std::pow(x, 0.1); }},
        {"erlang_k", ErlangK, {3, 6}, gammaCdf(3, 2)},
        {"chi_square", ChiSquare, {5}, gammaCdf(2.5, 2)},
        {"student_t", StudentT, {2}, [](double x) { return 0.5 + x / (2 * std::sqrt(2 + x * x)); }},
        {"pareto_shifted", ParetoShifted, {3, 2, 1}, [](double x) { return 1 - std::pow(2 / (x + 1), 3); }},
    };
}

std::vector<Law> discreteLaws() {
    using enum Distribution;
    return {
        {"bernoulli", Bernoulli, {0.3}, binomialCdf(1, 0.3)},
        {"intuniform", Intuniform, {-2, 3}, [](double x) { return (x + 3) / 6; }},
        {"intuniform", Intuniform, {-6e18, 6e18}, [](double x) { return (x + 6e18) / 12e18; }},
        {"intuniformexcl", Intuniformexcl, {-2, 3}, [](double x) { return (x + 3) / 5; }},
        {"binomial", Binomial, {12, 0.3}, binomialCdf(12, 0.3)},
        {"binomial", Binomial, {20, 0.5}, binomialCdf(20, 0.5)},
        {"binomial", Binomial, {1000, 0.9}, binomialCdf(1000, 0.9)},
        {"binomial", Binomial, {1e15, 0.25}, bellCdf(0.25e15, 0.1875e15)},
        {"binomial", Binomial, {1e15, 2e-15}, poissonCdf(2)},
        {"geometric", Geometric, {0.2}, negbinomialCdf(1, 0.2)},
        {"negbinomial", Negbinomial, {5, 0.2}, negbinomialCdf(5, 0.2)},
        {"poisson", Poisson, {3}, poissonCdf(3)},
        {"poisson", Poisson, {10}, poissonCdf(10)},
        {"poisson", Poisson, {500}, poissonCdf(500)},
        {"poisson", Poisson, {1e15}, bellCdf(1e15, 1e15)},
    };
}

/// Pearson's statistic over cells of equal probability, in deviations above what a perfect source gives. A count is
/// spread at random over its step of the distribution function, which makes it uniform too.
double measureMisfit(Rng& rng, const Law& law, bool isDiscrete) {
    constexpr int cells = 100;
    constexpr int perCell = 1000;
    Rng spreader{99};
    std::vector<int> counts(cells);
    for (int i = 0; i < cells * perCell; ++i) {
        const double x = rng.draw(law.distribution, law.arguments);
        const double u = isDiscrete ? spreader.uniform(law.cdf(x - 1), law.cdf(x)) : law.cdf(x);
        ++counts.at(static_cast<std::size_t>(u * (1 - 1e-9) * cells));
    }
    double statistic = 0;
    for (const int count : counts) statistic += std::pow(count - perCell, 2) / perCell;
    return (statistic - (cells - 1)) / std::sqrt(2 * (cells - 1));
}

void expectEveryLawFits(Rng rng) {
    for (const bool isDiscrete : {false, true}) {
        for (const Law& law : isDiscrete ? discreteLaws() : continuousLaws()) {
            EXPECT_LT(measureMisfit(rng, law, isDiscrete), 4)
                << fmt::format("{}({})", law.name, fmt::join(law.arguments, ", "));
        }
    }
}

TEST(Distributions, FitTheirLawsOnAnOwnStream) { expectEveryLawFits(Rng{1}); }

TEST(Distributions, FitTheirLawsOnASharedGenerator) {
    tickwork::detail::MersenneTwister shared{1};
    expectEveryLawFits(Rng{shared});
}

TEST(Distributions, TheFitTestNoticesAnErrorOfThreePercent) {
    Rng rng{1};
    EXPECT_GT(measureMisfit(rng, {"", Distribution::Exponential, {1.03}, gammaCdf(1, 1)}, false), 4);
    EXPECT_GT(measureMisfit(rng, {"", Distribution::Poisson, {10.3}, poissonCdf(10)}, true), 4);
}

TEST(Distributions, FarTailsHaveTheirShare) {
    constexpr int draws = 5'000'000;
    Rng rng{2};
    int exponentials = 0;
    int normals = 0;
    int poissons = 0;
    for (int i = 0; i < draws; ++i) {
        exponentials += rng.exponential(1) > 8.5 ? 1 : 0;
        normals += std::abs(rng.normal(0, 1)) > 3.8 ? 1 : 0;
        poissons += rng.poisson(50) > 75 ? 1 : 0;
    }
    const auto expectShare = [](int count, double share) {
        EXPECT_NEAR(count, draws * share, 4 * std::sqrt(draws * share));
    };
    expectShare(exponentials, std::exp(-8.5));
    expectShare(normals, 2 * normalCdf(-3.8));
    expectShare(poissons, 1 - poissonCdf(50)(75));
}

TEST(Distributions, TheEdgesOfTheirDomainsGiveTheOnlyPossibleValue) {
    Rng rng;
    EXPECT_EQ(rng.uniform(3, 3), 3);
    EXPECT_EQ(rng.exponential(0), 0);
    EXPECT_EQ(rng.normal(3, 0), 3);
    EXPECT_EQ(rng.truncnormal(0, 0), 0);
    EXPECT_EQ(rng.truncnormal(-1e300, 1e-300), 0);
    EXPECT_EQ(rng.triang(3, 3, 3), 3);
    EXPECT_THAT(rng.beta(1e-320, 1e-320), testing::AnyOf(0, 1));
    EXPECT_FALSE(rng.bernoulli(0));
    EXPECT_TRUE(rng.bernoulli(1));
    EXPECT_EQ(rng.binomial(0, 0.5), 0);
    EXPECT_EQ(rng.binomial(70, 0), 0);
    EXPECT_EQ(rng.binomial(70, 1), 70);
    EXPECT_EQ(rng.geometric(1), 0);
    EXPECT_EQ(rng.negbinomial(3, 1), 0);
    EXPECT_EQ(rng.poisson(0), 0);
    using Limits = std::numeric_limits<std::int64_t>;
    EXPECT_EQ(rng.intuniform(Limits::max(), Limits::max()), Limits::max());
    EXPECT_NE(rng.intuniform(Limits::min(), Limits::max()), rng.intuniform(Limits::min(), Limits::max()));
}

TEST(Distributions, RefuseArgumentsOutsideTheirDomains) {
    Rng rng;
    EXPECT_THAT(errorOf([&] { rng.uniform(5, 2); }), mentions("uniform(5, 2)", "order"));
    EXPECT_THAT(errorOf([&] { rng.exponential(-1s); }), mentions("exponential(-1)", "negative"));
    EXPECT_THAT(errorOf([&] { rng.normal(0, -1); }), mentions("normal(0, -1)", "deviation"));
    EXPECT_THAT(errorOf([&] { rng.truncnormal(-1, 0); }), mentions("truncnormal(-1, 0)", "negative"));
    EXPECT_THAT(errorOf([&] { rng.triang(1, 3, 2); }), mentions("triang(1, 3, 2)", "order"));
    EXPECT_THAT(errorOf([&] { rng.erlangK(0, 1); }), mentions("erlang_k(0, 1)", "at least 1"));
    EXPECT_THAT(errorOf([&] { rng.bernoulli(1.5); }), mentions("bernoulli(1.5)", "0 to 1"));
    EXPECT_THAT(errorOf([&] { rng.intuniform(2, 1); }), mentions("intuniform(2, 1)", "order"));
    EXPECT_THAT(errorOf([&] { rng.intuniformexcl(1, 1); }), mentions("intuniformexcl(1, 1)", "below"));
    EXPECT_THAT(errorOf([&] { rng.geometric(0); }), mentions("geometric(0)", "probability"));
    EXPECT_THAT(errorOf([&] { rng.poisson(1e30); }), mentions("poisson(1e+30)", "1e15"));
    EXPECT_THAT(errorOf([&] { rng.draw(Distribution::ChiSquare, std::vector{2.5}); }), mentions("integer", "2.5"));
    EXPECT_THAT(errorOf([&] { rng.draw(Distribution::Normal, std::vector{2.5}); }), mentions("argument 2", "missing"));
}

TEST(Distributions, RefuseNanAndInfinityInEveryPlace) {
    Rng rng;
    for (const auto& laws : {continuousLaws(), discreteLaws()}) {
        for (const Law& law : laws) {
            for (std::size_t place = 0; place < law.arguments.size(); ++place) {
                for (const char* bad : {"nan", "inf", "-inf"}) {
                    auto arguments = law.arguments;
                    arguments[place] = std::stod(bad);
                    EXPECT_THAT(errorOf([&] { rng.draw(law.distribution, arguments); }), mentions(bad)) << law.name;
                }
            }
        }
    }
}

TEST(Distributions, OfDurationsAreThoseOfSeconds) {
    Rng times{3};
    Rng seconds{3};
    const auto expectSame = [](Duration time, double value) { EXPECT_NEAR(time.toSeconds(), value, 1e-12); };
    expectSame(times.uniform(1ms, 2s), seconds.uniform(0.001, 2));
    expectSame(times.exponential(100ms), seconds.exponential(0.1));
    expectSame(times.normal(1s, 5ms), seconds.normal(1, 0.005));
    expectSame(times.truncnormal(1s, 5s), seconds.truncnormal(1, 5));
    expectSame(times.triang(1s, 2s, 4s), seconds.triang(1, 2, 4));
    expectSame(times.weibull(2s, 3), seconds.weibull(2, 3));
    expectSame(times.cauchy(2s, 3ms), seconds.cauchy(2, 0.003));
    expectSame(times.gammaD(2, 3s), seconds.gammaD(2, 3));
    expectSame(times.erlangK(2, 3s), seconds.erlangK(2, 3));
    expectSame(times.paretoShifted(3, 2s, 1s), seconds.paretoShifted(3, 2, 1));
}

TEST(Distributions, OfDurationsKeepWithinBoundsThatADoubleCannotHold) {
    const Duration bound = Duration{1000h} + Duration::fromTicks(1);
    EXPECT_EQ(Rng{}.uniform(bound, bound), bound);
    EXPECT_EQ(Rng{}.triang(bound, bound, bound), bound);
}

}  // namespace
