// The patterns that break clever queues. Usage: queues PATTERN EVENT_SET PENDING. Prints nanoseconds per event and a
// hash of the order in which the events ran.

#include <tickwork/tickwork.h>

#include <chrono>
#include <deque>
#include <functional>
#include <map>

namespace {

namespace tw = tickwork;
using namespace std::chrono_literals;
using std::chrono::nanoseconds;

constexpr std::int64_t leastEvents = 2'000'000;

class Load : public tw::Module {
public:
    tw::Input<int> in{this, "in", &Load::receive};
    std::function<void(int)> onArrival = [](int /*tag*/) {};
    std::uint64_t hash = 0;

    nanoseconds upTo(std::int64_t most) { return nanoseconds{rng().intuniform(1, most)}; }
    tw::Priority anyPriority() { return tw::Priority{static_cast<int>(rng().intuniform(-100, 100))}; }

private:
    void receive(int tag) {
        hash = hash * 0x100000001B3 + static_cast<std::uint64_t>(tag);
        onArrival(tag);
    }
};

struct Bench {
    /// Calls `schedule` for each of the pending events and runs them all, as often as it takes to fill the time.
    void inRounds(const std::function<void(int tag)>& schedule) {
        for (std::int64_t done = 0; done < leastEvents; done += pending) {
            for (int tag = 0; tag < pending; ++tag) schedule(tag);
            sim.run();
        }
    }
    /// Each event schedules its successor.
    void steadily(const std::function<void(int tag)>& schedule) {
        load.onArrival = [&, left = leastEvents](int tag) mutable {
            if (left-- > 0) schedule(tag);
        };
        for (int tag = 0; tag < pending; ++tag) schedule(tag);
        sim.run();
    }

    tw::Simulation& sim;
    Load& load;
    int pending;
};

void cancelNineInTen(Bench& b) {
    std::deque<tw::Timer> timers;
    for (int i = 0; i < b.pending; ++i)
        timers.emplace_back(&b.load, [load = &b.load, i] { load->hash += load->hash + i; });
    b.inRounds([&](int tag) {
        timers[tag].scheduleAfter(b.load.upTo(1'000'000'000));
        if (tag + 1 < b.pending) return;
        for (int i = 0; i < b.pending; ++i) {
            if (i % 10 != 0) timers[i].cancel();
        }
    });
}

/// Far events stay pending while outside input keeps arriving ahead of the one that was peeked at.
void peekThenEarlier(Bench& b) {
    for (int tag = 0; tag < b.pending; ++tag) b.load.scheduleAfter(1h + b.load.upTo(1'000'000'000), b.load.in, tag);
    for (std::int64_t done = 0; done < leastEvents; done += 100) {
        b.sim.getFES()->peekFirst();
        for (int tag = 0; tag < 100; ++tag) b.load.scheduleAfter(b.load.upTo(1'000'000), b.load.in, tag);
        b.sim.runUntil(1ms);
    }
    b.sim.run();
}

const std::map<std::string_view, void (*)(Bench&)> patterns{
    {"one-instant", [](Bench& b) { b.inRounds([&](int tag) { b.load.scheduleAfter(1s, b.load.in, tag); }); }},
    {"rising", [](Bench& b) { b.inRounds([&](int tag) { b.load.scheduleAfter(1us * tag, b.load.in, tag); }); }},
    {"falling",
     [](Bench& b) { b.inRounds([&](int tag) { b.load.scheduleAfter(1us * (b.pending - tag), b.load.in, tag); }); }},
    {"falling-peeked",
     [](Bench& b) {
         b.inRounds([&](int tag) {
             b.load.scheduleAfter(1us * (b.pending - tag), b.load.in, tag);
             b.sim.getFES()->peekFirst();
         });
     }},
    {"bursts",
     [](Bench& b) { b.inRounds([&](int tag) { b.load.scheduleAfter(24h + b.load.upTo(100'000), b.load.in, tag); }); }},
    {"beyond-64-bits",
     [](Bench& b) {
         b.steadily(
             [&](int tag) { b.load.scheduleAfter(tw::Duration{b.load.upTo(1LL << 60)} * 1000, b.load.in, tag); });
     }},
    {"priorities",
     [](Bench& b) {
         b.steadily([&](int tag) { b.load.scheduleAfter(b.load.upTo(8), b.load.in, tag, b.load.anyPriority()); });
     }},
    {"priorities-now",
     [](Bench& b) { b.steadily([&](int tag) { b.load.scheduleAfter(0s, b.load.in, tag, b.load.anyPriority()); }); }},
    {"mass-cancel", cancelNineInTen},
    {"peek-then-earlier", peekThenEarlier},
};

}  // namespace

int main(int argc, char** argv) {
    if (argc != 4) {
        for (const auto& [name, pattern] : patterns) fmt::print("{}\n", name);
        return 0;
    }
    tw::Simulation sim{tw::Config::fromString(fmt::format("futureeventset-class = {}", argv[2]))};
    Bench bench{sim, sim.build<Load>(), std::stoi(argv[3])};
    sim.initialize();
    const auto start = std::chrono::steady_clock::now();
    patterns.at(argv[1])(bench);
    const std::chrono::duration<double, std::nano> elapsed = std::chrono::steady_clock::now() - start;
    fmt::print("{:.1f} {:016x}\n", elapsed.count() / static_cast<double>(sim.getEventNumber()), bench.load.hash);
}
