#pragma once

#include <tickwork/wireless.h>

#include "support/kernel_test.h"

#include <functional>
#include <string>

namespace wireless {

struct Frame {
    int id = 0;
    std::int64_t bits = 0;
    std::int64_t bitLength() const { return bits; }
    TICKWORK_FIELDS(id, bits)
};

/// At 1 Mbps, this frame takes 1 ms.
constexpr std::int64_t shortFrame = 1000;

struct Node : tw::Module {
    Node(tw::Medium<Frame>& air, tw::Mobility& where)
        : mobility(where), radio(add<tw::Radio<Frame>>("radio", air, where)) {
        connect(out, radio.in);
        connect(radio.out, in);
    }
    void at(tw::Duration time, std::function<void()> action) {
        scheduleAt(tw::SimTime{time}, actions, std::move(action));
    }
    void sendAt(tw::Duration time, int id, std::int64_t bits = shortFrame) {
        scheduleAt(tw::SimTime{time}, radio.in, {id, bits});
    }

    tw::Mobility& mobility;
    tw::Radio<Frame>& radio;
    tw::Output<Frame> out{this, "out"};
    tw::Input<Frame> in{this, "in", [this](Frame frame) {
                            got.push_back(frame.id);
                            lastArrival = simTime();
                        }};
    tw::Input<std::function<void()>> actions{this, "actions", [](const std::function<void()>& act) { act(); }};
    std::vector<int> got;
    tw::SimTime lastArrival;
};

/// A frame arrives with -70 dBm at 10 m, and with the sensitivity of -100 dBm at 100 m.
inline const std::string usualAir =
    "*.air.pathLossExponent = 3\n*.air.lossAt1m = 40dB\n*.air.noise = -110dBm\n"
    "**.datarate = 1Mbps\n**.sensitivity = -100dBm\n**.minSinr = 6dB\n";

struct Field {
    explicit Field(const std::string& lines = {}, const tw::PathLoss& loss = {})
        : sim(ini(lines + "\n" + usualAir)), air(net.add<tw::Medium<Frame>>("air", loss)) {}
    template <class... Arguments>
    Node& addMoving(Arguments&&... ofMobility) {
        auto& mobility = net.appendToVector<tw::Mobility>("mobility", std::forward<Arguments>(ofMobility)...);
        return net.appendToVector<Node>("node", air, mobility);
    }
    Node& addNode(double x, double y = 0) { return addMoving(tw::Assign{"x", x}, tw::Assign{"y", y}); }

    tw::Simulation sim;
    tw::Module& net = sim.build<tw::Module>();
    tw::Medium<Frame>& air;
};

}  // namespace wireless
