#include "support/kernel_test.h"

#include <algorithm>

namespace {

/// Poisson arrivals, and services of one second on average. A rate of 0 stands for endless patience.
struct Traffic {
    double arrivalRate = 0;
    double abandonmentRate = 0;
    double urgentShare = 0;
};

class Station : public tw::Module {
public:
    Station(tw::ResourceOptions options, Traffic traffic) : servers_(this, "servers", options), traffic_(traffic) {}

    tw::Statistic urgentStay{this, "urgentStay"};
    tw::Statistic normalStay{this, "normalStay"};

private:
    void initialize() override { spawn(arrivals()); }
    tw::Duration draw(double rate) { return tw::Duration::fromSeconds(rng().exponential(1 / rate)); }
    tw::Process arrivals() {
        for (;;) {
            co_await tw::delay(draw(traffic_.arrivalRate));
            spawn(customer(rng().bernoulli(traffic_.urgentShare)));
        }
    }
    tw::Process customer(bool isUrgent) {
        const tw::SimTime arrival = simTime();
        const auto patience = traffic_.abandonmentRate > 0 ? draw(traffic_.abandonmentRate) : tw::Duration::never();
        co_await servers_.use(draw(1), {.priority = isUrgent ? 0 : 1, .patience = patience});
        (isUrgent ? urgentStay : normalStay).record(simTime() - arrival);
    }

    tw::Resource servers_;
    Traffic traffic_;
};

/// The mean length of the line, from the balance equations of the birth-death chain.
double solveQueueLength(int servers, Traffic traffic) {
    double weight = 1;
    double total = 1;
    double waiting = 0;
    for (int present = 1; present < 500; ++present) {
        const int inLine = std::max(present - servers, 0);
        weight *= traffic.arrivalRate / (present - inLine + inLine * traffic.abandonmentRate);
        total += weight;
        waiting += inLine * weight;
    }
    return waiting / total;
}

class QueueingTheory : public testing::Test {
protected:
    void simulate(tw::ResourceOptions options, Traffic traffic) {
        constexpr double customers = 150'000;
        sim_.build<Station>(options, traffic);
        sim_.runUntil(tw::Duration::fromSeconds(customers / traffic.arrivalRate));
        sim_.finish();
    }
    double scalar(std::string_view name) const { return sim_.getResults().getScalar("Station", name); }

private:
    tw::Simulation sim_;
};

TEST_F(QueueingTheory, MMc) {
    const Traffic traffic{.arrivalRate = 1.8};
    simulate({.capacity = 3}, traffic);
    EXPECT_NEAR(scalar("servers.queueLength:timeavg") / solveQueueLength(3, traffic), 1, 0.07);
    EXPECT_NEAR(scalar("servers.waitingTime:mean") * 1.8 / solveQueueLength(3, traffic), 1, 0.07);
    EXPECT_NEAR(scalar("servers.utilization:timeavg"), 0.6, 0.008);
}

TEST_F(QueueingTheory, MMcWithAbandonment) {
    const Traffic traffic{.arrivalRate = 3.5, .abandonmentRate = 0.5};
    simulate({.capacity = 3}, traffic);
    const double length = solveQueueLength(3, traffic);
    EXPECT_NEAR(scalar("servers.queueLength:timeavg") / length, 1, 0.03);
    EXPECT_NEAR(scalar("servers.timeToGiveUp:count") / scalar("normalStay:count") / (0.5 * length / 3.5), 1, 0.03);
}

TEST_F(QueueingTheory, PreemptivePriority) {
    simulate({.preemptive = true}, {.arrivalRate = 0.6, .urgentShare = 0.5});
    // Each class waits as if those below it were absent.
    EXPECT_NEAR(scalar("urgentStay:mean") * (1 - 0.3), 1, 0.03);
    EXPECT_NEAR(scalar("normalStay:mean") * (1 - 0.3) * (1 - 0.6), 1, 0.05);
}

}  // namespace
