#include <tickwork/config/error.h>
#include <tickwork/extension/wiring_observer.h>
#include <tickwork/model/topology.h>

#include "networks/shortest_paths.h"
#include "networks/survey.h"

#include <algorithm>
#include <limits>
#include <mutex>
#include <optional>

namespace tickwork {
namespace detail {

/// What a Topology really is. Until the network is split it surveys anew after each change. From then on the survey is
/// fixed, and each partition keeps its own paths, so that a question takes no lock.
class RouteFinder final : public WiringObserver {
public:
    RouteFinder(const std::vector<Module*>& modules, TopologyOptions options)
        : nodes_(modules),
          options_(std::move(options)),
          paths_(static_cast<std::size_t>(countPartitions(*nodes_.get(0)))) {
        if (!isSplit()) return;
        for (const Module* module : modules) requireWithinReach(*module, "make a Topology of");
        survey();
    }

    const std::vector<Hop>& getHops() { return survey().getHops(); }
    PathCost findPath(const Module& from, const Module& to) {
        const int source = requireNode(from);
        const int target = requireNode(to);
        const Survey& surveyed = survey();
        const Partition& caller = isSplit() ? findCallingPartition(from) : from.getPartition();
        Paths& paths = paths_[isSplit() ? caller.getIndex() : 0];
        if (caller.getTime() >= paths.validUntil) paths = startPaths(surveyed, caller.getTime());
        std::vector<PathCost>& costs = paths.fromEach[source];
        if (costs.empty()) costs = graph_->searchFrom(source, paths.weights);
        return costs[target];
    }
    /// Throws if an index would not tell this hop's output from the module's others.
    int getOutputIndex(int hop) const;
    double toDistance(double weight) const {
        return !options_.weight && options_.metric == Metric::Delay ? weight / ticksPerSecond : weight;
    }
    /// `describe` completes "cannot ...".
    void noteChangeIf(const auto& alters, const auto& describe) {
        const std::lock_guard lock{changeMutex_};
        if (!survey_ || !alters(*survey_)) return;
        if (isSplit()) {
            throw Error(fmt::format(
                "cannot {} during a parallel run, as a Topology would have to tell all partitions at once; call "
                "Link::planOutage in build(), keep no Topology during it, or use the sequential scheduler",
                describe()));
        }
        survey_.reset();
    }

private:
    /// The paths that have been asked for since a link last went up or down.
    struct alignas(64) Paths {
        SimTime validUntil{-Duration::never()};
        std::vector<double> weights;
        std::vector<std::vector<PathCost>> fromEach;
    };

    void connecting(const Port& from, const Port& to) override {
        noteChangeIf([&](Survey& known) { return known.isAlteredByConnecting(from, to); },
                     [&] { return fmt::format("connect {}", from.getFullPath()); });
    }
    void removing(const Port& port) override {
        noteChangeIf([&](Survey& known) { return known.isAlteredByRemoving(port); },
                     [&] { return fmt::format("remove a port of {}", port.getOwner()->getFullPath()); });
    }
    void changing(const Carrier& carrier) override {
        noteChangeIf([&](Survey& known) { return known.isAlteredBy(carrier); },
                     [&] { return fmt::format("change {}", carrier.getFullPath()); });
    }
    void networkSplitting(int partitions) override {
        survey();
        paths_.assign(static_cast<std::size_t>(partitions), {});
    }

    std::string findObstacle() override {
        if (!survey_ || !options_.weight) return {};
        const auto isCurrent = [this](const Hop& hop, double weight) { return weigh(hop) == weight; };
        if (std::ranges::equal(survey_->getHops(), weights_, isCurrent)) return {};
        return "the weights of a Topology have changed since it asked for them; call its refresh() when they do";
    }
    void networkRestored() override {
        if (options_.weight) surveyAnew();
    }

    bool isSplit() const { return paths_.size() > 1; }
    int requireNode(const Module& module) const {
        const int node = nodes_.find(module);
        if (node >= 0) return node;
        throw Error(fmt::format("there is no route from or to {}, which is not one of the topology's {} modules",
                                module.getFullPath(), nodes_.size()));
    }
    const Survey& survey() {
        if (!survey_) [[unlikely]] {
            surveyAnew();
        }
        return *survey_;
    }
    void surveyAnew();
    double weigh(const Hop& hop) const;
    Paths startPaths(const Survey& surveyed, SimTime now) const;

