#include <tickwork/config/error.h>
#include <tickwork/config/input_cache.h>
#include <tickwork/extension/wiring_observer.h>
#include <tickwork/model/param.h>
#include <tickwork/model/topology.h>

#include "networks/hop_graph.h"
#include "networks/shortest_paths.h"

#include <algorithm>
#include <limits>
#include <tuple>

namespace tickwork {
namespace routing {

/// The hops that the latest Topology of a simulation has found. The next one may reuse them, as each router may make a
/// Topology of the same modules. They are shared only until the network is split into partitions.
struct LatestGraph {
    static const LatestGraph& of(const Module& module) {
        return *getInputCache(module).get<LatestGraph>({}, [] { return LatestGraph{}; });
    }

    mutable std::shared_ptr<const TopologyNodes> nodes;
    mutable std::shared_ptr<HopGraph> graph;
    mutable std::uint64_t changes = 0;
};

/// The state that the copies of a Topology share. Until the network is split into partitions, it finds the hops anew
/// after each change. From then on the hops are fixed, and each partition keeps its own paths, so that a question takes
/// no lock.
class RouteFinder final : public WiringObserver {
public:
    RouteFinder(const std::vector<Module*>& modules, TopologyOptions options)
        : nodes_(numberNodes(modules)),
          network_(findRoot(*modules.front())),
          options_(std::move(options)),
          paths_(static_cast<std::size_t>(countPartitions(*modules.front()))) {
        if (options_.ties == Ties::Omnetpp && (options_.weight || options_.metric != Metric::Hops)) {
            throw Error("Ties::Omnetpp counts hops, and so takes no other metric and no weight");
        }
        if (!isSplit()) return;
        for (const Module* module : modules) requireOwnPartition(*module, "make a Topology of");
        getGraph();
    }

    const HopGraph& getGraph() {
        if (!graph_) [[unlikely]] {
            findHopsAnew();
        }
        return *graph_;
    }
    PathCost findPath(const Module& from, const Module& to) {
        const int source = requireNode(from);
        const int target = requireNode(to);
        return getPaths(from).find(source, target);
    }
    /// The hops that start a shortest path from `from`, and that lead nearer to `to`.
    std::vector<int> listFirstHops(const Module& from, const Module& to);
    double toDistance(double weight) const {
        return !options_.weight && options_.metric == Metric::Delay ? weight / ticksPerSecond : weight;
    }
    /// `describe` completes "cannot ...".
    void noteChangeIf(const auto& alters, const auto& describe) {
        if (!graph_ || !alters(*graph_)) return;
        if (isSplit()) {
            throw Error(fmt::format(
                "cannot {} during a parallel run, as a Topology would have to tell all partitions at once; call "
                "Link::planOutage in build(), keep no Topology during it, or use the sequential scheduler",
                describe()));
        }
        graph_.reset();
    }

private:
    /// One partition's view of the routes: which hops are down at its time, and the paths that it has asked for.
    struct alignas(64) Paths {
        std::optional<PathCache> cache;
        std::size_t nextOutageChange = 0;
        std::vector<int> outagesOfHop;  ///< How many outages cover each hop now.
    };

    void connecting(const Port& from, const Port& to) override {
        noteChangeIf([&](HopGraph& known) { return known.isAlteredByConnecting(from, to); },
                     [&] { return fmt::format("connect {}", from.getFullPath()); });
    }
    void removing(const Port& port) override {
        noteChangeIf([&](HopGraph& known) { return known.isAlteredByRemoving(port); },
                     [&] { return fmt::format("remove a port of {}", port.getOwner()->getFullPath()); });
    }
    void changing(const Carrier& carrier, CarrierChange change) override {
        if (change == CarrierChange::Setting && !options_.weight) return;
        noteChangeIf([&](HopGraph& known) { return known.isAlteredBy(carrier); },
                     [&] { return fmt::format("change {}", carrier.getFullPath()); });
    }
    void networkSplitting(int partitions) override {
        getGraph();
        paths_.assign(static_cast<std::size_t>(partitions), {});
    }

