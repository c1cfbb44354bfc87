#include "hosts.h"

namespace networks {
namespace {

/// Sends each packet back the way that it came, with the next number, up to 3.
struct Bouncer : tw::Module {
    void bounce(int index, Packet packet) {
        got.push_back(fmt::format("{} on {}@{}", packet.id, index, simTime().sinceEpoch()));
        if (packet.id < 3) port[index].send({packet.id + 1, packet.bytes});
    }
    tw::DuplexVector<Packet> port{this, "port", &Bouncer::bounce};
    Trace got;
};

TEST(Duplex, ConnectsBothWaysWithOrWithoutAChannel) {
    TwoHosts two;
    const auto r = two.net.addVector<Bouncer>("r", 3);
    tw::Module::connect(r[0].port.append(), r[1].port.append(), 5ms);
    const auto [there, back] =
        tw::Module::connect(r[0].port.append(), r[2].port.append(), tw::Channel{.datarate = 1e6, .delay = 1ms});
    const Packet first{1, 125};
    two.a.at(0s, [&] {
        r[0].port[0].send(first);
        r[0].port[1].send(first);
    });
    two.sim.run();
    EXPECT_THAT(r[0].got, ElementsAre("2 on 1@4ms", "2 on 0@10ms"));
    EXPECT_THAT(r[2].got, ElementsAre("1 on 0@2ms", "3 on 0@6ms"));
    EXPECT_EQ(there->getCounts().sent, 2);
    EXPECT_THAT(back->getFullPath(), mentions("r[2].port[0].link"));
    EXPECT_EQ(tw::Topology{r}.nextHop(r[0], r[2]), 1);
    EXPECT_THAT(errorOf([&] { r[1].port[1]; }), mentions("port"));
}

}  // namespace
}  // namespace networks
