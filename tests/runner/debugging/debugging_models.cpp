// Networks for the tests of the debugging tools.

#include <tickwork/continuous.h>
#include <tickwork/tickwork.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <string>
#include <thread>
#include <vector>

namespace tw = tickwork;
using namespace std::chrono_literals;

/// `timeout` is set at the start, moved later by `later` and earlier by `sooner`. It starts `beat`.
class Timers : public tw::Module {
    void initialize() override {
        std::puts("the model's own output");
        timeout.scheduleAt(tw::SimTime{5s});
        later.scheduleAfter(1s);
        sooner.scheduleAfter(2s);
    }
    void expire() {
        beat.schedulePeriodic(1s, 1s);  // in expire
    }
    void tick() {
        logInfo("tick");
        if (++ticks == crashesAt()) std::abort();
    }

    tw::Param<bool> movesBack{this, "movesBack", {.defaultValue = false}};
    tw::Param<int> crashesAt{this, "crashesAt", {.defaultValue = 0}};
    tw::Timer timeout{this, "timeout", &Timers::expire};
    tw::Timer later{this, "later", [this] {
                        timeout.scheduleAt(tw::SimTime{7s});  // in later
                    }};
    tw::Timer sooner{this, "sooner", [this] {
                         if (movesBack()) timeout.scheduleAt(tw::SimTime{6s});
                     }};
    tw::Timer beat{this, "beat", &Timers::tick};
    int ticks = 0;
    TICKWORK_STATE(ticks)
};
TICKWORK_REGISTER_CLASS(Timers);

class Sleeper : public tw::Module {
    void initialize() override { spawn(sleep()); }
    tw::Process sleep() {
        co_await tw::delay(1s);
        co_await tw::delay(1s);  // second wait
        logInfo("awake");
    }
};
TICKWORK_REGISTER_CLASS(Sleeper);

class Newcomer : public tw::Module {
    void initialize() override { scheduleAfter(1s, in, std::string(500, 'x') + ending() + std::string(500, 'y')); }

    tw::Param<std::string> ending{this, "ending", {.defaultValue = "a"}};
    tw::Input<std::string> in{this, "in", [](const std::string& /*text*/) {}};
};

class Growing : public tw::Module {
    void initialize() override { grow.scheduleAfter(1s); }

    tw::Timer grow{this, "grow", [this] { added.emplace_back(add<Newcomer>("newcomer")); }};
    std::vector<tw::Ref<Newcomer>> added;
    TICKWORK_STATE(added)
};
TICKWORK_REGISTER_CLASS(Growing);

/// Loses 2 litres a second.
class Tank : public tw::Module {
    using State = std::array<double, 1>;

    tw::Continuous<1> water{this, "water", {10}, [](const State&) { return State{-2}; }, {.names = {"litres"}}};
};
TICKWORK_REGISTER_CLASS(Tank);

/// Hears from a pipe what it has written into it.
class Echo : public tw::Module {
public:
    ~Echo() override {
        watch.stop();
        for (const int end : ends) ::close(end);
    }

private:
    void initialize() override {
        if (::pipe(ends.data()) != 0) throw tw::Error("no pipe");
        watch.start(ends[0]);
        call.scheduleAfter(1ms);
    }
    void write() {
        if (::write(ends[1], "*", 1) != 1) throw tw::Error("cannot write");
    }
    void read() {
        if (char byte = 0; ::read(ends[0], &byte, 1) == 1) inject(in, int{byte});
    }

    std::array<int, 2> ends{-1, -1};
    tw::Watch watch{this, &Echo::read};
    tw::Timer call{this, "call", &Echo::write};
    tw::Input<int> in{this, "in", [this](int /*byte*/) { answer.scheduleAfter(1ms); }};
    tw::Timer answer{this, "answer", [this] { endSimulation(); }};
};
TICKWORK_REGISTER_CLASS(Echo);

/// The later a runner starts, the lower its index, and all arrive at once with their index. Each also sends one
/// message while it is built, and cancels one.
class Runner : public tw::Module {
public:
    tw::Output<int> out{this, "out"};

private:
    void build() override { scheduleAfter(5s, own, getIndex()); }
    void initialize() override { start.scheduleAfter(3s - getIndex() * 1s); }
    void run() {
        out.sendAfter(getIndex() * 1s, getIndex());
        cancelEvent(scheduleKeyedAt(tw::SimTime{6s}, own, -1));
        scheduleAt(tw::SimTime{6s}, own, getIndex());
    }

