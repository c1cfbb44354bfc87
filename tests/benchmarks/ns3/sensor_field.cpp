// The field and the traffic of samples/sensor_field on ns-3's lr-wpan. It prints the readings that were taken and
// heard.
#include <ns3/command-line.h>
#include <ns3/double.h>
#include <ns3/lr-wpan-net-device.h>
#include <ns3/mobility-helper.h>
#include <ns3/node-container.h>
#include <ns3/packet.h>
#include <ns3/propagation-delay-model.h>
#include <ns3/propagation-loss-model.h>
#include <ns3/simulator.h>
#include <ns3/single-model-spectrum-channel.h>

#include <iostream>
#include <vector>

namespace {

/// With the headers of the MAC and the physical layer, that makes the sample's 67 bytes.
constexpr std::uint32_t payloadBytes = 50;

struct Sensor {
    void measure() {
        ns3::McpsDataRequestParams request;
        request.m_srcAddrMode = request.m_dstAddrMode = ns3::SHORT_ADDR;
        request.m_dstPanId = 0;
        request.m_dstAddr = ns3::Mac16Address("ff:ff");
        request.m_txOptions = ns3::TX_OPTION_NONE;
        device->GetMac()->McpsDataRequest(request, ns3::Create<ns3::Packet>(payloadBytes));
        ++taken;
        awaitNext();
    }
    void awaitNext() { ns3::Simulator::Schedule(ns3::Seconds(interval->GetValue()), &Sensor::measure, this); }
    // NOLINTNEXTLINE(performance-unnecessary-value-param): ns-3 sets the signature
    void hear(ns3::McpsDataIndicationParams /*indication*/, ns3::Ptr<ns3::Packet> /*packet*/) { ++heard; }

    ns3::Ptr<ns3::LrWpanNetDevice> device = ns3::CreateObject<ns3::LrWpanNetDevice>();
    ns3::Ptr<ns3::ExponentialRandomVariable> interval = ns3::CreateObject<ns3::ExponentialRandomVariable>();
    std::int64_t taken = 0;
    std::int64_t heard = 0;
};

}  // namespace

int main(int argc, char** argv) {
    std::uint32_t n = 1;
    double side = 1;
    double interval = 1;
    double limit = 0;
    ns3::CommandLine commandLine;
    commandLine.AddValue("n", "the number of sensors", n);
    commandLine.AddValue("side", "of the field, in metres", side);
    commandLine.AddValue("interval", "the mean seconds between a sensor's readings", interval);
    commandLine.AddValue("limit", "in seconds", limit);
    commandLine.Parse(argc, argv);

    const auto loss = ns3::CreateObject<ns3::LogDistancePropagationLossModel>();
    loss->SetPathLossExponent(3);
    loss->SetReference(1, 40);
    const auto air = ns3::CreateObject<ns3::SingleModelSpectrumChannel>();
    air->AddPropagationLossModel(loss);
    air->SetPropagationDelayModel(ns3::CreateObject<ns3::ConstantSpeedPropagationDelayModel>());

    ns3::NodeContainer nodes;
    nodes.Create(n);
    ns3::MobilityHelper mobility;
    mobility.SetMobilityModel("ns3::SteadyStateRandomWaypointMobilityModel", "MinSpeed", ns3::DoubleValue(1),
                              "MaxSpeed", ns3::DoubleValue(10), "MinX", ns3::DoubleValue(0), "MaxX",
                              ns3::DoubleValue(side), "MinY", ns3::DoubleValue(0), "MaxY", ns3::DoubleValue(side));
    mobility.Install(nodes);

    std::vector<Sensor> sensors(n);
    for (std::uint32_t i = 0; i < n; ++i) {
        Sensor& sensor = sensors[i];
        sensor.device->SetAddress(ns3::Mac16Address::Allocate());
        sensor.device->SetChannel(air);
        nodes.Get(i)->AddDevice(sensor.device);
        sensor.device->GetPhy()->SetMobility(nodes.Get(i)->GetObject<ns3::MobilityModel>());
        sensor.device->GetMac()->SetMcpsDataIndicationCallback(ns3::MakeCallback(&Sensor::hear, &sensor));
        sensor.interval->SetAttribute("Mean", ns3::DoubleValue(interval));
        sensor.awaitNext();
    }
    ns3::Simulator::Stop(ns3::Seconds(limit));
    ns3::Simulator::Run();

    std::int64_t taken = 0;
    std::int64_t heard = 0;
    for (const Sensor& sensor : sensors) {
        taken += sensor.taken;
        heard += sensor.heard;
    }
    std::cout << "taken count " << taken << "\nreceived count " << heard << '\n';
    ns3::Simulator::Destroy();
}
