#include <tickwork/config/error.h>
#include <tickwork/config/input_cache.h>
#include <tickwork/extension/wiring_observer.h>
#include <tickwork/model/param.h>
#include <tickwork/model/topology.h>

#include "networks/shortest_paths.h"
#include "networks/survey.h"

#include <algorithm>
#include <limits>
#include <tuple>

namespace tickwork {
namespace detail {

/// What the latest Topology of a simulation has looked at, for the next: each router may make one of the same modules.
/// It is used only until the network is split.
struct LatestSurvey {
    static const LatestSurvey& of(const Module& module) {
        return *getInputCache(module).get<LatestSurvey>({}, [] { return LatestSurvey{}; });
    }

    mutable std::shared_ptr<const TopologyNodes> nodes;
    mutable std::shared_ptr<Survey> survey;
    mutable std::uint64_t news = 0;
};

/// What a Topology really is. Until the network is split it surveys anew after each change. From then on the survey is
/// fixed, and each partition keeps its own paths, so that a question takes no lock.
class RouteFinder final : public WiringObserver {
public:
    RouteFinder(const std::vector<Module*>& modules, TopologyOptions options)
        : nodes_(numberNodes(modules)),
          network_(findRoot(*modules.front())),
          options_(std::move(options)),
          paths_(static_cast<std::size_t>(countPartitions(*modules.front()))) {
        if (!isSplit()) return;
        for (const Module* module : modules) requireOwnPartition(*module, "make a Topology of");
        survey();
    }

