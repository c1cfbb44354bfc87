// The models that the tests of the command line load with -l.

#include <tickwork/tickwork.h>

#include <fmt/ranges.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <thread>

namespace tw = tickwork;
using namespace std::chrono_literals;

static int recurse(int depth) { return depth < 0 ? 0 : recurse(depth + 1) + 1; }

namespace {

class Part : public tw::Module {
    tw::Param<double> interval_{this, "interval", {.defaultValue = 1, .unit = "s", .doc = "time between packets"}};
    tw::Param<double> rate_{this, "rate", {.defaultValue = 1e6, .unit = "bps"}};
    tw::Param<long> size_{this, "size", {.defaultValue = 100, .unit = "B"}};
    tw::Param<long> count_{this, "count", {.defaultValue = 0}};
    tw::Param<double> weight_{this, "weight", {.defaultValue = 1}};
    tw::Param<bool> enabled_{this, "enabled", {.defaultValue = false}};
    tw::Param<std::string> label_{this, "label", {.defaultValue = ""}};

    /// The label is in hexadecimal, as it may hold any byte.
    void finish() override {
        const std::string label = label_();
        const std::vector<unsigned char> bytes{label.begin(), label.end()};
        fmt::print("part {} {} {} {} {} {} {:d} x{:02x}\n", getFullPath(), interval_(), rate_(), size_(), count_(),
                   weight_(), enabled_(), fmt::join(bytes, ""));
    }
};

class Host : public tw::Module {
    void build() override {
        add<Part>("app");
        add<Part>("nic");
    }
};

/// The network of the ini language's cases.
class Net : public tw::Module {
    void build() override {
        addVector<Host>("host", 4);
        add<Host>("server");
    }
    void finish() override {
        const tw::Config& config = getSimulation()->getConfig();
        for (const tw::Variable& variable : config.iterationVariables()) {
            fmt::print("variable {} {}\n", variable.name, variable.value);
        }
        fmt::print("finished {}\n", config.runNumber());
    }
};
TICKWORK_REGISTER_CLASS(Net);

class Cell : public tw::Module {
    tw::Statistic splits_{this, "splits"};
};

/// Records 1, 2, 3 and so on. At its third tick it says so, and commits the fault that it is told to.
class Counter : public tw::Module {
    void initialize() override { timer_.scheduleAfter(0s); }
    void tick() {
        ticks_.record(++count_);
        draws_.record(rng().exponential(1.0));
        logInfo("tick {}", count_);
        timer_.scheduleAfter(period_());
        if (count_ == 3) misbehave(fault_());
    }
    void misbehave(const std::string& fault) {
        fmt::print("under way\n");
        std::fflush(stdout);
        if (fault == "throw") {
            for (int i = 0; i < 10'000; ++i) scheduleAfter(1s, in_, std::string(100, 'x'));
            throw std::runtime_error("the valve is stuck");
        }
        if (fault == "past") timer_.scheduleAt(simTime() - 1ms);
        if (fault == "crash") std::raise(SIGKILL);
        if (fault == "exit") syscall(SYS_exit_group, 0);
        if (fault == "_Exit") std::_Exit(0);
        if (fault == "_exit") _exit(0);
        if (fault == "exit(0)") std::exit(0);
        if (fault == "quick_exit") std::quick_exit(0);
        if (fault == "abort") std::abort();
        if (fault == "segv") std::raise(SIGSEGV);
        if (fault == "overflow") count_ = recurse(count_);
        if (fault == "helper" && fork() == 0) std::exit(0);
        if (fault == "helper" && fork() == 0) _exit(0);
        if (fault == "destructor") lastWish_ = {nullptr, [](void*) { std::abort(); }};
        if (fault == "crowd") fillMemoryWithEvents();
        while (fault == "memory") scheduleAfter(1s, in_, std::string(100, 'x'));
        while (fault == "modules") appendToVector<Cell>("cell");
        if (fault == "add") add<Part>("late");
        if (fault == "pause") timer_.scheduleAfter(1h);
        if (fault == "hang") std::this_thread::sleep_for(1h);
    }
    /// Leaves no room to sort them.
    void fillMemoryWithEvents() try {
        for (;;) scheduleAfter(1ms, in_, std::string{});
    } catch (const std::bad_alloc&) {
        while (mmap(nullptr, std::size_t{1} << 16, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED) {
        }
    }
    void receive(const std::string& /*text*/) {}
    void finish() override { recordScalar("total", count_); }

    tw::Param<std::string> fault_{this, "fault", {.defaultValue = ""}};
    tw::Param<tw::Duration> period_{this, "period"};
    tw::Input<std::string> in_{this, "in", &Counter::receive};
    tw::Timer timer_{this, &Counter::tick};
    tw::Statistic ticks_{this, "ticks", {.vector = true}};
    tw::Statistic draws_{this, "draws"};
    int count_ = 0;
    std::shared_ptr<void> lastWish_;
};
TICKWORK_REGISTER_CLASS(Counter);

/// Keeps state outside the simulation: a count, and a file that is flushed when the process ends.
class Global : public tw::Module {
    void initialize() override {
        static int count = 0;
        static std::ofstream diary{"diary", std::ios::app};
        recordScalar("id", count++);
        diary << getSimulation()->getConfig().runNumber() << ' ';
    }
};
TICKWORK_REGISTER_CLASS(Global);

/// Records as many samples as its number says, all of that value.
class Call : public tw::Module {
public:
    tw::Input<int> in{this, "in", &Call::receive};

private:
    void receive(int number) {
        for (int i = 0; i < number; ++i) length_.record(number);
        recordScalar("number", number);
        deleteModule();
    }

    tw::Statistic length_{this, "length"};
};

/// Has one call after another, all under one name.
class Exchange : public tw::Module {
    void initialize() override { timer_.schedulePeriodic(0s, 1s); }

    int count_ = 0;
    tw::Timer timer_{this, [this] { scheduleAfter(1ms, add<Call>("call").in, ++count_); }};
};
TICKWORK_REGISTER_CLASS(Exchange);

/// Passes a number on. If told to, it exits at 5, or from there on talks to itself without delay.
class Player : public tw::Module {
public:
    tw::Input<int> in{this, "in", &Player::receive};
    tw::Output<int> out{this, "out"};

private:
    void initialize() override {
        if (getIndex() == 0) out.send(0);
    }
    void receive(int number) {
        if (number >= 5 && fault_() == "exit") std::exit(0);
        if (number >= 5 && fault_() == "overflow") number = recurse(number);
        if (number >= 5 && fault_() == "loop") {
            std::this_thread::sleep_for(1ms);
            return scheduleAfter(0s, in, number);
        }
        seen_.record(number);
        out.send(number + 1);
    }

    tw::Param<std::string> fault_{this, "fault", {.defaultValue = ""}};
    tw::Statistic seen_{this, "seen"};
};

class Rally : public tw::Module {
    bool isParallelSafe() const override { return true; }
    void build() override {
        auto players = addVector<Player>("player", 2);
        connect(players[0].out, players[1].in, 1ms);
        connect(players[1].out, players[0].in, 1ms);
    }
};
TICKWORK_REGISTER_CLASS(Rally);

}  // namespace
