// The Chain workload on ns-3's point-to-point link, with no protocol stack above the devices.
#include <ns3/command-line.h>
#include <ns3/node-container.h>
#include <ns3/packet.h>
#include <ns3/point-to-point-helper.h>
#include <ns3/simulator.h>
#include <ns3/string.h>

#include <vector>

#include "links/chain_arithmetic.h"

namespace {

constexpr std::uint16_t ipv4 = 0x0800;
constexpr std::int64_t pppHeaderBytes = 2;

struct Relay {
    /// Packets are numbered from 0 as they are made, and a copy keeps the number.
    // NOLINTNEXTLINE(performance-unnecessary-value-param): ns-3 sets the signature
    bool receive(ns3::Ptr<ns3::NetDevice> /*device*/, ns3::Ptr<const ns3::Packet> packet, std::uint16_t /*protocol*/,
                 const ns3::Address& /*sender*/) {
        chain::see(tally, ns3::Simulator::Now().GetTimeStep(), packet->GetUid());
        if (out) out->Send(packet->Copy(), out->GetBroadcast(), ipv4);
        return true;
    }
    void emit() {
        const auto payload = static_cast<std::uint32_t>(traffic.drawBytes() - pppHeaderBytes);
        out->Send(ns3::Create<ns3::Packet>(payload), out->GetBroadcast(), ipv4);
        awaitNext();
    }
    void awaitNext() { ns3::Simulator::Schedule(ns3::NanoSeconds(traffic.drawGap()), &Relay::emit, this); }

    ns3::Ptr<ns3::NetDevice> out;
    chain::Traffic traffic;
    workloads::Tally tally;
};

}  // namespace

int main(int argc, char** argv) {
    std::uint32_t n = 1;
    std::uint64_t seed = 1;
    std::int64_t limit = 0;
    ns3::CommandLine commandLine;
    commandLine.AddValue("n", "the number of links", n);
    commandLine.AddValue("seed", "the seed of the traffic", seed);
    commandLine.AddValue("limit", "the last instant, in nanoseconds", limit);
    commandLine.Parse(argc, argv);

    ns3::Simulator::SetScheduler(ns3::ObjectFactory{"ns3::PriorityQueueScheduler"});
    const ns3::NodeContainer nodes{n + 1};
    ns3::PointToPointHelper links;
    links.SetDeviceAttribute("DataRate", ns3::StringValue{"1Gbps"});
    links.SetChannelAttribute("Delay", ns3::StringValue{"10us"});
    links.SetQueue("ns3::DropTailQueue", "MaxSize", ns3::StringValue{"20p"});
    links.DisableFlowControl();
    std::vector<Relay> relays(n + 1);
    for (std::uint32_t i = 0; i < n; ++i) {
        const ns3::NetDeviceContainer ends = links.Install(nodes.Get(i), nodes.Get(i + 1));
        relays[i].out = ends.Get(0);
        ends.Get(1)->SetReceiveCallback(ns3::MakeCallback(&Relay::receive, &relays[i + 1]));
    }

    ns3::Simulator::Stop(ns3::NanoSeconds(limit + 1));
    relays[0].traffic = chain::Traffic{seed};
    relays[0].awaitNext();
    ns3::Simulator::Run();
    workloads::Tally total;
    for (const Relay& relay : relays) total += relay.tally;
    total.print();
    ns3::Simulator::Destroy();
}
