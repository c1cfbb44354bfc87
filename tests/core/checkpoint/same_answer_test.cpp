// A restored run equals the unbroken one.
#include <tickwork/runner/result_files.h>

#include "checkpoint_test.h"
#include "town.h"

namespace {

using support::Answer;
using support::expectSame;

class SameAnswer : public support::CheckpointTest {
protected:
    static std::string describeTown(tw::Rng& dice, int seed) {
        return fmt::format(
            "seed-set = {}\nrecord-fingerprint = true\nsim-time-limit = 1s\nwarmup-period = {}ms\nTown.size = {}\n"
            "**.vector-buffer = 1KiB\n**.house[0].greed.change-at = 250ms: 2, 700ms: uniform(0, 1)\n",
            seed, dice.intuniform(0, 2) * 200, dice.intuniform(2, 5));
    }
    static std::string onThreads(std::int64_t count) {
        if (count == 1) return {};
        std::string lines = fmt::format("scheduler-class = ParallelScheduler\nparsim-num-partitions = {}\n", count);
        for (int i = 0; i < 5; ++i) lines += fmt::format("Town.house[{}].partition-id = {}\n", i, i % count);
        return lines;
    }

    /// By name, without the lines that tell when and where they were written.
    static std::map<std::string, std::string> readResultFiles(const std::string& place) {
        std::map<std::string, std::string> files;
        for (const auto& entry : std::filesystem::directory_iterator{place}) {
            if (entry.path().extension() == ".vci") continue;
            std::istringstream lines{readFile(entry.path())};
            for (std::string line; std::getline(lines, line);) {
                const auto starts = [&line](const char* word) { return line.starts_with(word); };
                if (std::ranges::none_of(std::array{"run ", "attr ", "config ", "#"}, starts))
                    files[entry.path().filename()] += line + '\n';
            }
        }
        return files;
    }
};
using SameAnswerOnThreads = SameAnswer;

/// A run that takes outside input, with its result files.
struct FiledTown {
    explicit FiledTown(const std::string& lines) : sim(ini(lines)) { sim.build<town::Town>(); }

    /// Gives the id of a key that is to be cancelled later.
    std::uint64_t feed() {
        const tw::SchedulerHandle handle = sim.getHandle();
        auto& mail = sim.find<tw::Input<int>>("Town.house[1].mail");
        handle.schedulePeriodicEvent(30ms, 70ms, mail, 3);
        for (int i = 1; i < 20; ++i) handle.scheduleEvent(i * 50ms, mail, i);
        handle.scheduleKeyedEvent(600ms, mail, 1000).cancel();
        key = handle.scheduleKeyedPeriodicEvent(100ms, 40ms, sim.find<tw::Input<town::Parcel>>("Town.house[0].in"), {});
        return key.getId();
    }
    Answer conclude() {
        sim.runUntil(tw::SimTime{800ms});
        EXPECT_TRUE(key.cancel());
        sim.setParam("Town.house[1].pause", "intuniform(1, 3) * 10ms");
        Answer answer = Answer::of(sim);
        files.commit();
        return answer;
    }

