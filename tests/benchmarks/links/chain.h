#pragma once

#include <tickwork/tickwork.h>

#include <chrono>
#include <cstdint>

#include "chain_arithmetic.h"

namespace chain {

namespace tw = tickwork;
using namespace std::chrono_literals;
using std::chrono::nanoseconds;

struct Packet {
    std::uint64_t serial = 0;
    std::int64_t bytes = 0;
    std::int64_t bitLength() const { return 8 * bytes; }
    TICKWORK_FIELDS(serial, bytes)
};

class Relay : public tw::Module {
public:
    void relay(Packet packet) {
        see(tally, simTime().sinceEpoch().to<nanoseconds>().count(), packet.serial);
        out.send(packet);
    }
    void start(std::uint64_t seed) {
        traffic_ = Traffic{seed};
        next_.scheduleAfter(nanoseconds{traffic_.drawGap()});
    }

    tw::Input<Packet> in{this, "in", &Relay::relay};
    tw::Output<Packet> out{this, "out", {.optional = true}};
    workloads::Tally tally;

private:
    void emit() {
        out.send({serial_++, traffic_.drawBytes()});
        next_.scheduleAfter(nanoseconds{traffic_.drawGap()});
    }

    tw::Timer next_{this, &Relay::emit};
    Traffic traffic_;
    std::uint64_t serial_ = 0;
};

/// n + 1 relays in a row, the first of which sends at 96% of its link's rate.
class Chain : public tw::Module {
public:
    bool isParallelSafe() const override { return true; }
    workloads::Tally getTotal() const {
        workloads::Tally total;
        for (const Relay& relay : relays_) total += relay.tally;
        return total;
    }

private:
    void build() override {
        relays_ = addVector<Relay>("relay", n() + 1);
        for (int i = 0; i < n(); ++i) {
            connect(relays_[i].out, relays_[i + 1].in, tw::Channel{.datarate = 1e9, .delay = 10us, .queue = 20});
        }
    }
    void initialize() override { relays_[0].start(seed()); }
    void finish() override { getTotal().print(); }

    tw::Param<int> n{this, "n"};
    tw::Param<std::uint64_t> seed{this, "seed", {.defaultValue = 1}};
    tw::ModuleVector<Relay> relays_;
};

}  // namespace chain
