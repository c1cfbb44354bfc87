#include "selection_procedure.h"

#include <gtest/gtest.h>
#include <tickwork/model/rng.h>

#include <cmath>
#include <functional>

namespace {

namespace tw = tickwork;
using tw::detail::SelectionProblem;
using tw::detail::SelectionState;

/// The objective of a plan in one repetition, and then the values of its constraints.
using Draw = std::function<std::vector<double>(std::size_t plan, tw::Rng& rng)>;

struct Choice {
    std::optional<std::size_t> plan;
    std::size_t runs = 0;
};

/// One study with a distance of 1. It draws ahead in large steps, which cannot change what the procedure decides.
Choice select(std::size_t plans, std::uint64_t seed, const Draw& draw,
              std::vector<SelectionProblem::Constraint> constraints = {}) {
    SelectionProblem problem{{}, std::move(constraints), 1, false, 10, 5000};
    problem.candidates.assign(plans, {{}, std::vector<std::vector<double>>(problem.constraints.size())});
    tw::Rng rng{seed};
    SelectionState state;
    for (std::size_t ahead = 40; state.outcome == SelectionState::Outcome::NeedsRuns; ahead *= 2) {
        for (std::size_t plan = 0; plan < plans; ++plan) {
            SelectionProblem::Candidate& candidate = problem.candidates[plan];
            const bool isOut =
                !state.candidates.empty() && state.candidates[plan].status > SelectionState::Status::Dormant;
            while (!isOut && candidate.objective.size() < ahead) {
                const std::vector<double> values = draw(plan, rng);
                candidate.objective.push_back(values.front());
                for (std::size_t i = 1; i < values.size(); ++i) candidate.constrained[i - 1].push_back(values[i]);
            }
        }
        state = runSelectionProcedure(problem);
    }
    Choice choice;
    for (std::size_t plan = 0; plan < plans; ++plan) {
        choice.runs += state.candidates[plan].repetitions;
        const bool isLeft = state.candidates[plan].status == SelectionState::Status::Contending;
        if (isLeft && state.outcome == SelectionState::Outcome::Chosen) choice.plan = plan;
    }
    return choice;
}

/// In how many of 500 studies it chooses plan 1.
int countRightChoices(std::size_t plans, const Draw& draw,
                      const std::vector<SelectionProblem::Constraint>& constraints = {}) {
    int right = 0;
    for (std::uint64_t seed = 0; seed < 500; ++seed) right += select(plans, seed, draw, constraints).plan == 1 ? 1 : 0;
    testing::Test::RecordProperty("right", right);
    return right;
}

double justOutside(std::size_t plan) { return plan == 1 ? 0 : 1.001; }

TEST(SelectionProcedure, ChoosesTheBetterOfTwo) {
    const auto draw = [](std::size_t plan, tw::Rng& rng) { return std::vector{rng.normal(justOutside(plan), 3)}; };
    EXPECT_GE(countRightChoices(2, draw), 475);
}

TEST(SelectionProcedure, ChoosesTheBestOfSixWithUnequalSpreads) {
    const auto draw = [](std::size_t plan, tw::Rng& rng) {
        return std::vector{rng.normal(justOutside(plan), plan % 2 == 0 ? 0.5 : 1.5)};
    };
    EXPECT_GE(countRightChoices(6, draw), 475);
}

TEST(SelectionProcedure, ChoosesTheBestFromSkewedValues) {
    const auto draw = [](std::size_t plan, tw::Rng& rng) {
        return std::vector{justOutside(plan) + rng.exponential(2.0)};
    };
    EXPECT_GE(countRightChoices(3, draw), 475);
}

TEST(SelectionProcedure, PassesOverABetterPlanThatMissesAConstraint) {
    const auto draw = [](std::size_t plan, tw::Rng& rng) {
        return std::vector{rng.normal(plan == 0 ? -3 : justOutside(plan), 1.5), rng.normal(plan == 0 ? 1 : -1, 1)};
    };
    EXPECT_GE(countRightChoices(3, draw, {{0}}), 475);
}

TEST(SelectionProcedure, ARareEventIsNotTakenForNone) {
    // Plan 0 would be better, but one run in ten puts its mean at twice the bound.
    const auto draw = [](std::size_t plan, tw::Rng& rng) {
        return std::vector{plan == 0 ? -5.0 : 0.0, plan == 0 && rng.bernoulli(0.1) ? 20.0 : 0.0};
    };
    int wrong = 0;
    for (std::uint64_t seed = 0; seed < 40; ++seed) wrong += select(2, seed, draw, {{1}}).plan == 0 ? 1 : 0;
    // Ten runs alone would miss the event in 14 of the 40 studies.
    EXPECT_LE(wrong, 2);
}

TEST(SelectionProcedure, DropsAnOverloadedPlanEarlyHoweverNoisyItIs) {
    const auto draw = [](std::size_t plan, tw::Rng& rng) {
        return std::vector{plan == 1 ? rng.normal(0.0, 1.0) : rng.normal(300.0, 100.0)};
    };
    const Choice choice = select(2, 0, draw);
    EXPECT_EQ(choice.plan, 1);
    EXPECT_LE(choice.runs, 30);
}

/// The runs that each of so many plans needs, if all get the same: by Bechhofer's rule, which knows the deviation.
double countEqualRepetitions(std::size_t plans, double deviation) {
    const auto chanceOfRightChoice = [&](double repetitions) {
        double chance = 0;
        for (int step = -600; step <= 600; ++step) {
            const double z = step / 100.0;
            const double below = std::erfc(-(z + std::sqrt(repetitions) / deviation) / std::sqrt(2)) / 2;
            chance +=
                std::pow(below, static_cast<double>(plans - 1)) * std::exp(-z * z / 2) / std::sqrt(2 * M_PI) / 100;
        }
        return chance;
    };
    double repetitions = 1;
    while (chanceOfRightChoice(repetitions) < 0.95) ++repetitions;
    return repetitions;
}

TEST(SelectionProcedure, NeedsUnderAFifthOfTheRunsOfEqualRepetitionsAmong200Plans) {
    // A bowl over a grid of 20 by 10, whose rim lies 34 distances above its lowest point.
    const auto meanOf = [](std::size_t plan) {
        const auto [row, column] = std::div(static_cast<int>(plan), 20);
        return 0.15 * (column - 12) * (column - 12) + 0.5 * (row - 4) * (row - 4);
    };
    constexpr double deviation = 3;
    constexpr std::uint64_t studies = 2;
    double share = 0;
    for (std::uint64_t seed = 0; seed < studies; ++seed) {
        const Choice choice = select(200, seed, [&](std::size_t plan, tw::Rng& rng) {
            return std::vector{rng.normal(meanOf(plan), deviation)};
        });
        EXPECT_LE(meanOf(choice.plan.value()), 1);
        share += static_cast<double>(choice.runs) / (200 * countEqualRepetitions(200, deviation)) / studies;
    }
    RecordProperty("share", std::to_string(share));
    EXPECT_LT(share, 0.2);
}

}  // namespace
