#pragma once

#include <tickwork/model/module.h>
#include <tickwork/model/port.h>

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <vector>

namespace tickwork {

class Link;

namespace routing {

class RouteFinder;

template <class T>
concept ModuleRange = requires(const T& modules) {
    { *std::begin(modules) } -> std::convertible_to<Module&>;
}
|| requires(const T& pointers) {
    { **std::begin(pointers) } -> std::convertible_to<Module&>;
};

/// A pointer to a module, a module vector, or any range of modules or of pointers to them.
struct ModuleList {
    // NOLINTBEGIN(google-explicit-constructor)
    ModuleList(Module* module) : modules{module} {}
    ModuleList(const ModuleRange auto& range) {
        for (auto&& each : range) {
            if constexpr (std::convertible_to<decltype(each), Module&>) {
                modules.push_back(&static_cast<Module&>(each));
            } else {
                modules.push_back(each ? &*each : nullptr);
            }
        }
    }
    // NOLINTEND(google-explicit-constructor)

    std::vector<Module*> modules;
};

}  // namespace routing

/// A connection from one module of a Topology to another, through any compound modules and channels.
struct Hop {
    Module* from = nullptr;
    Module* to = nullptr;
    Port* output = nullptr;  ///< Of `from`.
    Link* link = nullptr;    ///< The first on the way, or null.
    Duration delay;          ///< Without the time for waiting and sending.
};

enum class Metric : std::uint8_t { Hops, Delay };

/// Which of several shortest paths a Topology takes.
enum class Ties : std::uint8_t {
    FirstOutput,  ///< The one with the fewest hops, and then the one whose first output comes first.
    /// The one that OMNeT++'s cTopology takes for Metric::Hops. It searches breadth first from the destination, and
    /// takes the connections into a module in the order of their source modules, and then of their outputs.
    Omnetpp,
};

struct TopologyOptions {
    Metric metric = Metric::Hops;
    /// Takes the place of the metric. A weight is zero or more; an infinite one leaves the hop out.
    std::function<double(const Hop&)> weight = {};
    /// If given, only the outputs of this name count.
    std::string outputs = {};
    Ties ties = Ties::FirstOutput;
};

/// Finds the shortest paths among some modules, over the connections that exist and are up at the time of asking.
///
/// All partitions of a parallel run may ask one Topology. They cannot learn of each other's changes in time, so there
/// it refuses any change to its hops but the outages that were planned before the run. Copies share their state.
///
/// The changes that it refuses there include setUp(), a change of `up` and, if it has a weight, of `datarate`. A
/// topology of modules in other partitions cannot be made during the run, which under MPI includes initialize().
///
/// The first question from a module runs Dijkstra's algorithm, and further ones take constant time. A module that many
/// others ask the way to, such as a sink, gets one search for them all. Each search keeps 16 bytes for each module.
/// Asking about a module that is not in the topology is an error, and a module has no next hop to itself.
class Topology {
public:
    /// Has no modules, until another is assigned to it.
    Topology() = default;
    /// Takes a module vector, or any range of modules or of pointers to them.
    explicit Topology(const routing::ModuleRange auto& modules, TopologyOptions options = {})
        : Topology({routing::ModuleList{modules}}, std::move(options)) {}
    /// Takes several of those, and single pointers: `Topology{{hosts, switches, &gateway}, options}`.
    Topology(std::initializer_list<routing::ModuleList> lists, TopologyOptions options = {});

    // A module that is not in the topology is an error. There is no hop from a module to itself.

    /// The index in the output vector of `from`; -1 if there is no path. A module's only output counts as 0.
    int nextHop(const Module& from, const Module& to) const;
    /// The indices of all outputs that start a shortest path, in rising order. No choice among them leads in a circle.
    ///
    /// Weights count as equal if they agree to 12 digits.
    std::vector<int> nextHops(const Module& from, const Module& to) const;
    /// As nextHop(), for modules with outputs of several names; null if there is no path.
    Port* nextOutput(const Module& from, const Module& to) const;
    /// In hops, seconds or the weight's unit; infinite if there is no path.
    double getDistance(const Module& from, const Module& to) const;
    /// The way that a message takes if each module follows nextHop(); empty if there is none.
    std::vector<Hop> getPath(const Module& from, const Module& to) const;
    /// All hops, up or down, by module and then by output.
    std::vector<Hop> getHops() const;

    /// Has the weights asked for anew. A change to a connection or link does that by itself.
    void refresh();

private:
    routing::RouteFinder& getFinder() const;

    std::shared_ptr<routing::RouteFinder> finder_;
};

}  // namespace tickwork
