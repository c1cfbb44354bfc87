#pragma once

#include <tickwork/config/config.h>
#include <tickwork/model/module.h>
#include <tickwork/model/port.h>

#include <boost/container/flat_map.hpp>

#include <optional>
#include <vector>

namespace tickwork::parallel {

/// Divides a network among partitions.
///
/// Modules that are joined without delay stay together. Then the shortest links are closed up first, as far as balance
/// allows, since the shortest link that is cut sets the lookahead. The resulting clusters are dealt out in tree order.
class Partitioner {
public:
    /// Reads the `partition-id` options.
    Partitioner(Module& network, const Config& config);

    /// One more than the highest `partition-id`.
    int countPinnedPartitions() const { return pinnedPartitions_; }
    /// Returns how many of the `count` partitions are needed, which is fewer if the network does not divide that far.
    int divide(int count);
    int getPartitionOf(const Module& module) const { return nodes_[numbers_.at(&module)].partition; }
    /// The least delay of a link between partitions, or never.
    Duration getLookahead() const { return lookahead_; }

private:
    static constexpr int unplaced = -1;

    /// A module. The root of a cluster speaks for it, in `weight` and `partition`.
    struct Node {
        Module* module;
        std::size_t clusterRoot;
        std::size_t weight;
        int partition;
    };
    struct Edge {
        const Port* from;
        const Port* to;
        Duration delay;
        /// The port passes on what others send, so its own module may never use this route.
        bool isIndirect;
    };

    void collectNodes(Module& module, int inheritedPartition);
    int readPinnedPartition(const Module& module, int inheritedPartition) const;
    void collectEdges();
    Node& findCluster(std::size_t number);
    Node& findClusterOf(const Port& port) { return findCluster(numbers_.at(port.getOwner())); }
    void closeUp(const Edge& edge, std::size_t heaviestCluster);
    int dealOut(int count);

    const Config& config_;
    std::vector<Node> nodes_;
    boost::container::flat_map<const Module*, std::size_t> numbers_;
    std::vector<Edge> edges_;
    int pinnedPartitions_ = 0;
    Duration lookahead_ = Duration::never();
};

}  // namespace tickwork::parallel
