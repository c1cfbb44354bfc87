// A line of queues gives the same answer however it is run, and the right one.

#include "every_scheduler.h"
#include "package/project/line.cpp"  // NOLINT(bugprone-suspicious-include): it is written for use outside the tree

#include <array>
#include <thread>

namespace {

class SafeLine : public Line {
    bool isParallelSafe() const override { return true; }
};
TICKWORK_REGISTER_CLASS(SafeLine);

/// `iniLines` take precedence.
tw::Config configureLine(const std::string& iniLines) {
    return tw::Config::fromString(R"(
[General]
network = SafeLine
sim-time-limit = 100s
**.interval = exponential(100ms)
**.service = exponential(80ms)
record-fingerprint = true
[Variant]
)" + iniLines,
                                  "Variant");
}

struct Answer {
    tw::ResultData results;
    std::string fingerprint;
    std::uint64_t events = 0;

    friend bool operator==(const Answer&, const Answer&) = default;
    friend std::ostream& operator<<(std::ostream& out, const Answer& answer) {
        return out << answer.events << " events with the fingerprint " << answer.fingerprint;
    }
};

Answer complete(tw::Simulation& sim) {
    EXPECT_EQ(sim.run(), tw::StopReason::Limit);
    sim.finish();
    tw::ResultData results = sim.getResults().getData();
    results.modules.erase("SafeLine");  // The model records nothing there; a scheduler may, about itself.
    return {results, sim.getFingerprint().value(), sim.getEventNumber()};
}

Answer runLine(const std::string& iniLines = {}) {
    tw::Simulation sim{configureLine(iniLines)};
    skipWaits(sim);
    return complete(sim);
}

using LineUnderAnyScheduler = SchedulerContract;

TEST_P(LineUnderAnyScheduler, GivesTheSameAnswerWithEitherEventSet) {
    const Answer expected = runLine();
    EXPECT_NEAR(static_cast<double>(expected.events), 6000, 600);
    EXPECT_EQ(runLine(chooseScheduler()), expected);
    EXPECT_EQ(runLine(chooseScheduler() + "futureeventset-class = EventHeap"), expected);
}

TEST_P(LineUnderAnyScheduler, GivesTheSameAnswerInPieces) {
    tw::Simulation sim{configureLine(chooseScheduler())};
    skipWaits(sim);
    for (int piece = 0; piece < 100; ++piece) sim.runUntil(700ms);
    EXPECT_EQ(complete(sim), runLine());
}

INSTANTIATE_TEST_SUITE_P(Every, LineUnderAnyScheduler, everyScheduler(), testing::PrintToStringParamName());

TEST(LineOnThreads, GivesTheSameAnswer) {
    EXPECT_EQ(runLine("scheduler-class = ParallelScheduler\nparsim-num-partitions = 2"), runLine());
}

TEST(QueueingTheory, AnMM1QueueAgreesWithIt) {
    tw::Simulation sim{configureLine("*.stages = 1\nsim-time-limit = 20000s\n**.service = exponential(50ms)")};
    complete(sim);
    // At a load of 1/2 the mean length is 1, and the delay is exponential with a mean of 100 ms. The standard error of
    // the means is under 1% here.
    const tw::Results& results = sim.getResults();
    EXPECT_NEAR(results.getScalar("SafeLine.server[0]", "length:timeavg"), 1.0, 0.04);
    EXPECT_NEAR(results.getScalar("SafeLine.sink", "delay:mean"), 0.1, 0.004);
    EXPECT_NEAR(results.getScalar("SafeLine.sink", "delay:stddev"), 0.1, 0.006);
    EXPECT_NEAR(results.getScalar("SafeLine.sink", "delay:count"), 200'000, 2000);
}

TEST(Fingerprint, ChangesWithTheEvents) {
    const std::string usual = runLine().fingerprint;
    EXPECT_NE(runLine("seed-set = 1").fingerprint, usual);
    EXPECT_NE(runLine("**.server[1].service = exponential(80.001ms)").fingerprint, usual);
}

TEST(Fingerprint, FailsARunThatDoesNotMatch) {
    const std::string usual = runLine().fingerprint;
    EXPECT_NO_THROW(runLine("fingerprint = " + usual));
    EXPECT_THAT(errorOf([&] { runLine("seed-set = 1\nfingerprint = " + usual); }),
                mentions("fingerprint mismatch", runLine("seed-set = 1").fingerprint));
}

TEST(TwoSimulations, SteppedAlternatelyMatchTheirSoloRuns) {
    auto one = std::make_unique<tw::Simulation>(configureLine("seed-set = 1"));
    tw::Simulation two{configureLine("seed-set = 2")};
    for (int i = 0; i < 1000; ++i) {
        one->step();
        two.stepTime();
    }
    EXPECT_EQ(complete(*one), runLine("seed-set = 1"));
    one.reset();
    EXPECT_EQ(complete(two), runLine("seed-set = 2"));
}

TEST(SimulationsOnThreads, MatchTheirSoloRuns) {
    const std::array<std::string, 4> variants{"seed-set = 1", "seed-set = 2", "num-rngs = 1", "num-rngs = 1"};
    std::array<Answer, variants.size()> answers;
    {
        std::array<std::jthread, variants.size()> threads;
        for (std::size_t i = 0; i < threads.size(); ++i) {
            threads.at(i) = std::jthread{[&, i] { answers.at(i) = runLine(variants.at(i)); }};
        }
    }
    for (std::size_t i = 0; i < answers.size(); ++i) EXPECT_EQ(answers.at(i), runLine(variants.at(i)));
}

TEST(SimulationsOnThreads, MayChangeThreadBetweenCalls) {
    tw::Simulation sim{configureLine("")};
    for (int i = 0; i < 3; ++i) std::thread{[&] { sim.runUntil(10s); }}.join();
    EXPECT_EQ(complete(sim), runLine());
}

}  // namespace