    const Survey& survey() {
        if (!survey_) [[unlikely]] {
            surveyAnew();
        }
        return *survey_;
    }
    PathCost findPath(const Module& from, const Module& to) {
        const int source = requireNode(from);
        const int target = requireNode(to);
        return search(getPaths(from), source)[target];
    }
    /// The hops that start a shortest path, and lead nearer.
    std::vector<int> listFirstHops(const Module& from, const Module& to);
    double toDistance(double weight) const {
        return !options_.weight && options_.metric == Metric::Delay ? weight / ticksPerSecond : weight;
    }
    /// `describe` completes "cannot ...".
    void noteChangeIf(const auto& alters, const auto& describe) {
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
    void changing(const Carrier& carrier, CarrierChange change) override {
        if (change == CarrierChange::Setting && !options_.weight) return;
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
        const int node = nodes_->find(module);
        if (node >= 0) return node;
        throw Error(fmt::format("there is no route from or to {}, which is not one of the topology's {} modules",
                                module.getFullPath(), nodes_->size()));
    }
    Paths& getPaths(const Module& asker) {
        const Survey& surveyed = survey();
        const Partition& caller = isSplit() ? findCallingPartition(asker) : asker.getPartition();
        Paths& paths = paths_[isSplit() ? caller.getIndex() : 0];
        if (caller.getTime() >= paths.validUntil) paths = startPaths(surveyed, caller.getTime());
        return paths;
    }
    const std::vector<PathCost>& search(Paths& paths, int source) const {
        std::vector<PathCost>& costs = paths.fromEach[source];
        if (costs.empty()) costs = survey_->getGraph().searchFrom(source, paths.weights);
        return costs;
    }
    static Module& findRoot(Module& module) { return module.getOwner() ? findRoot(*module.getOwner()) : module; }
    static std::shared_ptr<const TopologyNodes> numberNodes(const std::vector<Module*>& modules);
    std::shared_ptr<Survey> findSurvey() const;
    void surveyAnew();
    double weigh(const Hop& hop) const;
    Paths startPaths(const Survey& surveyed, SimTime now) const;

    std::shared_ptr<const TopologyNodes> nodes_;
    Ref<Module> network_;
    TopologyOptions options_;
    std::shared_ptr<Survey> survey_;
    std::vector<double> weights_;
    std::vector<Paths> paths_;  ///< Of each partition.
};

std::shared_ptr<const TopologyNodes> RouteFinder::numberNodes(const std::vector<Module*>& modules) {
    const Module* first = modules.front();
    if (first == nullptr || countPartitions(*first) > 1) return std::make_shared<TopologyNodes>(modules);
    std::shared_ptr<const TopologyNodes>& latest = LatestSurvey::of(*first).nodes;
    if (!latest || !latest->equals(modules)) latest = std::make_shared<TopologyNodes>(modules);
    return latest;
}

std::shared_ptr<Survey> RouteFinder::findSurvey() const {
    if (!network_ || countPartitions(*network_) > 1) return std::make_shared<Survey>(nodes_, options_.outputs);
    const LatestSurvey& latest = LatestSurvey::of(*network_);
    if (!latest.survey || latest.news != countNews(*network_) || !latest.survey->isOf(*nodes_, options_.outputs)) {
        latest.survey = std::make_shared<Survey>(nodes_, options_.outputs);
        latest.news = countNews(*network_);
    }
    return latest.survey;
}

void RouteFinder::surveyAnew() {
    std::shared_ptr<Survey> fresh = findSurvey();
    weights_.clear();
    for (const Hop& hop : fresh->getHops()) weights_.push_back(weigh(hop));
    for (Paths& paths : paths_) paths = {};
    survey_ = std::move(fresh);
}

std::vector<int> RouteFinder::listFirstHops(const Module& from, const Module& to) {
    // The same weights, added in another order, may differ in their last digits. Whole picoseconds do not.
    const double slack = options_.weight ? 1 + 1e-12 : 1;
    const PathCost best = findPath(from, to);
    std::vector<int> hops;
    if (best.firstEdge < 0) return hops;

    Paths& paths = getPaths(from);
    const int target = requireNode(to);
    const std::vector<std::pair<int, int>>& ends = survey_->getEnds();
    const int source = requireNode(from);
    const auto first = std::ranges::lower_bound(ends, source, {}, &std::pair<int, int>::first);
    for (auto hop = static_cast<int>(first - ends.begin()); hop < std::ssize(ends) && ends[hop].first == source;
         ++hop) {
        const PathCost rest = search(paths, ends[hop].second)[target];
        const bool isNearer = std::tie(rest.weight, rest.hops) < std::tie(best.weight, best.hops);
        if (hop == best.firstEdge || (isNearer && paths.weights[hop] + rest.weight <= best.weight * slack))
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

RouteFinder::Paths RouteFinder::startPaths(const Survey& surveyed, SimTime now) const {
    Paths paths{SimTime::never(), weights_,
                std::vector<std::vector<PathCost>>(static_cast<std::size_t>(nodes_->size()))};
    for (const auto& [outage, hop] : surveyed.getOutages()) {
        if (outage.covers(now)) paths.weights[hop] = std::numeric_limits<double>::infinity();
        if (outage.end > now)
            paths.validUntil = std::min(paths.validUntil, outage.covers(now) ? outage.end : outage.start);
    }
    return paths;
}

}  // namespace detail

Topology::Topology(std::initializer_list<detail::ModuleList> lists, TopologyOptions options) {
    std::vector<Module*> modules;
    for (const detail::ModuleList& list : lists)
        modules.insert(modules.end(), list.modules.begin(), list.modules.end());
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
    return hop >= 0 ? finder_->survey().getOutputIndex(hop) : -1;
}

std::vector<int> Topology::nextHops(const Module& from, const Module& to) const {
    std::vector<int> indices = getFinder().listFirstHops(from, to);
    for (int& each : indices) each = finder_->survey().getOutputIndex(each);
    indices.erase(std::unique(indices.begin(), indices.end()), indices.end());
    return indices;
}

Port* Topology::nextOutput(const Module& from, const Module& to) const {
    const int hop = getFinder().findPath(from, to).firstEdge;
    return hop >= 0 ? finder_->survey().getHops()[hop].output : nullptr;
}

double Topology::getDistance(const Module& from, const Module& to) const {
    return getFinder().toDistance(getFinder().findPath(from, to).weight);
}

std::vector<Hop> Topology::getPath(const Module& from, const Module& to) const {
    std::vector<Hop> path;
    for (int hop = getFinder().findPath(from, to).firstEdge; hop >= 0;) {
        if (path.size() == finder_->survey().getHops().size()) {
            throw Error(fmt::format("the next hops from {} to {} form a loop, as some weights vanish beside the others",
                                    from.getFullPath(), to.getFullPath()));
        }
        hop = finder_->findPath(*path.emplace_back(finder_->survey().getHops()[hop]).to, to).firstEdge;
    }
    return path;
}

std::vector<Hop> Topology::getHops() const { return finder_ ? finder_->survey().getHops() : std::vector<Hop>{}; }

void Topology::refresh() {
    if (finder_)
        finder_->noteChangeIf([](const auto& /*survey*/) { return true; }, [] { return "refresh the weights"; });
}

}  // namespace tickwork
