#pragma once

#include "support/kernel_test.h"

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace networks {

struct Packet {
    int id = 0;
    std::int64_t bytes = 0;
    std::int64_t bitLength() const { return 8 * bytes; }
    TICKWORK_FIELDS(id, bytes)
};

/// Notes what arrives as "id@time", and does what a test hands it in events of its own.
struct Host : tw::Module {
    void receive(Packet packet) {
        got.push_back(fmt::format("{}@{}", packet.id, simTime().sinceEpoch()));
        lastArrival = simTime();
    }
    void at(tw::Duration time, std::function<void()> action) {
        scheduleAt(tw::SimTime{time}, actions, std::move(action));
    }
    /// The packets get the next numbers, from 1.
    void sendAt(tw::Duration time, std::int64_t bytes, int count = 1) {
        at(time, [=, this] {
            for (int i = 0; i < count; ++i) out.send({++lastId, bytes});
        });
    }

    tw::Input<Packet> in{this, "in", &Host::receive};
    tw::Output<Packet> out{this, "out"};
    tw::OutputVector<Packet> outs{this, "outs"};
    tw::Input<std::function<void()>> actions{this, "actions", [](const std::function<void()>& act) { act(); }};
    Trace got;
    tw::SimTime lastArrival;
    int lastId = 0;
};

struct Box : tw::Module {
    tw::Input<Packet> in{this, "in"};
    tw::Output<Packet> out{this, "out"};
};

struct Net : tw::Module {
    bool isParallelSafe() const override { return true; }
};

/// Two hosts, yet to be connected.
struct TwoHosts {
    explicit TwoHosts(const std::string& iniLines = {}) : sim(ini(iniLines)) {}
    tw::Link& connect(const tw::Channel& channel) { return tw::Module::connect(a.out, b.in, channel); }
    /// Ends the run, and gives a scalar of the link from a.out.
    double finishAndRead(const std::string& name) {
        sim.finish();
        return sim.getResults().getScalar(a.getFullPath() + ".out.link", name);
    }

    tw::Simulation sim;
    Net& net = sim.build<Net>();
    Host& a = net.add<Host>("a");
    Host& b = net.add<Host>("b");
};

inline constexpr const char* aAndBApart =
    "scheduler-class = ParallelScheduler\nparsim-num-partitions = 2\n*.a.partition-id = 0\n*.b.partition-id = 1\n";

}  // namespace networks
