// ns3_live COUNT MICROSECONDS-APART: how late ns-3's real-time simulator runs a periodic event.
#include <ns3/global-value.h>
#include <ns3/realtime-simulator-impl.h>
#include <ns3/simulator.h>
#include <ns3/string.h>

#include <string>

#include "live/samples.h"

namespace {

using ns3::Simulator;

void tick(ns3::RealtimeSimulatorImpl* simulator, live::Samples* samples, const ns3::Time& gap) {
    samples->add(std::chrono::nanoseconds{(simulator->RealtimeNow() - Simulator::Now()).GetNanoSeconds()});
    if (samples->isFull()) return Simulator::Stop();
    Simulator::Schedule(gap, tick, simulator, samples, gap);
}

}  // namespace

int main(int argc, char** argv) {
    if (argc != 3) return 1;
    ns3::GlobalValue::Bind("SimulatorImplementationType", ns3::StringValue("ns3::RealtimeSimulatorImpl"));
    const auto simulator = ns3::DynamicCast<ns3::RealtimeSimulatorImpl>(Simulator::GetImplementation());
    const ns3::Time gap = ns3::MicroSeconds(std::stoul(argv[2]));
    live::Samples samples{std::stoul(argv[1])};
    Simulator::Schedule(gap, tick, ns3::PeekPointer(simulator), &samples, gap);
    Simulator::Run();
    samples.print();
    Simulator::Destroy();
}
