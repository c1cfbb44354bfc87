#include "support/fake_clock.h"
#include "support/kernel_test.h"

#include <unistd.h>

#include <filesystem>
#include <thread>

namespace {

/// Serves parcels with two clerks, and passes them on.
struct Office : tw::Module {
    void initialize() override {
        for (int i = 0; i < 3; ++i) spawn(handle(getIndex() + i));
        spawn(dispatch());
    }
    tw::Process handle(int parcel) {
        co_await clerks.use(rng().intuniform(1, 4) * tw::Duration{1ms}, {.priority = parcel % 3, .patience = 5ms});
        co_await outgoing.put(parcel + 1);
    }
    tw::Process dispatch() {
        for (;;) {
            const auto parcel = co_await tw::anyOf(outgoing.get(), tw::delay(2ms));
            if (parcel.index() == 0) out.send(std::get<0>(parcel));
        }
    }

    tw::Resource clerks{this, "clerks", {.capacity = 2, .preemptive = true}};
    tw::Store<int> outgoing{this, "outgoing"};
    tw::Input<int> in{this, "in", &Office::handle};
    tw::Output<int> out{this, "out"};
};

struct Post : tw::Module {
    void build() override {
        offices = addVector<Office>("office", 4);
        for (int i = 0; i < 4; ++i) connect(offices[i].out, offices[(i + 1) % 4].in, 1ms);
    }
    bool isParallelSafe() const override { return true; }

    tw::ModuleVector<Office> offices;
};

const std::string postSettings = "record-fingerprint = true\nsim-time-limit = 300ms\n";
const std::string twoPartitions =
    "scheduler-class = ParallelScheduler\nparsim-num-partitions = 2\n"
    "*.office[0..1].partition-id = 0\n*.office[2..3].partition-id = 1\n";

std::string concludePost(tw::Simulation& sim) {
    sim.run();
    sim.finish();
    return fmt::format("{} {}", sim.getFingerprint().value(),
                       sim.getResults().getScalar("Post.office[3]", "clerks.waitingTime:sum"));
}

std::string runPost(const std::string& iniLines) {
    tw::Simulation sim{ini(postSettings + iniLines)};
    sim.build<Post>();
    if (dynamic_cast<tw::RealTimeScheduler*>(sim.getScheduler()) != nullptr) support::FakeClock::install(sim);
    return concludePost(sim);
}

TEST(ProcessThreads, EverySchedulerGivesTheSameAnswer) {
    const std::string sequential = runPost("");
    EXPECT_EQ(runPost("scheduler-class = RealTimeScheduler\n"), sequential);
    EXPECT_EQ(runPost(twoPartitions), sequential);
    EXPECT_NE(runPost("seed-set = 1\n"), sequential);
}

TEST(ProcessThreads, SimulationsRunSideBySideAndChangeThreadsBetweenCalls) {
    const auto hop = [](std::string& answer) {
        tw::Simulation sim{ini(postSettings)};
        sim.build<Post>();
        for (int i = 0; i < 10; ++i) std::thread{[&sim] { sim.runUntil(20ms); }}.join();
        answer = concludePost(sim);
    };
    std::string first;
    std::string second;
    std::thread other{hop, std::ref(first)};
    hop(second);
    other.join();
    EXPECT_EQ(first, runPost(""));
    EXPECT_EQ(second, first);
}

TEST(ProcessThreads, AResourceInAnotherPartitionIsRefusedAlsoIfTheWaitBeganBeforeTheSplit) {
    const auto trespass = [](tw::Resource& clerks, tw::Duration after) -> tw::Process {
        if (after > 0s) co_await tw::delay(after);
        co_await clerks.use(1ms);
    };
    for (const tw::Duration after : {0ms, 5ms}) {
        tw::Simulation sim{ini(postSettings + twoPartitions)};
        auto& offices = sim.build<Post>().offices;
        offices[0].spawn(trespass(offices[3].clerks, after));
        EXPECT_THAT(errorOf([&sim] { sim.run(); }),
                    mentions("Post.office[0].lambda waits for Post.office[3].clerks", "another partition"));
    }
}

/// Takes commands from outside.
struct Console : tw::Module {
    void initialize() override { spawn(obey()); }
    tw::Process obey() {
        while (const std::optional<std::string> command = co_await commands.get(5s)) {
            heard.push_back(fmt::format("{}@{}", *command, simTime()));
        }
        endSimulation();
    }

    Trace heard;
    tw::Store<std::string> commands{this, "commands"};
    tw::Input<std::string> in{this, "in", [this](std::string text) { EXPECT_TRUE(commands.tryPut(std::move(text))); }};
};

TEST(ProcessInput, IsAwaitedInRealTimeAndReplayed) {
    const std::string path = fmt::format("{}tickwork-processes-{}.rec", testing::TempDir(), getpid());
    const std::string recording = fmt::format("input-recording-file = \"{}\"\n", path);
    {
        tw::Simulation live{ini(recording + "record-input = true\nscheduler-class = RealTimeScheduler\n")};
        auto& console = live.build<Console>();
        support::FakeClock::install(live).at(2s, [&] { live.getHandle().inject(console.in, "go"); });
        live.getHandle();
        EXPECT_EQ(live.run(), tw::StopReason::Ended);
        live.finish();
        EXPECT_THAT(console.heard, ElementsAre("go@2s"));
    }
    tw::Simulation replay{ini(recording + "scheduler-class = ReplayScheduler\n")};
    const auto& console = replay.build<Console>();
    replay.run();
    EXPECT_THAT(console.heard, ElementsAre("go@2s"));
    EXPECT_EQ(replay.getTime(), tw::SimTime{7s});
    std::filesystem::remove(path);
}

}  // namespace