    TopologyNodes nodes_;
    TopologyOptions options_;
    std::optional<Survey> survey_;
    std::optional<PathGraph> graph_;
    std::vector<double> weights_;
    std::vector<int> indices_;  ///< Of each hop's output, or -1 if that would be ambiguous.
    std::vector<Paths> paths_;  ///< Of each partition.
    std::mutex changeMutex_;
};

namespace {

/// The index of a hop's output means something if all of the module's hops, or all that have an index, share its name.
std::vector<int> listOutputIndices(const std::vector<Hop>& hops) {
    std::vector<int> indices;
    for (auto first = hops.begin(); first != hops.end();) {
        const auto last = std::find_if(first, hops.end(), [&](const Hop& hop) { return hop.from != first->from; });
        const auto isIndexed = [](const Hop& hop) { return hop.output->getIndex() >= 0; };
        const auto indexed = std::find_if(first, last, isIndexed);
        const std::string& name = (indexed != last ? indexed : first)->output->getName();
        const bool isClear = std::all_of(first, last, [&](const Hop& hop) {
            return hop.output->getName() == name || (indexed != last && !isIndexed(hop));
        });
        for (; first != last; ++first) {
            indices.push_back(isClear && first->output->getName() == name ? std::max(first->output->getIndex(), 0)
                                                                          : -1);
        }
    }
    return indices;
}

}  // namespace

void RouteFinder::surveyAnew() {
    Survey fresh{nodes_, options_.outputs};
    weights_.clear();
    for (const Hop& hop : fresh.getHops()) weights_.push_back(weigh(hop));
    indices_ = listOutputIndices(fresh.getHops());
    graph_.emplace(nodes_.size(), fresh.getEnds());
    for (Paths& paths : paths_) paths = {};
    survey_.emplace(std::move(fresh));
}

double RouteFinder::weigh(const Hop& hop) const {
    // Whole picoseconds add up exactly, so that paths of one delay tie.
    if (!options_.weight) return options_.metric == Metric::Delay ? static_cast<double>(hop.delay.ticks()) : 1;
    const double weight = options_.weight(hop);
    if (weight >= 0) return weight;
    throw Error(fmt::format("the hop from {} to {} has the weight {}; a weight is zero or more",
                            hop.output->getFullPath(), hop.to->getFullPath(), weight));
}

RouteFinder::Paths RouteFinder::startPaths(const Survey& surveyed, SimTime now) const {
    Paths paths{SimTime::never(), weights_,
                std::vector<std::vector<PathCost>>(static_cast<std::size_t>(nodes_.size()))};
    for (const auto& [outage, hop] : surveyed.getOutages()) {
        if (outage.covers(now)) paths.weights[hop] = std::numeric_limits<double>::infinity();
        if (outage.end > now)
            paths.validUntil = std::min(paths.validUntil, outage.covers(now) ? outage.end : outage.start);
    }
    return paths;
}

int RouteFinder::getOutputIndex(int hop) const {
    if (indices_[hop] >= 0) return indices_[hop];
    throw Error(
        fmt::format("the next hop is {}, but an index cannot tell that from the module's other outputs; use "
                    "nextOutput(), or name the ones that count, as in Topology{{modules, {{.outputs = \"out\"}}}}",
                    survey_->getHops()[hop].output->getFullPath()));
}

}  // namespace detail

void Topology::open(const std::vector<Module*>& modules, TopologyOptions options) {
    if (modules.empty()) return;
    finder_ = std::make_shared<detail::RouteFinder>(modules, std::move(options));
    WiringObserver::add(*modules.front(), finder_);
}

detail::RouteFinder& Topology::getFinder() const {
    if (!finder_) throw Error("there is no route in a Topology that has no modules");
    return *finder_;
}

int Topology::nextHop(const Module& from, const Module& to) const {
    const int hop = getFinder().findPath(from, to).firstEdge;
    return hop >= 0 ? finder_->getOutputIndex(hop) : -1;
}

Port* Topology::nextOutput(const Module& from, const Module& to) const {
    const int hop = getFinder().findPath(from, to).firstEdge;
    return hop >= 0 ? finder_->getHops()[hop].output : nullptr;
}

double Topology::getDistance(const Module& from, const Module& to) const {
    return getFinder().toDistance(getFinder().findPath(from, to).weight);
}

std::vector<Hop> Topology::getPath(const Module& from, const Module& to) const {
    std::vector<Hop> path;
    for (int hop = getFinder().findPath(from, to).firstEdge; hop >= 0;) {
        if (path.size() == finder_->getHops().size()) {
            throw Error(fmt::format("the next hops from {} to {} form a loop, as some weights vanish beside the others",
                                    from.getFullPath(), to.getFullPath()));
        }
        hop = finder_->findPath(*path.emplace_back(finder_->getHops()[hop]).to, to).firstEdge;
    }
    return path;
}

std::vector<Hop> Topology::getHops() const { return finder_ ? finder_->getHops() : std::vector<Hop>{}; }

void Topology::refresh() {
    if (finder_)
        finder_->noteChangeIf([](const auto& /*survey*/) { return true; }, [] { return "refresh the weights"; });
}

}  // namespace tickwork
