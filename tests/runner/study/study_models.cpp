// The models that the tests of studies and reports load with -l.

#include <tickwork/tickwork.h>

#include <algorithm>
#include <csignal>

namespace tw = tickwork;
using namespace std::chrono_literals;

namespace {

/// An M/M/1 queue with a mean service time of 1 s, which starts in its steady state unless it has a backlog. Each
/// customer's time in the system follows from that of the one before.
class Queue : public tw::Module {
    void initialize() override {
        delay_ = backlog_() + rng().exponential(1 / (1 - load_()));
        next_.scheduleAfter(0s);
    }
    void serve() {
        delays_.record(delay_);
        const double gap = rng().exponential(1 / load_());
        delay_ = std::max(0.0, delay_ - gap) + rng().exponential(1.0);
        if (++served_ < customers_()) next_.scheduleAfter(tw::Duration::fromSeconds(gap));
        if (served_ == 3 && signal_() != 0) std::raise(signal_());
        if (served_ == 3 && fails_()) throw std::runtime_error{"the server <b>broke</b>"};
    }

    tw::Param<double> load_{this, "load", {.defaultValue = 0.5}};
    tw::Param<double> backlog_{this, "backlog", {.defaultValue = 0}};
    tw::Param<int> customers_{this, "customers", {.defaultValue = 200}};
    tw::Param<int> signal_{this, "signal", {.defaultValue = 0}};
    tw::Param<bool> fails_{this, "fails", {.defaultValue = false}};
    tw::Timer next_{this, &Queue::serve};
    tw::Statistic delays_{this, "delay", {.unit = "s"}};
    double delay_ = 0;
    int served_ = 0;
};
TICKWORK_REGISTER_CLASS(Queue);

/// Draws a delay each second, and can be saved.
class Desk : public tw::Module {
    void initialize() override { next_.scheduleAfter(1s); }
    void serve() {
        delays_.record(rng().exponential(1.0));
        next_.scheduleAfter(1s);
    }

    tw::Timer next_{this, &Desk::serve};
    tw::Statistic delays_{this, "delay"};
    TICKWORK_STATE()
};
TICKWORK_REGISTER_CLASS(Desk);

/// A level that is 0, but for a peak of 10 in the first tenth of each period.
class Pump : public tw::Module {
public:
    tw::Output<int> out{this, "out"};
    tw::Input<int> in{this, "in", [](int) {}};

private:
    void initialize() override { next_.scheduleAfter(0s); }
    void toggle() {
        flow_.set(10 - flow_.get());
        next_.scheduleAfter(flow_.get() > 0 ? period_() / 10 : period_() * 9 / 10);
    }
    void finish() override { recordScalar(label_(), getIndex()); }

    tw::Param<tw::Duration> period_{this, "period", {.defaultValue = 1s}};
    tw::Param<std::string> label_{this, "label", {.defaultValue = "index"}};
    tw::Timer next_{this, &Pump::toggle};
    tw::Level flow_{this, "flow", {.vector = true, .histogram = true}};
};

class Ring : public tw::Module {
    void build() override {
        const auto pumps = addVector<Pump>("pump", pumps_());
        for (int i = 0; i < pumps_(); ++i) connect(pumps[i].out, pumps[(i + 1) % pumps_()].in);
    }

    tw::Param<int> pumps_{this, "pumps", {.defaultValue = 2}};
    tw::Param<std::string> note_{this, "note", {.defaultValue = ""}};
};
TICKWORK_REGISTER_CLASS(Ring);

/// Records the value of each of its parameters, and of the times that a model can ask for.
class Plan : public tw::Module {
    void initialize() override {
        for (int i = 0; i < waste_(); ++i) noise_();
    }
    void finish() override {
        recordScalar("cost", cost_());
        recordScalar("risk", risk_());
        recordScalar("wait", wait_().toSeconds(), "s");
        recordScalar("measured", getTimeLimit() ? getTimeLimit()->toSeconds() - getWarmupPeriod().toSeconds() : 0, "s");
        if (fails_()) throw std::runtime_error{"the plan broke"};
    }

    tw::Param<int> waste_{this, "waste", {.defaultValue = 0}};
    tw::Param<bool> fails_{this, "fails", {.defaultValue = false}};
    tw::VolatileParam<double> noise_{this, "noise", {.defaultValue = 0}};
    tw::VolatileParam<double> cost_{this, "cost", {.defaultValue = 0}};
    tw::VolatileParam<double> risk_{this, "risk", {.defaultValue = 0}};
    tw::VolatileParam<tw::Duration> wait_{this, "wait", {.defaultValue = 90s}};
};
TICKWORK_REGISTER_CLASS(Plan);

/// Each day at 09:00, three customers come for an hour with one of two clerks, and a fourth takes both scales.
class Office : public tw::Module {
    void initialize() override { spawn(open()); }
    tw::Process open() {
        for (;;) {
            co_await tw::delay(3h);
            for (int i = 0; i < 3; ++i) spawn(visit(clerks_, 1)).setName(customer_());
            spawn(visit(scales_, 2));
            co_await tw::delay(21h);
        }
    }
    tw::Process visit(tw::Resource& resource, int amount) {
        inside_.set(inside_.get() + 1);
        co_await resource.use(1h, {.amount = amount});
        inside_.set(inside_.get() - 1);
    }

    tw::Param<std::string> customer_{this, "customer", {.defaultValue = "customer"}};
    tw::Resource clerks_{this, "clerks", {.capacity = 2}};
    tw::Resource scales_{this, "scales", {.capacity = 2}};
    tw::Level inside_{this, "inside", {.vector = true}};
};
TICKWORK_REGISTER_CLASS(Office);

class Gauge : public tw::Module {
    void finish() override { recordScalar("reading", 1); }
};

/// Its modules have no numbers in their names, and so are not folded.
class Plant : public tw::Module {
    void build() override {
        for (int i = 0; i < gauges_(); ++i)
            add<Gauge>("gauge" + std::string(i / 20, 'X') + std::string(i % 20 + 1, 'I'));
    }
    void finish() override { recordScalar("note", note_()); }

    tw::Param<int> gauges_{this, "gauges"};
    tw::Param<int> note_{this, "note"};
};
TICKWORK_REGISTER_CLASS(Plant);

}  // namespace