    tw::Simulation sim;
    tw::ResultFiles files{sim};
    tw::EventKey key;
};

TEST_F(SameAnswer, WhereverARandomModelIsSaved) {
    int midInstant = 0;
    for (int seed = 0; seed < 24; ++seed) {
        SCOPED_TRACE(seed);
        tw::Rng dice{static_cast<std::uint64_t>(seed)};
        const std::string lines = describeTown(dice, seed) + (seed % 3 == 1 ? "tie-order = scheduled\n" : "") +
                                  (seed % 4 == 2 ? "num-rngs = 2\n" : "");
        const auto into = [&](const char* name) {
            return fmt::format("{}result-dir = {}/{}{}\n", lines, folder, name, seed);
        };

        FiledTown unbroken{into("unbroken")};
        unbroken.feed();
        const Answer expected = unbroken.conclude();

        // Each stretch starts from the last one's checkpoint.
        auto broken = std::make_unique<FiledTown>(into("broken"));
        const std::uint64_t keyId = broken->feed();
        for (int stretch = 0; stretch < 3; ++stretch) {
            broken->sim.initialize();
            for (auto steps = dice.intuniform(0, static_cast<std::int64_t>(expected.events / 3));
                 steps > 0 && broken->sim.getTime() < tw::SimTime{750ms}; --steps) {
                broken->sim.step();
            }
            midInstant += broken->sim.getNextEventTime() == broken->sim.getTime() ? 1 : 0;
            broken->sim.save(file);
            broken.reset();
            broken = std::make_unique<FiledTown>(into("broken"));
            broken->sim.restore(file);
            broken->key = broken->sim.getHandle().findRestoredKey(keyId);
        }
        expectSame(broken->conclude(), expected);
        const auto files = readResultFiles(fmt::format("{}/broken{}", folder, seed));
        EXPECT_EQ(files.size(), 2U);
        EXPECT_TRUE(files == readResultFiles(fmt::format("{}/unbroken{}", folder, seed)));
        if (HasFailure()) return;
    }
    EXPECT_GT(midInstant, 24);
}

TEST_F(SameAnswer, SavingDoesNotDisturbTheRun) {
    tw::Rng dice{1};
    const std::string lines = describeTown(dice, 1);
    tw::Simulation plain{ini(lines)};
    plain.build<town::Town>();
    tw::Simulation saving{ini(lines + fmt::format("checkpoint-at = 0s, 333ms, 1s\ncheckpoint-interval = 5ms\n"
                                                  "checkpoint-file = {}/at-%t.state\n",
                                                  folder))};
    saving.build<town::Town>();
    const Answer expected = Answer::of(plain);
    expectSame(Answer::of(saving), expected);

    for (const char* moment : {"0s", "0.333s", "1s"}) {
        tw::Simulation restored{ini(lines + fmt::format("restore-from = {}/at-{}.state\n", folder, moment))};
        restored.build<town::Town>();
        expectSame(Answer::of(restored), expected);
    }
}

struct Pen : tw::Module {
    std::vector<int> received;
    tw::Input<int> in{this, "in", [this](int value) { received.push_back(value); }};
    tw::Output<int> out{this, "out"};
    TICKWORK_STATE(received)
};

struct PenFriends : tw::Module {
    bool isParallelSafe() const override { return true; }
    void build() override {
        const auto pens = addVector<Pen>("pen", 2);
        for (const int i : {0, 1}) connect(pens[i].out, pens[1 - i].in, 1s);
    }
    TICKWORK_STATE()
};

TEST_F(SameAnswerOnThreads, WhatIsSentAcrossBetweenSteppingCallsIsPendingAndSaved) {
    tw::Simulation sim{ini(onThreads(2))};
    sim.build<PenFriends>();
    sim.runUntil(tw::SimTime{5s});
    auto& sender = sim.find<Pen>("PenFriends.pen[0]");
    ASSERT_NE(&sender.getPartition(), &sim.find<Pen>("PenFriends.pen[1]").getPartition());
    sender.out.send(7);
    EXPECT_EQ(sim.getNextEventTime(), tw::SimTime{6s});
    sim.save(file);

    tw::Simulation restored{ini("")};
    restored.build<PenFriends>();
    restored.restore(file);
    for (tw::Simulation* each : {&sim, &restored}) {
        each->run();
        EXPECT_EQ(each->find<Pen>("PenFriends.pen[1]").received, std::vector{7});
    }
}

TEST_F(SameAnswerOnThreads, WithAnyNumberOfPartitionsBeforeAndAfter) {
    for (int seed = 0; seed < 12; ++seed) {
        SCOPED_TRACE(seed);
        tw::Rng dice{static_cast<std::uint64_t>(seed)};
        const std::string lines = describeTown(dice, seed);
        tw::Simulation unbroken{ini(lines)};
        unbroken.build<town::Town>();
        const Answer expected = Answer::of(unbroken, false);

        // The sequential run stops in the middle of an instant, and the parallel one between two.
        tw::Simulation first{ini(lines)};
        first.build<town::Town>();
        for (auto steps = dice.intuniform(0, static_cast<std::int64_t>(expected.events / 4)); steps > 0; --steps)
            first.step();
        first.save(file);
        tw::Simulation second{ini(lines + onThreads(dice.intuniform(2, 3)))};
        second.build<town::Town>();
        second.restore(file);
        second.runUntil(dice.intuniform(0, 50) * 5ms);
        EXPECT_GT(second.getPartitionCount(), 1);
        second.save(file);
        tw::Simulation third{ini(lines + onThreads(dice.intuniform(1, 3)))};
        third.build<town::Town>();
        third.restore(file);
        expectSame(Answer::of(third, false), expected);
        if (HasFailure()) return;
    }
}

TEST_F(SameAnswerOnThreads, AcrossWallTimeLimits) {
    tw::Rng dice{5};
    const std::string lines = describeTown(dice, 5);
    tw::Simulation unbroken{ini(lines)};
    unbroken.build<town::Town>();
    const Answer expected = Answer::of(unbroken, false);

    for (int part = 0;; ++part) {
        tw::Simulation sim{
            ini(fmt::format("{}{}checkpoint-file = {}\nreal-time-limit = {}ms\ncheckpoint-interval = 2ms\n", lines,
                            onThreads(part % 3 + 1), file, part * part))};
        sim.build<town::Town>();
        if (part > 0) sim.restore(file);
        ASSERT_EQ(sim.run(), tw::StopReason::Limit);
        if (sim.getResults().isPartial()) continue;
        EXPECT_GT(part, 0);
        return expectSame(Answer::of(sim, false), expected);
    }
}

}  // namespace
