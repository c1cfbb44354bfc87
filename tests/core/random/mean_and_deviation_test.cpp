#include <cmath>

#include "support/kernel_test.h"

namespace {

struct Drawer : tw::Module {
    tw::VolatileParam<tw::Duration> stay{this, "stay"};
};

TEST(MeanAndDeviation, AreThoseOfTheValuesDrawn) {
    using Draw = double (tw::Rng::*)(double, double);
    constexpr int draws = 40'000;
    for (const Draw draw :
         std::initializer_list<Draw>{&tw::Rng::lognormalMeanSd, &tw::Rng::gammaMeanSd, &tw::Rng::weibullMeanSd}) {
        for (const double stddev : {0.0, 1e-4, 0.5, 6.0, 24.0}) {
            tw::Rng rng{1};
            double sum = 0;
            double squares = 0;
            for (int i = 0; i < draws; ++i) {
                const double offset = (rng.*draw)(20, stddev) - 20;
                sum += offset;
                squares += offset * offset;
            }
            EXPECT_NEAR(sum / draws, 0, 4 * stddev / std::sqrt(draws)) << stddev;
            EXPECT_NEAR(std::sqrt(squares / draws), stddev, 0.05 * stddev);
        }
    }
}

TEST(MeanAndDeviation, GiveTheWeibullShapesThatAreKnownExactly) {
    // A shape of 1 is the exponential distribution, and one of 1/2 has a mean of 2 and a variance of 20.
    EXPECT_NEAR(tw::Rng{1}.weibullMeanSd(3, 3), tw::Rng{1}.weibull(3, 1), 1e-6);
    EXPECT_NEAR(tw::Rng{1}.weibullMeanSd(2, std::sqrt(20)), tw::Rng{1}.weibull(1, 0.5), 1e-6);
    EXPECT_THAT(errorOf([] { tw::Rng{}.weibullMeanSd(0, 1); }), mentions("weibull_mean_sd(0, 1)"));
}

TEST(MeanAndDeviation, TakeUnitsInTheIniFile) {
    for (const std::string name : {"lognormal", "gamma", "weibull"}) {
        tw::Simulation sim{ini("*.stay = " + name + "_mean_sd(1h, 1s)")};
        EXPECT_NEAR(sim.build<Drawer>().stay().toSeconds(), 3600, 10) << name;
    }
}

}  // namespace
