// The models that the tests of the command line load with -l.

#include <tickwork/tickwork.h>

#include <fmt/ranges.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <thread>

namespace tw = tickwork;
using namespace std::chrono_literals;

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
        if (fault == "exit") std::_Exit(0);
        if (fault == "add") add<Part>("late");
        if (fault == "pause") timer_.scheduleAfter(1h);
        if (fault == "hang") std::this_thread::sleep_for(1h);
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
};
TICKWORK_REGISTER_CLASS(Counter);

}  // namespace