    std::string findObstacle() override {
        if (!graph_ || !options_.weight) return {};
        const auto isCurrent = [this](const Hop& hop, double weight) { return weigh(hop) == weight; };
        if (std::ranges::equal(graph_->getHops(), weights_, isCurrent)) return {};
        return "the weights of a Topology have changed since it asked for them; call its refresh() when they do";
    }
    void networkRestored() override {
        if (options_.weight) findHopsAnew();
    }

    bool isSplit() const { return paths_.size() > 1; }
    int requireNode(const Module& module) const {
        const int node = nodes_->find(module);
        if (node >= 0) return node;
        throw Error(fmt::format("there is no route from or to {}, which is not one of the topology's {} modules",
                                module.getFullPath(), nodes_->size()));
    }
    PathCache& getPaths(const Module& asker);
    static Module& findRoot(Module& module) { return module.getOwner() ? findRoot(*module.getOwner()) : module; }
    static std::shared_ptr<const TopologyNodes> numberNodes(const std::vector<Module*>& modules);
    std::shared_ptr<HopGraph> findGraph() const;
    void findHopsAnew();
    double weigh(const Hop& hop) const;

    std::shared_ptr<const TopologyNodes> nodes_;
    Ref<Module> network_;
    TopologyOptions options_;
    std::shared_ptr<HopGraph> graph_;
    std::vector<double> weights_;
    std::vector<Paths> paths_;  ///< Of each partition.
};

std::shared_ptr<const TopologyNodes> RouteFinder::numberNodes(const std::vector<Module*>& modules) {
    const Module* first = modules.front();
    if (first == nullptr || countPartitions(*first) > 1) return std::make_shared<TopologyNodes>(modules);
    std::shared_ptr<const TopologyNodes>& latest = LatestGraph::of(*first).nodes;
    if (!latest || !latest->equals(modules)) latest = std::make_shared<TopologyNodes>(modules);
    return latest;
}

std::shared_ptr<HopGraph> RouteFinder::findGraph() const {
    if (!network_ || countPartitions(*network_) > 1) return std::make_shared<HopGraph>(nodes_, options_.outputs);
    const LatestGraph& latest = LatestGraph::of(*network_);
    if (!latest.graph || latest.changes != countChanges(*network_) || !latest.graph->isOf(*nodes_, options_.outputs)) {
        latest.graph = std::make_shared<HopGraph>(nodes_, options_.outputs);
        latest.changes = countChanges(*network_);
    }
    return latest.graph;
}

void RouteFinder::findHopsAnew() {
    std::shared_ptr<HopGraph> fresh = findGraph();
    weights_.clear();
    for (const Hop& hop : fresh->getHops()) weights_.push_back(weigh(hop));
    for (Paths& paths : paths_) paths = {};
    graph_ = std::move(fresh);
}

std::vector<int> RouteFinder::listFirstHops(const Module& from, const Module& to) {
    // A user's weights such as 0.1 + 0.2 and 0.3 differ in their last digits. Whole picoseconds do not.
    const double slack = options_.weight ? 1 + 1e-12 : 1;
    const PathCost best = findPath(from, to);
    std::vector<int> hops;
    if (best.firstEdge < 0) return hops;

    PathCache& paths = getPaths(from);
    const int target = requireNode(to);
    const std::vector<std::pair<int, int>>& ends = graph_->getEnds();
    const int source = requireNode(from);
    const auto first = std::ranges::lower_bound(ends, source, {}, &std::pair<int, int>::first);
    for (auto hop = static_cast<int>(first - ends.begin()); hop < std::ssize(ends) && ends[hop].first == source;
         ++hop) {
        const PathCost rest = paths.find(ends[hop].second, target);
        const bool isNearer = std::tie(rest.weight, rest.hops) < std::tie(best.weight, best.hops);
        if (hop == best.firstEdge || (isNearer && paths.getWeight(hop) + rest.weight <= best.weight * slack))
            hops.push_back(hop);
    }
    return hops;
}

double RouteFinder::weigh(const Hop& hop) const {
    // Whole picoseconds add up exactly, so that paths of one delay tie.
    if (!options_.weight) return options_.metric == Metric::Delay ? static_cast<double>(hop.delay.ticks()) : 1;
    const double weight = options_.weight(hop);
    if (weight >= 0) return weight;
    throw Error(fmt::format("the hop from {} to {} has the weight {}; a weight is zero or more",
                            hop.output->getFullPath(), hop.to->getFullPath(), weight));
}

PathCache& RouteFinder::getPaths(const Module& asker) {
    const HopGraph& graph = getGraph();
    const Partition& caller = isSplit() ? findCallingPartition(asker) : asker.getPartition();
    Paths& paths = paths_[isSplit() ? caller.getIndex() : 0];
    const std::vector<OutageChange>& changes = graph.getOutageChanges();
    if (!paths.cache) {
        paths.cache.emplace(graph.getPathGraph(), nodes_->size(), weights_, options_.ties);
        if (!changes.empty()) paths.outagesOfHop.resize(weights_.size());
    }
    for (std::size_t& next = paths.nextOutageChange; next < changes.size() && changes[next].time <= caller.getTime();
         ++next) {
        const auto [time, hop, step] = changes[next];
        const bool isDown = (paths.outagesOfHop[hop] += step) > 0;
        paths.cache->setWeight(hop, isDown ? std::numeric_limits<double>::infinity() : weights_[hop]);
    }
    return *paths.cache;
}

}  // namespace routing

Topology::Topology(std::initializer_list<routing::ModuleList> lists, TopologyOptions options) {
    std::vector<Module*> modules;
    for (const routing::ModuleList& list : lists)
        modules.insert(modules.end(), list.modules.begin(), list.modules.end());
    if (modules.empty()) return;
    finder_ = std::make_shared<routing::RouteFinder>(modules, std::move(options));
    WiringObserver::add(*modules.front(), finder_);
}

routing::RouteFinder& Topology::getFinder() const {
    if (!finder_) throw Error("there is no route in a Topology that has no modules");
    return *finder_;
}

int Topology::nextHop(const Module& from, const Module& to) const {
    const int hop = getFinder().findPath(from, to).firstEdge;
    return hop >= 0 ? finder_->getGraph().getOutputIndex(hop) : -1;
}

std::vector<int> Topology::nextHops(const Module& from, const Module& to) const {
    std::vector<int> indices = getFinder().listFirstHops(from, to);
    for (int& each : indices) each = finder_->getGraph().getOutputIndex(each);
    indices.erase(std::unique(indices.begin(), indices.end()), indices.end());
    return indices;
}

Port* Topology::nextOutput(const Module& from, const Module& to) const {
    const int hop = getFinder().findPath(from, to).firstEdge;
    return hop >= 0 ? finder_->getGraph().getHops()[hop].output : nullptr;
}

double Topology::getDistance(const Module& from, const Module& to) const {
    return getFinder().toDistance(getFinder().findPath(from, to).weight);
}

std::vector<Hop> Topology::getPath(const Module& from, const Module& to) const {
    std::vector<Hop> path;
    for (int hop = getFinder().findPath(from, to).firstEdge; hop >= 0;) {
        hop = finder_->findPath(*path.emplace_back(finder_->getGraph().getHops()[hop]).to, to).firstEdge;
    }
    return path;
}

std::vector<Hop> Topology::getHops() const { return finder_ ? finder_->getGraph().getHops() : std::vector<Hop>{}; }

void Topology::refresh() {
    if (finder_)
        finder_->noteChangeIf([](const auto& /*graph*/) { return true; }, [] { return "refresh the weights"; });
}

}  // namespace tickwork
