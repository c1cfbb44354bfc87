#include "support/errors.h"

#include <tickwork/model/rng.h>

#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

namespace {

/// Pearson's test, at four standard deviations. An index of no weight must never come up.
void expectChosenByWeight(const std::vector<double>& weights, const auto& choose) {
    constexpr int choices = 40'000;
    std::vector<int> counts(weights.size());
    for (int i = 0; i < choices; ++i) ++counts.at(choose());
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    double statistic = 0;
    double degrees = -1;
    for (std::size_t i = 0; i < weights.size(); ++i) {
        if (weights[i] == 0) {
            EXPECT_EQ(counts[i], 0) << i;
            continue;
        }
        const double expected = choices * weights[i] / total;
        statistic += std::pow(counts[i] - expected, 2) / expected;
        ++degrees;
    }
    if (degrees == 0) return;
    // Wilson and Hilferty: the cube root of the statistic is close to normal, even with one degree of freedom.
    const double variance = 2 / (9 * degrees);
    EXPECT_LT(std::cbrt(statistic / degrees), 1 - variance + 4 * std::sqrt(variance));
}

TEST(Choice, FollowsTheWeights) {
    tickwork::Rng rng{1};
    std::vector<double> many(60);
    for (double& weight : many) weight = rng.bernoulli(0.2) ? 0 : 0.1 + rng.exponential(1.0);
    for (const std::vector<double>& weights : {many, {7}, {0, 0, 1, 0}, {1, 1, 1}, {0.98, 0.01, 0, 0.01}}) {
        const tickwork::Weights prepared{weights};
        expectChosenByWeight(weights, [&] { return rng.choice(prepared); });
        expectChosenByWeight(weights, [&] { return rng.choice(weights); });
    }
}

TEST(Choice, TakesWeightsOfAnyTypeAndSize) {
    tickwork::Rng rng{2};
    const tickwork::Weights huge{1.5e308, 0, 0.5e308};
    const tickwork::Weights whole{std::array{3, 0, 1}};
    expectChosenByWeight({3, 0, 1}, [&] { return rng.choice(huge); });
    expectChosenByWeight({3, 0, 1}, [&] { return rng.choice(whole); });
    expectChosenByWeight({3, 0, 1}, [&] { return rng.choice({3e-320, 0, 1e-320}); });
    expectChosenByWeight({3, 0, 1}, [&] { return rng.choice(std::vector{3, 0, 1}); });
}

TEST(Choice, RefusesWeightsThatGiveNoProbabilities) {
    tickwork::Rng rng;
    for (const double bad : {-1.0, std::numeric_limits<double>::infinity(), std::nan("")}) {
        EXPECT_THAT(support::errorOf([&] { rng.choice({1, bad}); }), support::mentions("weight 1"));
    }
    EXPECT_THAT(support::errorOf([&] { rng.choice(std::vector<double>{}); }), support::mentions("nothing to choose"));
    EXPECT_THAT(support::errorOf([] { return tickwork::Weights{0, 0}; }), support::mentions("nothing to choose"));
}

}  // namespace
