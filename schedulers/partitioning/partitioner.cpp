#include "partitioning/partitioner.h"

#include <tickwork/config/error.h>

#include "partitioning/event_counts.h"
#include "partitioning/metis_cut.h"

#include <algorithm>
#include <charconv>
#include <typeindex>
#include <unordered_map>
#include <unordered_set>

namespace tickwork::parallel {
namespace {

const Option partitionIdOption{
    {.name = "partition-id",
     .type = OptionType::String,
     .doc = "The partition of a module and of those inside it, from 0. A list or `*` leaves it to the scheduler.",
     .perObject = true}};

}  // namespace

Partitioner::Partitioner(Module& network, const Config& config, bool keepsFamiliesTogether)
    : config_(config), keepsFamiliesTogether_(keepsFamiliesTogether) {
    collectNodes(network, unplaced);
    decltype(numbers_)::sequence_type numbered;
    numbered.reserve(nodes_.size());
    for (const Node& node : nodes_) numbered.emplace_back(node.module, node.clusterRoot);
    numbers_.adopt_sequence(std::move(numbered));
    // The network itself is mostly just a container, and would take up a partition of a small model.
    if (nodes_.size() > 1) nodes_.front().weight = 0;
    for (const auto& [module, events] : readEventCounts(network, config)) nodes_[numbers_.at(module)].weight += events;
    collectEdges(network);
}

void Partitioner::collectNodes(Module& module, int inheritedPartition) {
    const int partition = readPinnedPartition(module, inheritedPartition);
    pinnedPartitions_ = std::max(pinnedPartitions_, partition + 1);
    nodes_.push_back({&module, nodes_.size(), 1, partition});
    module.forEachChild([&](Module& child) { collectNodes(child, partition); });
}

int Partitioner::readPinnedPartition(const Module& module, int inheritedPartition) const {
    if (!config_.isSetAnywhere(partitionIdOption)) return unplaced;
    const std::string path = module.getFullPath();
    const std::optional<std::string> text = config_.getString(partitionIdOption, path);
    if (!text) return inheritedPartition;

    int partition = 0;
    const auto [end, error] = std::from_chars(text->data(), text->data() + text->size(), partition);
    if (error == std::errc{} && *end == '\0' && partition >= 0 && partition < INT_MAX) return partition;
    const bool isList =
        error == std::errc{} && partition >= 0 && text->find_first_not_of("0123456789,.- ") == text->npos;
    if (!isList && *text != "*") config_.find(partitionIdOption, path)->fail("a partition-id is a number from 0");
    return unplaced;
}

void Partitioner::collectEdges(Module& network) {
    const std::vector<Hop> hops = listHops(network);
    std::unordered_map<const Port*, std::size_t> relays;
    for (const Hop& hop : hops) {
        if (hop.to->hasHandler() || !relays.emplace(hop.to, nodes_.size()).second) continue;
        nodes_.push_back({nullptr, nodes_.size(), 0, unplaced});
    }
    const auto numberOf = [&](const Port* port) {
        const auto relay = relays.find(port);
        return relay != relays.end() ? relay->second : numbers_.at(port->getOwner());
    };
    for (const Hop& hop : hops) {
        edges_.push_back(
            {hop.from == hop.to ? numbers_.at(hop.from->getOwner()) : numberOf(hop.from), numberOf(hop.to), hop});
    }
}

Partitioner::Node& Partitioner::findCluster(std::size_t number) {
    while (nodes_[number].clusterRoot != number) {
        number = nodes_[number].clusterRoot = nodes_[nodes_[number].clusterRoot].clusterRoot;
    }
    return nodes_[number];
}

bool Partitioner::join(std::size_t one, std::size_t other, std::uint64_t heaviestCluster) {
    // The root is the node that comes first.
    const auto [first, second] = std::minmax({&findCluster(one), &findCluster(other)});
    if (first->partition != unplaced && second->partition != unplaced && first->partition != second->partition)
        return false;
    if (first == second || first->weight + second->weight > heaviestCluster) return true;
    second->clusterRoot = first->clusterRoot;
    first->weight += second->weight;
    first->partition = std::max(first->partition, second->partition);
    return true;
}

/// A finish() may read the modules inside its own, which in another process it could not.
void Partitioner::joinFamilies(std::uint64_t share) {
    for (std::size_t number = 1; number < numbers_.size(); ++number) {
        for (const Module* above = nodes_[number].module->getOwner(); above->getOwner() != nullptr;
             above = above->getOwner()) {
            if (above->overridesFinish()) join(number, numbers_.at(above), share);
        }
    }
}

std::vector<std::size_t> Partitioner::findUniqueModules() const {
    std::unordered_map<std::type_index, std::vector<std::size_t>> classes;  // Two instances of each at most.
    for (const auto& [module, number] : numbers_) {
        std::vector<std::size_t>& instances = classes[typeid(*module)];
        if (instances.size() < 2 && number != 0) instances.push_back(number);
    }
    std::vector<std::size_t> unique{0};
    for (const auto& [type, instances] : classes) {
        if (instances.size() == 1) unique.push_back(instances.front());
    }
    std::ranges::sort(unique, std::greater{});
    return unique;
}

bool Partitioner::hasLikelyEnder() const {
    if (std::ranges::find(nodes_, 0, &Node::partition) != nodes_.end()) return true;
    bool handlesEvents = false;
    std::unordered_set<const Module*> unique;
    for (const std::size_t number : findUniqueModules()) {
        unique.insert(nodes_[number].module);
        nodes_[number].module->forEachMember([&handlesEvents](const Member& member) {
            const auto* port = dynamic_cast<const Port*>(&member);
            handlesEvents |= member.getKind() == MemberKind::Timer || (port != nullptr && port->hasHandler());
        });
    }
    if (handlesEvents) return true;
    // A process is no member, but it has an event unless it waits for another.
    nodes_.front().module->getPartition().getFES().forEach([&](const Event& event) {
        handlesEvents = handlesEvents || (event.getPort() == nullptr && unique.contains(event.getModule()));
    });
    return handlesEvents;
}

/// Pins the modules that are likely to call endSimulation() to partition 0. That is usually the network or a module
/// such as a sink, which is the only one of its class and was added late.
void Partitioner::pinLikelyEnders(std::uint64_t share) {
    if (Node& network = findCluster(0); network.partition == unplaced) network.partition = 0;
    std::uint64_t load = findCluster(0).weight;
    for (const std::size_t number : findUniqueModules()) {
        Node& cluster = findCluster(number);
        if (load >= share || cluster.partition != unplaced) continue;
        cluster.partition = 0;
        load += cluster.weight;
    }
}

int Partitioner::divide(int count, bool leadsWithEnders) {
    std::uint64_t total = 0;
    for (const Node& node : nodes_) {
        total += node.weight;
        if (node.partition < count) continue;
        config_.find(partitionIdOption, node.module->getFullPath())
            ->fail(fmt::format("there are {} partitions, numbered from 0", count));
    }
    const std::uint64_t share = (total + count - 1) / count;

    const auto isInstant = [](const Edge& edge) { return edge.hop.delay == Duration{}; };
    const auto firstDelayed = std::partition_point(edges_.begin(), edges_.end(), isInstant);
    std::for_each(edges_.begin(), firstDelayed, [this](const Edge& edge) {
        if (join(edge.from, edge.to) || edge.hop.isIndirect) return;
        throw Error(fmt::format(
            "the link from {} to {} has no delay, yet partition-id puts its ends, or modules joined to them without "
            "delay, in partitions {} and {}; give the link a delay, or the modules the same partition-id",
            edge.hop.from->getFullPath(), edge.hop.to->getFullPath(), findCluster(edge.from).partition,
            findCluster(edge.to).partition));
    });
    // A module that initialize() has added, or a checkpoint has restored, shares its parent's count of scheduling
    // calls. So the two must be in the same partition.
    for (const auto& [module, number] : numbers_) {
        if (!module->wasAddedInRun() || join(number, numbers_.at(module->getOwner()))) continue;
        throw Error(
            fmt::format("{} was added after build(), and so must share the partition of its parent; add it in build(), "
                        "or remove its partition-id",
                        module->getFullPath()));
    }
    if (keepsFamiliesTogether_) joinFamilies(share);
    if (leadsWithEnders) pinLikelyEnders(share);
    // Join the ends of short links, into clusters of at most a sixteenth of a partition, which can still be divided
    // evenly. The links at or above the 75th percentile of delay are left for METIS to cut.
    if (firstDelayed != edges_.end()) {
        const Duration typical = firstDelayed[(edges_.end() - firstDelayed) * 3 / 4].hop.delay;
        for (auto edge = firstDelayed; edge->hop.delay < typical; ++edge) join(edge->from, edge->to, share / 16);
    }

    std::vector<std::uint64_t> loads(count);
    std::vector<Node*> loose;
    for (std::size_t number = 0; number < nodes_.size(); ++number) {
        Node& node = nodes_[number];
        if (node.clusterRoot != number) continue;
        node.partition == unplaced ? loose.push_back(&node) : void(loads[node.partition] += node.weight);
    }
    cut(loose, loads, share);
    if (!loose.empty() && loose.front()->partition == unplaced) dealOut(loose, loads, total);

    int needed = std::max(pinnedPartitions_, 1);
    for (std::size_t number = 0; number < nodes_.size(); ++number) {
        nodes_[number].partition = findCluster(number).partition;
        if (nodes_[number].module != nullptr) needed = std::max(needed, nodes_[number].partition + 1);
    }
    const auto crosses = [this](const Edge& edge) { return nodes_[edge.from].partition != nodes_[edge.to].partition; };
    if (const auto shortest = std::find_if(firstDelayed, edges_.end(), crosses); shortest != edges_.end())
        lookahead_ = shortest->hop.delay;
    return needed;
}

void Partitioner::cut(const std::vector<Node*>& loose, const std::vector<std::uint64_t>& loads, std::uint64_t share) {
    std::vector<int> partitionsWithRoom;
    std::vector<std::uint64_t> room;
    for (int partition = 0; partition < std::ssize(loads); ++partition) {
        if (loads[partition] >= share) continue;
        partitionsWithRoom.push_back(partition);
        room.push_back(share - loads[partition]);
    }
    std::vector<int> vertexOf(nodes_.size(), -1);
    std::vector<std::uint64_t> weights;
    for (const Node* cluster : loose) {
        vertexOf[cluster->clusterRoot] = static_cast<int>(weights.size());
        weights.push_back(cluster->weight);
    }
    std::vector<std::pair<int, int>> links;
    for (const Edge& edge : edges_) {
        const int from = vertexOf[findCluster(edge.from).clusterRoot];
        const int to = vertexOf[findCluster(edge.to).clusterRoot];
        if (from != to && from >= 0 && to >= 0) links.emplace_back(from, to);
    }
    const std::vector<int> parts = cutWithMetis(weights, std::move(links), room);
    for (std::size_t vertex = 0; vertex < parts.size(); ++vertex)
        loose[vertex]->partition = partitionsWithRoom[parts[vertex]];
}

void Partitioner::dealOut(const std::vector<Node*>& loose, std::vector<std::uint64_t> loads, std::uint64_t weightLeft) {
    std::size_t partition = 0;
    for (Node* cluster : loose) {
        // A cluster goes on to the next partition if most of it would be over this one's share.
        const auto overflows = [&] {
            return (2 * loads[partition] + cluster->weight) * (loads.size() - partition) > 2 * weightLeft;
        };
        while (partition + 1 < loads.size() && loads[partition] > 0 && overflows()) weightLeft -= loads[partition++];
        cluster->partition = static_cast<int>(partition);
        loads[partition] += cluster->weight;
    }
}

}  // namespace tickwork::parallel
