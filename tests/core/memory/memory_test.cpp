// Counts every allocation of this program, the library's included.

#include "support/kernel_test.h"

#include <malloc.h>

#include <cstdlib>
#include <new>

namespace {

thread_local std::int64_t allocationCount = 0;
thread_local std::int64_t bytesInUse = 0;

}  // namespace

void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
    void* block = std::malloc(size);
    ++allocationCount;
    bytesInUse += static_cast<std::int64_t>(malloc_usable_size(block));
    return block;
}
void* operator new(std::size_t size) {
    void* block = operator new(size, std::nothrow);
    return block != nullptr ? block : throw std::bad_alloc{};
}
void operator delete(void* block) noexcept {
    bytesInUse -= static_cast<std::int64_t>(malloc_usable_size(block));
    std::free(block);
}
void operator delete(void* block, std::size_t /*size*/) noexcept { operator delete(block); }

namespace {

/// Does a little of everything that a busy model does.
struct Worker : tw::Module {
    void initialize() override {
        out.send(0);
        clock.schedulePeriodic(1ms, 10ms);
    }
    void work(int hops) {
        seen.record(hops);
        level.set(hops % 7);
        timeout.scheduleAfter(rng().uniform(1s, 2s));
        out.sendAfter(pause(), hops + 1);
        logInfo("{}", hops);
    }
    tw::Input<int> in{this, "in", &Worker::work};
    tw::Output<int> out{this, "out"};
    tw::Output<void> tick{this, "tick"};
    tw::Input<void> tock{this, "tock", [] {}};
    tw::Timer timeout{this, [] {}};
    tw::Timer clock{this, [this] { tick.send(); }};
    tw::VolatileParam<tw::Duration> pause{this, "pause", {.defaultValue = tw::Expr{"exponential(10ms)"}}};
    tw::Statistic seen{this, "seen"};
    tw::Level level{this, "level"};
};

TEST(Memory, IsNotAllocatedPerEvent) {
    Stage stage;
    auto workers = stage.script.addVector<Worker>("worker", 50);
    for (int i = 0; i < workers.size(); ++i) {
        Script::connect(workers[i].out, workers[(i + 1) % workers.size()].in, 1ms);
        Script::connect(workers[i].tick, workers[0].tock);
        Script::connect(workers[i].tick, workers[1].tock);
    }
    stage.sim.runUntil(10s);
    ASSERT_GT(allocationCount, 0);
    const std::int64_t before = allocationCount;
    const std::uint64_t eventsBefore = stage.sim.getEventNumber();
    stage.sim.runUntil(10s);
    EXPECT_GT(stage.sim.getEventNumber() - eventsBefore, 150'000U);
    // A bucket of the event set may still reach a new record.
    EXPECT_LT(allocationCount - before, 20);
}

struct HelpDesk : tw::Module {
    void initialize() override { spawn(door()); }
    tw::Process door() {
        for (int serial = 0;; ++serial) {
            co_await tw::delay(rng().exponential(1s));
            spawn(visit(serial));
        }
    }
    tw::Process visit(int serial) {
        co_await receipts.put(serial);
        co_await tw::anyOf(consult(serial % 5), tw::delay(9s));
        co_await receipts.get();
    }
    tw::Process consult(int priority) { co_await clerks.use(rng().exponential(2s), {.priority = priority}); }
    tw::Resource clerks{this, "clerks", {.capacity = 2, .preemptive = true}};
    tw::Store<int> receipts{this, "receipts"};
};

TEST(Memory, IsNotAllocatedPerProcess) {
    tw::Simulation sim;
    sim.build<HelpDesk>();
    sim.runUntil(10'000s);
    const std::int64_t before = allocationCount;
    sim.runUntil(10'000s);
    EXPECT_GT(sim.getEventNumber(), 40'000U);
    // The number of visitors may still reach a new record.
    EXPECT_LT(allocationCount - before, 50);
}

TEST(Memory, StaysFlatWhileModulesComeAndGo) {
    Stage stage;
    Script& parent = stage.script;
    int births = 0;
    std::function<void()> spawn = [&] {
        ++births;
        Script& child = births % 2 == 0 ? parent.appendToVector<Script>("session", stage.trace)
                                        : stage.addScript(fmt::format("visitor{}", births));
        Script::connect(parent.out, child.in);
        Script::connect(child.out, parent.in);
        child.rng()();
        child.timer.scheduleAfter(1000h);
        child.noteAt(1000h, std::string(100, 'x'));
        child.at(parent.simTime().sinceEpoch() + 5s, [&child] { child.deleteModule(); });
        parent.at(parent.simTime().sinceEpoch() + 1s, spawn);
    };
    spawn();
    const auto findPeak = [&](int rounds) {
        std::int64_t peak = 0;
        for (int i = 0; i < rounds; ++i) {
            stage.sim.runUntil(100s);
            peak = std::max(peak, bytesInUse);
        }
        return peak;
    };
    const std::int64_t early = findPeak(100);
    constexpr std::int64_t threeBytesAModule = 120'000;
    EXPECT_LT(findPeak(400), early + threeBytesAModule);
}

}  // namespace
