// Machines that break down, and that put a normal order aside for an urgent one. The ini file chooses the policy that
// picks a machine for each order.

#include <tickwork/tickwork.h>

#include <algorithm>

namespace tw = tickwork;

/// Works on one order at a time. An urgent order or a breakdown interrupts it, and the work done so far is kept.
struct Machine : tw::Module {
    void initialize() override { spawn(wearOut()); }
    tw::Process wearOut() {
        for (;;) {
            co_await tw::delay(uptime());
            co_await occupy(downtime(), -1);
        }
    }
    tw::Process occupy(tw::Duration time, int priority) {
        freeAt = std::max(freeAt, simTime()) + time;
        co_await bench.use(time, {.priority = priority});
    }

    tw::SimTime freeAt;  ///< Unless more comes.
    tw::Resource bench{this, "bench", {.preemptive = true}};
    tw::VolatileParam<tw::Duration> uptime{this, "uptime", {.doc = "from a repair to the next breakdown"}};
    tw::VolatileParam<tw::Duration> downtime{this, "downtime", {.doc = "how long a repair takes"}};
};

struct Dispatcher : tw::Module {
    virtual Machine& choose(const tw::ModuleVector<Machine>& all) = 0;
};
struct AtRandom : Dispatcher {
    Machine& choose(const tw::ModuleVector<Machine>& all) override { return all[rng().intuniformexcl(0, all.size())]; }
};
struct LeastWork : Dispatcher {
    Machine& choose(const tw::ModuleVector<Machine>& all) override {
        return *std::min_element(all.begin(), all.end(), [](Machine& a, Machine& b) { return a.freeAt < b.freeAt; });
    }
};

class Factory : public tw::Module {
    void build() override {
        dispatcher_ = &addByTypename<Dispatcher>("dispatcher", "LeastWork");
        machines_ = addVector<Machine>("machine", machineCount_());
    }
    void initialize() override { spawn(takeOrders()); }
    tw::Process takeOrders() {
        for (;;) {
            co_await tw::delay(interval_());
            spawn(order(rng().bernoulli(urgentShare_())));
        }
    }
    tw::Process order(bool isUrgent) {
        const tw::SimTime placed = simTime();
        co_await dispatcher_->choose(machines_).occupy(work_(), isUrgent ? 0 : 1);
        (isUrgent ? urgent_ : normal_).record(simTime() - placed);
    }

    Dispatcher* dispatcher_ = nullptr;
    tw::ModuleVector<Machine> machines_;
    tw::Param<int> machineCount_{this, "machines", {.defaultValue = 3}};
    tw::Param<double> urgentShare_{this, "urgentShare", {.defaultValue = 0.2}};
    tw::VolatileParam<tw::Duration> interval_{this, "interval", {.doc = "between orders"}};
    tw::VolatileParam<tw::Duration> work_{this, "work", {.doc = "machine time for one order"}};
    tw::Statistic urgent_{this, "urgentLeadTime", {.unit = "min", .percentiles = true}};
    tw::Statistic normal_{this, "normalLeadTime", {.unit = "min", .percentiles = true}};
};

TICKWORK_REGISTER_CLASS(AtRandom);
TICKWORK_REGISTER_CLASS(LeastWork);
TICKWORK_REGISTER_CLASS(Factory);
