// What cannot be saved or restored is refused by name.
#include <tickwork/runner/checkpoint_check.h>

#include "checkpoint_test.h"
#include "tampering.h"

namespace {

using Refusal = support::CheckpointTest;

struct Listed : tw::Module {
    int first = 0;
    TICKWORK_STATE(first)
};
struct AddsNothing : Listed {};
struct HidesInPadding : Listed {
    int second = 0;
};
struct SkipsItsBase : HidesInPadding {
    int third = 0;
    TICKWORK_STATE(third)
};
struct Mute {
    int secret = 0;
};

struct Hopeless : tw::Module {
    void initialize() override {
        add<AddsNothing>("fine");
        add<HidesInPadding>("padded");
        add<SkipsItsBase>("skipping");
        scheduleAfter(1s, in, {});
        spawn(sleep());
        subscribe<int>("*.x", [](int) {}).allowNoMatch();
        late.emplace(this, "late");
        topology = tw::Topology{std::vector<tw::Module*>{this}};
        ASSERT_EQ(pipe(ends.data()), 0);
        watch.start(ends[0]);
    }
    ~Hopeless() override {
        watch.stop();
        for (const int end : ends) close(end);
    }
    static tw::Process sleep() { co_await tw::delay(1s); }

    tw::Input<Mute> in{this, "in", [](Mute) {}};
    tw::Watch watch{this, [] {}};
    std::optional<tw::Statistic> late;
    tw::Topology topology;
    std::array<int, 2> ends{-1, -1};
    TICKWORK_STATE()
};

TEST_F(Refusal, NamesAllObstaclesAtOnceAndLeavesTheRunAndTheOldFile) {
    writeFile(file, "old");
    tw::Simulation sim;
    sim.build<Hopeless>();
    const std::string error = errorOf([&] { sim.save(file); });
    EXPECT_THAT(error, mentions("Hopeless.padded, Hopeless.skipping: the class HidesInPadding has no TICKWORK_STATE",
                                "Hopeless.in: a message of type Mute", "Hopeless.sleep: a suspended process",
                                "watched descriptor", "subscription to '*.x'", "Hopeless.late", "Topology"));
    EXPECT_THAT(error, testing::Not(mentions("Hopeless.fine")));
    EXPECT_EQ(readFile(file), "old");
    EXPECT_EQ(sim.runUntil(2s), tw::StopReason::Reached);
}

struct Wordless : tw::Module {
    tw::Input<Mute> in{this, "in", [](Mute) {}};
    TICKWORK_STATE()
};

TEST_F(Refusal, ComesBeforeTheRunIfCheckpointsAreAskedFor) {
    tw::Simulation sim{ini("checkpoint-interval = 1h\ncheckpoint-file = " + file)};
    sim.build<Wordless>();
    EXPECT_THAT(errorOf([&] { sim.run(); }), mentions("cannot be saved", "Wordless.in", "Mute"));
}

TEST_F(Refusal, NamesWhatDiffersInTheModelOrItsSettings) {
    saveAt<town::Town>(300ms);
    EXPECT_THAT(errorOfRestoring<Listed>(), mentions(file, "module Listed", "Town"));
    EXPECT_THAT(errorOfRestoring<town::Town>("Town.size = 3"), mentions("Town.size is 3", "was 4", "isMutable"));
    EXPECT_THAT(errorOfRestoring<town::Town>("tie-order = scheduled"), mentions("tie-order"));
    EXPECT_THAT(errorOfRestoring<town::Town>("warmup-period = 1s"), mentions("warmup-period"));
    EXPECT_THAT(errorOfRestoring<town::Town>("sim-time-limit = 0.1s"), mentions("sim-time-limit"));
    EXPECT_THAT(errorOfRestoring<town::Town>("record-fingerprint = true"), mentions("fingerprint"));
    EXPECT_THAT(errorOfRestoring<town::Town>("**.load.result-recording-modes = +p50"), mentions("Town.house[0].load"));

    saveAt<Listed>(0s);
    std::string state = readFile(file);
    writeFile(file, tampering::seal(state.replace(state.find("first"), 5, "older")));
    EXPECT_THAT(errorOfRestoring<Listed>(), mentions("TICKWORK_STATE of Listed", "'first' (int)", "'older' (int)"));
}

TEST_F(Refusal, CatchesEveryCutAndEveryChangedByte) {
    saveAt<Listed>(0s);
    const std::string whole = readFile(file);
    tw::Simulation sim;
    sim.build<Listed>();
    const auto errorWith = [&](const std::string& bytes) {
        writeFile(file, bytes);
        return errorOf([&] { sim.restore(file); });
    };
    for (std::size_t i = 0; i < whole.size(); ++i) {
        EXPECT_THAT(errorWith(whole.substr(0, i)), mentions(file, "cut short"));
        std::string changed = whole;
        changed[i] ^= 0x40;
        EXPECT_THAT(errorWith(changed), mentions(file));
    }
    EXPECT_THAT(errorWith(std::string{whole}.replace(16, 1, "\3")), mentions("version 3"));
    EXPECT_THAT(errorWith(whole + '\n'), mentions("damaged"));
    writeFile(file, whole);
    sim.restore(file);
}

TEST_F(Refusal, SurvivesDamageThatTheChecksumMisses) {
    saveAt<town::Town>(400ms, tampering::townIni.substr(tampering::townIni.find('\n')));
    const std::string state = readFile(file);
    ASSERT_TRUE(tampering::tryRestoring(file, state));
    const char* asked = std::getenv("TICKWORK_DAMAGE_ROUNDS");
    const int rounds = asked != nullptr ? std::stoi(asked) : 100;
    tw::Rng dice{1};
    int refused = 0;
    for (int round = 0; round < rounds; ++round) {
        std::string damaged = state;
        for (int i = 0; i <= round % 3; ++i)
            damaged[dice.intuniformexcl(0, std::ssize(state))] = static_cast<char>(dice());
        refused += tampering::tryRestoring(file, damaged) ? 0 : 1;
    }
    EXPECT_GT(refused, rounds / 10);
}

template <bool isListed>
struct Metronome : tw::Module {
    void initialize() override { beat.scheduleAfter(1s); }
    tw::Timer beat{this, "beat", [this] { beat.scheduleAfter(++(isListed ? listed : *forgotten) * 1s); }};
    int listed = 0;
    std::unique_ptr<int> forgotten = std::make_unique<int>();  ///< A save does not look behind a pointer.
    TICKWORK_STATE(listed)
};

TEST(CheckpointCheck, NamesTheModuleWithAForgottenMember) {
    const auto check = [](bool hasFault) {
        return tw::checkCheckpoint(ini("sim-time-limit = 100s"), tw::SimTime{10s}, [=](tw::Simulation& sim) {
            auto& network = sim.build<Listed>();
            network.add<Metronome<true>>("good");
            if (hasFault) network.add<Metronome<false>>("bad");
        });
    };
    EXPECT_EQ(check(false), std::nullopt);
    EXPECT_THAT(check(true).value_or(""), testing::StartsWith("Listed.bad differs"));
}

}  // namespace
