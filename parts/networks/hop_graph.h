#pragma once

#include <tickwork/model/link.h>
#include <tickwork/model/topology.h>

#include "networks/shortest_paths.h"

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

namespace tickwork::routing {

/// The modules of a topology, numbered in the order in which they were given.
class TopologyNodes {
public:
    explicit TopologyNodes(const std::vector<Module*>& modules);

    int size() const { return static_cast<int>(modules_.size()); }
    bool equals(const std::vector<Module*>& modules) const;
    /// Null if it has been deleted.
    Module* get(int node) const { return modules_[node].get(); }
    /// -1 if it is none of them.
    int find(const Module& module) const {
        const auto found = numbers_.find(&module);
        return found != numbers_.end() && get(found->second) == &module ? found->second : -1;
    }
    /// The number of the module or else of its nearest ancestor in the topology, or -1.
    int findAround(const Module& module) const;

private:
    std::vector<Ref<Module>> modules_;
    std::unordered_map<const Module*, int> numbers_;
};

/// The start or the end of an outage of a link on a hop.
struct OutageChange {
    SimTime time;
    int hop;
    int step;  ///< 1 at the start, and -1 at the end.
};

/// The hops among the modules of a topology, as they were when this graph was made. Topologies may share one graph.
class HopGraph {
public:
    /// Only the outputs of that name count, unless it is empty.
    HopGraph(std::shared_ptr<const TopologyNodes> nodes, std::string outputs);

    bool isOf(const TopologyNodes& nodes, const std::string& outputs) const {
        return nodes_.get() == &nodes && outputs_ == outputs;
    }
    const std::vector<Hop>& getHops() const { return hops_; }
    /// The numbers of the two modules of each hop. The hops are sorted by the first.
    const std::vector<std::pair<int, int>>& getEnds() const { return ends_; }
    const PathGraph& getPathGraph() const { return *graph_; }
    /// Throws if an index would not tell this hop's output from the module's others.
    int getOutputIndex(int hop) const;
    /// The earliest comes first.
    const std::vector<OutageChange>& getOutageChanges() const { return outageChanges_; }

    // These keep track of connections that lead nowhere yet, and tell whether the change would alter the hops.
    // Asking twice gives the same answer, and any partition may ask.

    bool isAlteredByConnecting(const Port& from, const Port& to);
    bool isAlteredByRemoving(const Port& port);
    bool isAlteredBy(const Carrier& carrier);

private:
    static constexpr int severalSources = -1;

    /// What is known of a port that the outputs of the module `source` lead to or through.
    struct PortUse {
        int source;
        bool isOnHop;
    };

    bool counts(const Member& member) const;
    /// Calls `found(target, delay)` for each hop by way of this port, and tells whether there was one.
    bool follow(int source, const Port& port, Duration delay, const auto& found);
    /// -1 if the port is no input of the topology's modules.
    int findNodeEnteredBy(const Port& port) const;
    const PortUse* findPortUse(const Port& port);
    bool isOnHop(const Port& port);

    std::shared_ptr<const TopologyNodes> nodes_;
    std::string outputs_;
    std::vector<Hop> hops_;
    std::vector<std::pair<int, int>> ends_;
    std::vector<OutageChange> outageChanges_;
    std::vector<int> indices_;  ///< The index of each hop's output, or -1 where an index would be ambiguous.
    std::optional<PathGraph> graph_;

    std::mutex mutex_;                ///< Guards the members below.
    std::vector<const Port*> trail_;  ///< The way to the port that is being followed.
    /// Most networks never change, so the index is made when it is first needed.
    std::vector<std::pair<const Port*, PortUse>> newPortUses_;
    std::unordered_map<const Port*, PortUse> portUses_;
};

}  // namespace tickwork::routing
