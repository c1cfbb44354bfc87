// The six workloads on ns-3, with its fastest event set for them. Nodes are plain objects, which costs ns-3 least.
#include <ns3/command-line.h>
#include <ns3/nstime.h>
#include <ns3/object-factory.h>
#include <ns3/simulator.h>

#include <chrono>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "workloads/arithmetic.h"

namespace {

using ns3::NanoSeconds;
using ns3::Simulator;
using workloads::Stream;
using workloads::Tag;
using workloads::Tally;

struct Settings {
    std::uint64_t n = 1;
    std::uint64_t seed = 1;
    std::int64_t limit = 0;
};

struct Node {
    Stream stream;
    Tally tally;

    void see(Tag tag) { tally.see(Simulator::Now().GetTimeStep(), tag); }  // a step is a nanosecond by default
    ns3::Time exponential(double mean) { return NanoSeconds(stream.exponential(mean)); }
};

/// Runs `count` nodes. Each is started with the vector of all and its own number.
template <class T>
Tally simulate(const Settings& settings, std::uint64_t count) {
    // Scheduled first, the stop comes before every other event after the limit.
    Simulator::Stop(NanoSeconds(settings.limit + 1));
    std::vector<T> nodes(count);
    for (std::uint64_t i = 0; i < count; ++i) {
        nodes[i].stream = Stream{settings.seed, i};
        nodes[i].start(settings, nodes, i);
    }
    const auto start = std::chrono::steady_clock::now();
    Simulator::Run();
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    Tally total;
    for (const T& node : nodes) total += node.tally;
    std::printf("%.0f events/s\n", static_cast<double>(total.events) / elapsed.count());
    Simulator::Destroy();
    return total;
}

template <bool isSpread>
struct Holder : Node {
    void start(const Settings& settings, std::vector<Holder>& /*nodes*/, std::uint64_t /*number*/) {
        for (Tag tag = 0; tag < settings.n; ++tag) hold(tag);
    }
    void receive(Tag tag) {
        see(tag);
        hold(tag);
    }
    void hold(Tag tag) {
        Simulator::Schedule(isSpread ? NanoSeconds(stream.spread()) : exponential(1e6), &Holder::receive, this, tag);
    }
};

struct PholdNode : Node {
    std::vector<PholdNode>* peers = nullptr;

    void start(const Settings& /*settings*/, std::vector<PholdNode>& nodes, std::uint64_t number) {
        peers = &nodes;
        for (Tag tag = 4 * number; tag < 4 * number + 4; ++tag) {
            Simulator::Schedule(exponential(1e6), &PholdNode::receive, this, tag);
        }
    }
    void receive(Tag tag) {
        see(tag);
        PholdNode& target = (*peers)[stream.next() % peers->size()];
        Simulator::Schedule(NanoSeconds(100'000 + stream.exponential(1e6)), &PholdNode::receive, &target, tag);
    }
};

/// The source if it is first, the sink if it is last, and otherwise a station.
struct TandemNode : Node {
    TandemNode* next = nullptr;
    std::deque<Tag> jobs;

    void start(const Settings& /*settings*/, std::vector<TandemNode>& nodes, std::uint64_t number) {
        if (number + 1 < nodes.size()) next = &nodes[number + 1];
        if (number == 0) Simulator::Schedule(exponential(1e6), &TandemNode::emit, this, Tag{0});
    }
    void emit(Tag serial) {
        see(serial);
        Simulator::ScheduleNow(&TandemNode::arrive, next, serial);
        Simulator::Schedule(exponential(1e6), &TandemNode::emit, this, serial + 1);
    }
    void arrive(Tag job) {
        see(job);
        if (next == nullptr) return;
        jobs.push_back(job);
        if (jobs.size() == 1) Simulator::Schedule(exponential(8e5), &TandemNode::depart, this);
    }
    void depart() {
        see(jobs.front());
        Simulator::ScheduleNow(&TandemNode::arrive, next, jobs.front());
        jobs.pop_front();
        if (!jobs.empty()) Simulator::Schedule(exponential(8e5), &TandemNode::depart, this);
    }
};

struct Connection : Node {
    ns3::EventId timeout;

    void start(const Settings& /*settings*/, std::vector<Connection>& /*nodes*/, std::uint64_t /*number*/) {
        Simulator::Schedule(exponential(1e6), &Connection::act, this);
    }
    void act() {
        see(0);
        timeout.Cancel();  // Remove() would search the whole queue
        timeout = Simulator::Schedule(ns3::MilliSeconds(5), &Connection::expire, this);
        Simulator::Schedule(exponential(1e6), &Connection::act, this);
    }
    void expire() { see(1); }
};

struct Cell : Node {
    Cell* next = nullptr;
    Tag value = 0;

    void start(const Settings& settings, std::vector<Cell>& nodes, std::uint64_t number) {
        next = &nodes[(number + 1) % nodes.size()];
        value = settings.seed + number;
        Simulator::Schedule(NanoSeconds(1000), &Cell::tick, this);
    }
    void tick() {
        see(0);
        Simulator::ScheduleNow(&Cell::receive, next, value);
        Simulator::Schedule(NanoSeconds(1000), &Cell::tick, this);
    }
    void receive(Tag received) {
        value = received + 1;
        see(value);
    }
};

const std::map<std::string, Tally (*)(const Settings&)> networks{
    {"Hold", [](const Settings& settings) { return simulate<Holder<false>>(settings, 1); }},
    {"Spread", [](const Settings& settings) { return simulate<Holder<true>>(settings, 1); }},
    {"Phold", [](const Settings& settings) { return simulate<PholdNode>(settings, settings.n); }},
    {"Tandem", [](const Settings& settings) { return simulate<TandemNode>(settings, settings.n + 2); }},
    {"Timeouts", [](const Settings& settings) { return simulate<Connection>(settings, settings.n); }},
    {"Clocked", [](const Settings& settings) { return simulate<Cell>(settings, settings.n); }},
};

}  // namespace

int main(int argc, char** argv) {
    std::string network = "Hold";
    Settings settings;
    ns3::CommandLine commandLine;
    commandLine.AddValue("network", "Hold, Spread, Phold, Tandem, Timeouts or Clocked", network);
    commandLine.AddValue("n", "the size of the workload", settings.n);
    commandLine.AddValue("seed", "the seed of the nodes' streams", settings.seed);
    commandLine.AddValue("limit", "the last instant, in nanoseconds", settings.limit);
    commandLine.Parse(argc, argv);
    if (!networks.contains(network)) {
        std::fprintf(stderr, "unknown network '%s'; see --help\n", network.c_str());
        return 1;
    }

    Simulator::SetScheduler(ns3::ObjectFactory{"ns3::PriorityQueueScheduler"});
    // Until its first Run(), ns-3 tracks every Time in a set in case the resolution changes. This ends that, and spares
    // it the cost for the initial events.
    Simulator::Run();
    networks.at(network)(settings).print();
}