    tw::Input<int> own{this, "own", [](int /*index*/) {}};
    tw::Timer start{this, "start", &Runner::run};
};

class Finish : public tw::Module {
public:
    tw::Input<int> in{this, "in", [](int /*index*/) {}};
};

class Race : public tw::Module {
    bool isParallelSafe() const override { return true; }
    void build() override {
        auto& finish = add<Finish>("finish");
        for (Runner& runner : addVector<Runner>("runner", 3)) connect(runner.out, finish.in, 1s);
    }
};
TICKWORK_REGISTER_CLASS(Race);

/// One handler computes, and the other sleeps for longer.
class Effort : public tw::Module {
    void initialize() override {
        work.scheduleAfter(1s);
        rest.scheduleAfter(2s);
    }

    tw::Timer work{this, "work", [] {
                       for (const std::clock_t start = std::clock(); std::clock() - start < CLOCKS_PER_SEC / 50;) {
                       }
                   }};
    tw::Timer rest{this, "rest", [] { std::this_thread::sleep_for(60ms); }};
};
TICKWORK_REGISTER_CLASS(Effort);

struct Header {
    int source = 0;
    tw::SimTime created;
    TICKWORK_FIELDS(source, created)
};

struct Letter {
    Header header;
    int index = 0;
    std::string text;
    TICKWORK_FIELDS(header, index, text)
};

/// `kick` starts a timer that sets itself again. Each of its events sends a letter and a number.
class Post : public tw::Module {
    void initialize() override { kick.scheduleAfter(1s); }
    void write() {
        ++count;
        scheduleAfter(100ms, letters, Letter{{count % 2, simTime()}, count, count == 3 ? "late" : ""});
        scheduleAfter(100ms, numbers, count);
        next.scheduleAfter(1s);
    }

    tw::Timer kick{this, "kick", [this] { next.scheduleAfter(1s); }};
    tw::Timer next{this, "next", &Post::write};
    tw::Input<Letter> letters{this, "letters", [this](const Letter& letter) { logInfo("read {}", letter.index); }};
    tw::Input<int> numbers{this, "numbers", [this](int /*number*/) { logInfo("counted"); }};
    int count = 0;
};
TICKWORK_REGISTER_CLASS(Post);

/// Passes a ticket on each second. A `leak` other than "" takes something from a counter that all clerks share.
class Clerk : public tw::Module {
public:
    tw::Input<int> in{this, "in", [](int /*ticket*/) {}};
    tw::Output<int> out{this, "out"};

private:
    void initialize() override { tick.scheduleAfter(1s); }
    void finish() override { recordScalar("taken", taken); }
    void work() {
        // One counter for each thread is as wrong as one for all, and is so in the same way each time.
        thread_local int counter = 0;
        const int number = simTime() >= tw::SimTime{3s} ? ++counter : 0;
        if (leak() == "result") taken += number;
        if (leak() == "crash" && number == 1 && getIndex() == 1) std::abort();
        out.send(leak() == "message" ? number : 0);
        tick.scheduleAfter(leak() == "time" && number == 1 ? 500ms : 1s);
    }

    tw::Param<std::string> leak{this, "leak", {.defaultValue = ""}};
    tw::Timer tick{this, "tick", &Clerk::work};
    int taken = 0;
    TICKWORK_STATE(taken)
};

class Office : public tw::Module {
    bool isParallelSafe() const override { return true; }
    void build() override {
        const auto clerks = addVector<Clerk>("clerk", 2);
        for (const int i : {0, 1}) connect(clerks[i].out, clerks[1 - i].in, tw::Channel{.delay = 100ms});
    }
};
TICKWORK_REGISTER_CLASS(Office);

/// Differs from run to run.
class Erratic : public tw::Module {
    void initialize() override { scheduleAfter(1s, in, ::getpid()); }

    tw::Input<int> in{this, "in", [](int /*process*/) {}};
};
TICKWORK_REGISTER_CLASS(Erratic);
