// Machines that break down, and that put a normal order aside for an urgent one. The ini file chooses the policy that
// picks a machine for each order.

#include <tickwork/tickwork.h>

#include <algorithm>
#include <deque>

namespace tw = tickwork;
using namespace std::chrono_literals;

struct Order {
    tw::SimTime placed;
    tw::Duration work;  ///< What is left to do.
    bool isUrgent = false;
};

/// Works on one order at a time. An urgent order or a breakdown interrupts it, and the work done so far is kept.
class Machine : public tw::Module {
public:
    tw::Input<Order> in{this, "in", &Machine::accept};
    tw::Output<Order> out{this, "out"};
    tw::Query<void, tw::Duration> backlog{this, "backlog", &Machine::sumWork};

private:
    void initialize() override { failure_.scheduleAfter(uptime_()); }

    void accept(const Order& order) {
        pause();
        const auto isNormal = [](const Order& waiting) { return !waiting.isUrgent; };
        orders_.insert(order.isUrgent ? std::find_if(orders_.begin(), orders_.end(), isNormal) : orders_.end(), order);
        resume();
    }
    void complete() {
        out.send(orders_.front());
        orders_.pop_front();
        resume();
    }
    void fail() {
        pause();
        broken_.set(1);
        repair_.scheduleAfter(downtime_());
    }
    void recover() {
        broken_.set(0);
        failure_.scheduleAfter(uptime_());
        resume();
    }

    void pause() {
        if (done_.isScheduled()) orders_.front().work = done_.getArrivalTime() - simTime();
        done_.cancel();
    }
    void resume() {
        length_.set(orders_.size());
        if (!orders_.empty() && !repair_.isScheduled()) done_.scheduleAfter(orders_.front().work);
    }
    tw::Duration sumWork() const {
        tw::Duration sum = done_.isScheduled() ? done_.getArrivalTime() - simTime() - orders_.front().work : 0s;
        for (const Order& order : orders_) sum += order.work;
        return sum;
    }

    tw::VolatileParam<tw::Duration> uptime_{this, "uptime", {.doc = "from a repair to the next breakdown"}};
    tw::VolatileParam<tw::Duration> downtime_{this, "downtime", {.doc = "how long a repair takes"}};
    tw::Timer done_{this, &Machine::complete};
    tw::Timer failure_{this, &Machine::fail};
    tw::Timer repair_{this, &Machine::recover};
    tw::Level length_{this, "orders"};
    tw::Level broken_{this, "broken"};
    std::deque<Order> orders_;
};

/// Takes orders and hands each to a machine. A subclass chooses which.
class Dispatcher : public tw::Module {
public:
    tw::OutputVector<Order> out{this, "out"};
    tw::Requestor<void, tw::Duration> backlogs{this, "backlogs"};

private:
    virtual int choose() = 0;

    void initialize() override { next_.scheduleAfter(interval_()); }
    void dispatch() {
        out[choose()].send({simTime(), work_(), rng().bernoulli(urgentShare_())});
        next_.scheduleAfter(interval_());
    }

    tw::VolatileParam<tw::Duration> interval_{this, "interval", {.doc = "between orders"}};
    tw::VolatileParam<tw::Duration> work_{this, "work", {.doc = "machine time for one order"}};
    tw::Param<double> urgentShare_{this, "urgentShare", {.defaultValue = 0.2}};
    tw::Timer next_{this, &Dispatcher::dispatch};
};

class AtRandom : public Dispatcher {
    int choose() override { return static_cast<int>(rng(1).intuniformexcl(0, out.size())); }
};
TICKWORK_REGISTER_CLASS(AtRandom);

class LeastWork : public Dispatcher {
    int choose() override {
        const std::vector<tw::Duration> work = backlogs.ask();
        return static_cast<int>(std::min_element(work.begin(), work.end()) - work.begin());
    }
};
TICKWORK_REGISTER_CLASS(LeastWork);

class Shipping : public tw::Module {
public:
    tw::Input<Order> in{this, "in", &Shipping::ship};

private:
    void ship(const Order& order) { (order.isUrgent ? urgent_ : normal_).record(simTime() - order.placed); }

    tw::Statistic urgent_{this, "urgentLeadTime", {.unit = "min", .percentiles = true}};
    tw::Statistic normal_{this, "normalLeadTime", {.unit = "min", .percentiles = true}};
};

class Factory : public tw::Module {
    void build() override {
        auto& dispatcher = addByTypename<Dispatcher>("dispatcher", "LeastWork");
        const auto machines = addVector<Machine>("machine", machines_());
        auto& shipping = add<Shipping>("shipping");
        for (Machine& machine : machines) {
            connect(dispatcher.out.append(), machine.in);
            connect(dispatcher.backlogs, machine.backlog);
            connect(machine.out, shipping.in);
        }
    }

    tw::Param<int> machines_{this, "machines", {.defaultValue = 3}};
};
TICKWORK_REGISTER_CLASS(Factory);
