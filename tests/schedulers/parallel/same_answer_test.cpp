#include <gtest/gtest.h>

#include "random_network.h"

namespace {

namespace tw = tickwork;
using namespace std::chrono_literals;

struct Answer {
    std::string fingerprint;
    std::uint64_t events;
    tw::SimTime end;
    tw::ResultData results;
};

/// No partitions means the sequential scheduler.
tw::Config configureTangle(int seed, int partitions, std::string_view extra = "") {
    return tw::Config::fromString(fmt::format(
        "{}\nseed-set = {}\nrecord-fingerprint = true\nsim-time-limit = 60ms\nwarmup-period = 5ms\n{}\n{}", extra, seed,
        seed % 2 == 0 ? "**.reachesAll = true\nparsim-lookahead = 2ms" : "",
        partitions == 0 ? ""
                        : fmt::format("scheduler-class = ParallelScheduler\nparsim-num-partitions = {}", partitions)));
}

Answer concludeTangle(tw::Simulation& sim) {
    sim.finish();
    Answer answer{*sim.getFingerprint(), sim.getEventNumber(), sim.getTime(), sim.getResults().getData()};
    // Event numbers are those of a partition, so a parallel run records none.
    for (auto& [path, results] : answer.results.modules) {
        for (tw::VectorResult& vector : results.vectors) {
            vector.hasEventNumbers = false;
            for (tw::VectorSample& sample : vector.samples) sample.eventNumber = 0;
        }
    }
    return answer;
}

Answer runTangle(const tw::Config& config, tw::StopReason reason = tw::StopReason::Limit) {
    tw::Simulation sim{config};
    sim.build<tangle::Tangle>();
    EXPECT_EQ(sim.run(), reason);
    return concludeTangle(sim);
}

void expectSameAnswer(const Answer& actual, const Answer& expected) {
    EXPECT_EQ(actual.fingerprint, expected.fingerprint);
    EXPECT_EQ(actual.events, expected.events);
    EXPECT_EQ(actual.end, expected.end);
    // As bytes, since the NaN of an empty statistic equals nothing.
    EXPECT_TRUE(actual.results.toBytes() == expected.results.toBytes());
}

/// The number of partitions, whether partition 0 runs ahead, and whether the network is large. Even seeds also schedule
/// directly to other partitions.
class SameAnswerOnThreads : public testing::TestWithParam<std::tuple<int, bool, bool>> {};

TEST_P(SameAnswerOnThreads, RandomNetworksGiveTheSequentialAnswer) {
    const auto [partitions, allowsEnding, isLarge] = GetParam();
    const std::string settings = fmt::format("parsim-allow-ending = {}\n*.isLarge = {}", allowsEnding, isLarge);
    const int firstSeed = 16 * partitions + (allowsEnding ? 8 : 0) + (isLarge ? 4 : 0);
    for (int seed = firstSeed; seed < firstSeed + (isLarge ? 2 : 4); ++seed) {
        SCOPED_TRACE(fmt::format("seed {}", seed));
        const Answer sequential = runTangle(configureTangle(seed, 0, settings));
        ASSERT_GT(sequential.events, 20U);
        expectSameAnswer(runTangle(configureTangle(seed, partitions, settings)), sequential);
        if (isLarge) {
            EXPECT_EQ(sequential.fingerprint, runTangle(configureTangle(seed, 0)).fingerprint);
        }
    }
}

INSTANTIATE_TEST_SUITE_P(Every, SameAnswerOnThreads,
                         testing::Combine(testing::Values(1, 2, 3, 5, 8), testing::Bool(), testing::Bool()));

TEST(ParallelThreads, TheRandomNetworksLoseWaitAndPreempt) {
    const char* pools = "**.lost*.statistic-pooling = true\n**.sent.statistic-pooling = true";
    tw::Simulation sim{configureTangle(0, 3, pools)};
    sim.build<tangle::Tangle>();
    sim.run();
    sim.finish();
    for (const char* name : {"sent", "lostToQueue", "lostToPacketErrors", "lostWhileDown", "preemptions", "interrupts"})
        EXPECT_GT(sim.getResults().getScalar("Tangle", fmt::format("{}:count", name)), 0) << name;
}

TEST(ParallelThreads, TheEventHeapGivesTheSameAnswer) {
    expectSameAnswer(runTangle(configureTangle(4, 3, "futureeventset-class = EventHeap")),
                     runTangle(configureTangle(4, 0)));
}

TEST(ParallelThreads, AModuleEndsTheRunAtTheSameEvent) {
    for (int seed = 0; seed < 42; ++seed) {
        SCOPED_TRACE(fmt::format("seed {}", seed));
        // Every change of a link is recorded, since it keeps its books late and the end finds messages aboard.
        const auto ending = fmt::format(
            "*.shell[0].partition-id = 0\n*.shell[0].actor.lastMove = {}\n**.link.*.result-recording-modes = +vector",
            2 + seed % 14);
        expectSameAnswer(runTangle(configureTangle(seed, 2 + seed % 3, ending), tw::StopReason::Ended),
                         runTangle(configureTangle(seed, 0, ending), tw::StopReason::Ended));
    }
}

TEST(ParallelThreads, TheStartTimeMayBeNegativeOrPastSixtyFourBits) {
    for (const char* start : {"sim-start-time = -30ms", "sim-start-time = 18446744.05s", "sim-start-time = 1e15s"}) {
        SCOPED_TRACE(start);
        expectSameAnswer(runTangle(configureTangle(2, 3, start)), runTangle(configureTangle(2, 0, start)));
    }
}

TEST(ParallelThreads, SlicesAndHaltsDoNotChangeTheAnswer) {
    for (int seed = 0; seed < 4; ++seed) {
        tw::Simulation sliced{configureTangle(seed, 3)};
        tw::Simulation reference{configureTangle(seed, 0)};
        sliced.build<tangle::Tangle>();
        reference.build<tangle::Tangle>();
        const tw::SchedulerHandle handle = sliced.getHandle();
        for (tw::SimTime target{}; target < tw::SimTime{50ms}; target += 3500us) {
            handle.halt();
            ASSERT_EQ(sliced.runUntil(target), tw::StopReason::Halted);
            ASSERT_EQ(sliced.runUntil(target), tw::StopReason::Reached);
            reference.runUntil(target);
            ASSERT_EQ(sliced.getEventNumber(), reference.getEventNumber());
            ASSERT_EQ(handle.time(), target);
            // It may be the time at which a message for another partition leaves its link.
            ASSERT_GT(sliced.getNextEventTime(), target);
            ASSERT_LE(sliced.getNextEventTime(), reference.getNextEventTime());
        }
        sliced.run();
        reference.run();
        expectSameAnswer(concludeTangle(sliced), concludeTangle(reference));
    }
}

}  // namespace
