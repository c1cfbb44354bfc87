// handshake CASE COUNT: prints the nanoseconds for one cycle between two threads.
//   lock-step   a party schedules one message, advances, and waits for the run
//   sleeping    a bare handshake by a mutex and a condition variable, as a hold has
//   spinning    a bare handshake by an atomic alone, which needs a free core for each thread

#include <tickwork/tickwork.h>

#include <atomic>
#include <condition_variable>
#include <thread>

namespace {

namespace tw = tickwork;
using namespace std::chrono_literals;

struct Plant : tw::Module {
    std::int64_t sum = 0;
    tw::Input<int> in{this, "in", [this](int value) { sum += value; }};
};

std::int64_t cycleInLockStep(std::int64_t count) {
    tw::Simulation sim{tw::Config::fromString("[General]\nscheduler-class = LockStepScheduler")};
    Plant& plant = sim.build<Plant>();
    const std::jthread party{[count, in = plant.in.id(), hold = sim.getHandle().holdTime("party")]() mutable {
        const tw::SchedulerHandle own = hold.getHandle();
        for (std::int64_t cycle = 1; cycle <= count; ++cycle) {
            const tw::SimTime time{cycle * 1ms};
            own.scheduleEvent(time, in, 1);
            hold.advanceTo(time);
            hold.wait();
        }
        hold.release();
    }};
    sim.run();
    return plant.sum;
}

/// Two threads take turns. `take(n)` waits until n turns have been taken, and takes the next.
void takeTurns(std::int64_t count, const auto& take) {
    const std::jthread other{[&] {
        for (std::int64_t cycle = 0; cycle < count; ++cycle) take(2 * cycle + 1);
    }};
    for (std::int64_t cycle = 0; cycle < count; ++cycle) take(2 * cycle);
}

std::int64_t cycleSleeping(std::int64_t count) {
    std::mutex mutex;
    std::condition_variable changed;
    std::int64_t taken = 0;
    takeTurns(count, [&](std::int64_t turn) {
        std::unique_lock lock{mutex};
        changed.wait(lock, [&] { return taken == turn; });
        ++taken;
        lock.unlock();
        changed.notify_one();
    });
    return taken / 2;
}

std::int64_t cycleSpinning(std::int64_t count) {
    std::atomic<std::int64_t> taken = 0;
    takeTurns(count, [&](std::int64_t turn) {
        for (int tries = 1; taken != turn; ++tries) {
            if (tries > 10'000) std::this_thread::yield();
        }
        ++taken;
    });
    return taken / 2;
}

}  // namespace

int main(int argc, char** argv) {
    if (argc != 3) return 2;
    const std::string_view mode = argv[1];
    const std::int64_t count = std::stoll(argv[2]);
    const auto start = std::chrono::steady_clock::now();
    const std::int64_t done = mode == "sleeping"   ? cycleSleeping(count)
                              : mode == "spinning" ? cycleSpinning(count)
                                                   : cycleInLockStep(count);
    const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
    fmt::print("{:.1f}\n", time.count() / static_cast<double>(count));
    return done == count ? 0 : 1;
}
