#include "parallel/partitioner.h"

#include <tickwork/config/error.h>
#include <tickwork/model/port.h>

#include <algorithm>
#include <charconv>
#include <unordered_set>

namespace tickwork::parallel {
namespace {

const Option partitionIdOption{
    {.name = "partition-id",
     .type = OptionType::String,
     .doc = "The partition of a module and of those inside it, from 0. A list or `*` leaves it to the scheduler.",
     .perObject = true}};

}  // namespace

Partitioner::Partitioner(Module& network, const Config& config) : config_(config) {
    collectNodes(network, unplaced);
    decltype(numbers_)::sequence_type numbered;
    numbered.reserve(nodes_.size());
    for (const Node& node : nodes_) numbered.emplace_back(node.module, node.clusterRoot);
    numbers_.adopt_sequence(std::move(numbered));
    collectEdges();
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

void Partitioner::collectEdges() {
    std::unordered_set<const Port*> forwarders;
    for (const Node& node : nodes_) {
        node.module->forEachMember([&](const Member& member) {
            // What is scheduled to a compound module's input takes the routes from there, in the sender's partition.
            if (member.getKind() != MemberKind::Output && member.getKind() != MemberKind::Requestor) return;
            const auto& port = static_cast<const Port&>(member);
            for (const Route& route : port.getRoutes()) edges_.push_back({&port, route.target, route.delay, false});
            for (const Route& link : port.getLinks()) {
                if (link.target->getKind() == MemberKind::Output) forwarders.insert(link.target);
            }
        });
    }
    for (Edge& edge : edges_) edge.isIndirect = forwarders.contains(edge.from);
    std::stable_sort(edges_.begin(), edges_.end(), [](const Edge& a, const Edge& b) {
        return std::pair{a.delay, a.isIndirect} < std::pair{b.delay, b.isIndirect};
    });
}

Partitioner::Node& Partitioner::findCluster(std::size_t number) {
    while (nodes_[number].clusterRoot != number) {
        number = nodes_[number].clusterRoot = nodes_[nodes_[number].clusterRoot].clusterRoot;
    }
    return nodes_[number];
}

void Partitioner::closeUp(const Edge& edge, std::size_t heaviestCluster) {
    // The root is the module that comes first in the tree.
    const auto [first, second] = std::minmax({&findClusterOf(*edge.from), &findClusterOf(*edge.to)});
    const bool isInstant = edge.delay == Duration{};
    if (first == second || (!isInstant && first->weight + second->weight > heaviestCluster)) return;

    if (first->partition != unplaced && second->partition != unplaced && first->partition != second->partition) {
        if (!isInstant || edge.isIndirect) return;
        throw Error(fmt::format(
            "the link from {} to {} has no delay, yet partition-id puts its ends, or modules joined to them without "
            "delay, in partitions {} and {}; give the link a delay, or the modules the same partition-id",
            edge.from->getFullPath(), edge.to->getFullPath(), findClusterOf(*edge.from).partition,
            findClusterOf(*edge.to).partition));
    }
    second->clusterRoot = first->clusterRoot;
    first->weight += second->weight;
    first->partition = std::max(first->partition, second->partition);
}

int Partitioner::divide(int count) {
    for (const Node& node : nodes_) {
        if (node.partition < count) continue;
        config_.find(partitionIdOption, node.module->getFullPath())
            ->fail(fmt::format("there are {} partitions, numbered from 0", count));
    }
    // Clusters this small can be dealt out evenly to within a few percent.
    const std::size_t heaviestCluster = nodes_.size() / count / 16;
    for (const Edge& edge : edges_) closeUp(edge, heaviestCluster);
    const int needed = dealOut(count);

    for (std::size_t number = 0; number < nodes_.size(); ++number)
        nodes_[number].partition = findCluster(number).partition;
    for (const Edge& edge : edges_) {
        const bool crosses = getPartitionOf(*edge.from->getOwner()) != getPartitionOf(*edge.to->getOwner());
        if (crosses && edge.delay > Duration{}) lookahead_ = std::min(lookahead_, edge.delay);
    }
    return needed;
}

int Partitioner::dealOut(int count) {
    // The network itself is mostly just a container, and would take up a partition of a small model.
    if (nodes_.size() > 1) --nodes_.front().weight;
    std::vector<std::size_t> loads(count);
    std::vector<Node*> loose;
    std::size_t weightLeft = 0;
    for (std::size_t number = 0; number < nodes_.size(); ++number) {
        Node& node = nodes_[number];
        if (node.clusterRoot != number) continue;
        weightLeft += node.weight;
        if (node.partition != unplaced) {
            loads[node.partition] += node.weight;
        } else {
            loose.push_back(&node);
        }
    }

    int partition = 0;
    for (Node* cluster : loose) {
        // A cluster goes on to the next partition if most of it would be over this one's share.
        const auto overflows = [&] {
            return (2 * loads[partition] + cluster->weight) * (count - partition) > 2 * weightLeft;
        };
        while (partition + 1 < count && loads[partition] > 0 && overflows()) weightLeft -= loads[partition++];
        cluster->partition = partition;
        loads[partition] += cluster->weight;
    }
    return std::max(partition + 1, pinnedPartitions_);
}

}  // namespace tickwork::parallel
