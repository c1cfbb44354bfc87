// Packets over links, routes between all pairs, and the timeouts of a sliding window.
#include <deque>

#include "chain.h"

namespace chain {

TICKWORK_REGISTER_CLASS(Chain);

namespace {

struct Switch : tw::Module {
    tw::Input<Packet> in{this, "in", [](Packet /*packet*/) {}};
    tw::OutputVector<Packet> out{this, "out"};
};

/// A ring with as many random chords. It asks for the next hop between all pairs, and prints their number and sum.
class Routes : public tw::Module {
    void build() override {
        routers_ = addVector<Switch>("router", n());
        for (int i = 0; i < n(); ++i) {
            for (const std::int64_t other : {std::int64_t{(i + 1) % n()}, rng().intuniform(0, n() - 1)}) {
                const tw::Channel channel{.datarate = 1e9, .delay = rng().intuniform(1, 1000) * 1us};
                connect(routers_[i].out.append(), routers_[other].in, channel);
                connect(routers_[other].out.append(), routers_[i].in, channel);
            }
        }
    }
    void initialize() override {
        workloads::Tally tally;
        tw::Topology topology;
        for (const Switch& from : routers_) {
            if (from.getIndex() == 0 || !isShared()) topology = tw::Topology{routers_, {.metric = tw::Metric::Delay}};
            for (const Switch& to : routers_) {
                const int hop = topology.nextHop(from, to);
                tally.events += hop >= 0 ? 1 : 0;
                tally.checksum += static_cast<std::uint64_t>(hop + 1);
            }
        }
        tally.print();
    }

    tw::Param<int> n{this, "n"};
    tw::Param<bool> isShared{this, "isShared", {.defaultValue = true, .doc = "Or each router makes its own Topology"}};
    tw::ModuleVector<Switch> routers_;
};
TICKWORK_REGISTER_CLASS(Routes);

/// Each of n hosts around a hub asks the way to the first of them.
class ToSink : public tw::Module {
    void build() override {
        auto& hub = add<Switch>("hub");
        const auto hosts = addVector<Switch>("host", n());
        for (Switch& host : hosts) {
            connect(host.out.append(), hub.in, 1us);
            connect(hub.out.append(), host.in, 1us);
        }
        const tw::Topology topology{hosts, &hub};
        workloads::Tally tally;
        for (const Switch& host : hosts) tally.events += topology.nextHop(host, hosts[0]) == 0 ? 1 : 0;
        tally.print();
    }

    tw::Param<int> n{this, "n"};
};
TICKWORK_REGISTER_CLASS(ToSink);

/// A link has n planned outages, and the way over it is asked for during each and after it.
class Outages : public tw::Module {
    void build() override {
        ends_ = addVector<Switch>("end", 2);
        tw::Link& link = connect(ends_[0].out.append(), ends_[1].in, tw::Channel{});
        for (int i = 0; i < n(); ++i) link.planOutage(tw::SimTime{(2 * i + 1) * 1s}, tw::SimTime{(2 * i + 2) * 1s});
        topology_ = tw::Topology{ends_};
        clock_.scheduleAfter(1s);
    }
    void ask() {
        tally_.events += topology_.nextHop(ends_[0], ends_[1]) == 0 ? 1 : 0;
        if (simTime() < 2 * n() * 1s) clock_.scheduleAfter(1s);
    }
    void finish() override { tally_.print(); }

    tw::Param<int> n{this, "n"};
    tw::Timer clock_{this, &Outages::ask};
    tw::ModuleVector<Switch> ends_;
    tw::Topology topology_;
    workloads::Tally tally_;
};
TICKWORK_REGISTER_CLASS(Outages);

/// Every microsecond it sets a timeout, and cancels the one that it set n microseconds ago.
class Window : public tw::Module {
    void initialize() override { clock_.schedulePeriodic(1us, 1us); }
    void slide() {
        timeouts_.push_back(scheduleKeyedAfter(n() * 4us, expired_));
        if (std::ssize(timeouts_) <= n()) return;
        tally_.events += cancelEvent(timeouts_.front()) ? 1 : 0;
        timeouts_.pop_front();
    }
    void finish() override { tally_.print(); }

    tw::Param<int> n{this, "n"};
    tw::Timer clock_{this, &Window::slide};
    tw::Input<void> expired_{this, "expired", [this] { ++tally_.checksum; }};
    std::deque<tw::ScheduleKey> timeouts_;
    workloads::Tally tally_;
};
TICKWORK_REGISTER_CLASS(Window);

}  // namespace
}  // namespace chain
