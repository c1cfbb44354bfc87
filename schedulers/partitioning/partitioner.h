#pragma once

#include <tickwork/config/config.h>

#include "partitioning/link_graph.h"

#include <boost/container/flat_map.hpp>

#include <vector>

namespace tickwork::parallel {

/// Divides a network among partitions.
///
/// Modules that are joined without delay stay together. The shortest link that is cut sets the lookahead, so the ends
/// of the shortest links are merged next, as long as the clusters stay small. METIS divides the resulting clusters. If
/// they are too few for METIS, or have no links, they fill the partitions in tree order.
class Partitioner {
public:
    /// Reads the `partition-id` options and the weights. `keepsFamiliesTogether` is for partitions in separate
    /// processes,
    /// where a parent's finish() could not read its children in another partition.
    Partitioner(Module& network, const Config& config, bool keepsFamiliesTogether);

    /// One more than the highest `partition-id`.
    int countPinnedPartitions() const { return pinnedPartitions_; }
    /// True if a module is pinned to partition 0, or if one that is alone in its class has events to handle.
    bool hasLikelyEnder() const;
    /// Returns how many of the `count` partitions are needed, which is fewer if the network does not divide that far.
    /// With `leadsWithEnders`, the modules that are likely to end the run go to partition 0.
    int divide(int count, bool leadsWithEnders);
    int getPartitionOf(const Module& module) const { return nodes_[numbers_.at(&module)].partition; }
    /// The least delay of a route between partitions, or never.
    Duration getLookahead() const { return lookahead_; }

private:
    static constexpr int unplaced = -1;

    /// A module, or a port that passes messages on. The root of a cluster holds the whole cluster's `weight` and
    /// `partition`.
    struct Node {
        Module* module;  ///< Null for a port.
        std::size_t clusterRoot;
        std::uint64_t weight;
        int partition;
    };
    struct Edge {
        std::size_t from;
        std::size_t to;
        Hop hop;
    };

    void collectNodes(Module& module, int inheritedPartition);
    int readPinnedPartition(const Module& module, int inheritedPartition) const;
    void collectEdges(Module& network);
    Node& findCluster(std::size_t number);
    /// Merges two clusters, unless the result would be too heavy. False if they are pinned to different partitions.
    bool join(std::size_t one, std::size_t other, std::uint64_t heaviestCluster = UINT64_MAX);
    void joinFamilies(std::uint64_t share);
    /// The numbers of the network and of the modules that are alone in their class, last added first.
    std::vector<std::size_t> findUniqueModules() const;
    void pinLikelyEnders(std::uint64_t share);
    /// `loads` are those of the pinned clusters.
    void cut(const std::vector<Node*>& loose, const std::vector<std::uint64_t>& loads, std::uint64_t share);
    static void dealOut(const std::vector<Node*>& loose, std::vector<std::uint64_t> loads, std::uint64_t weightLeft);

    const Config& config_;
    bool keepsFamiliesTogether_;
    std::vector<Node> nodes_;  ///< The modules in tree order, then the ports.
    boost::container::flat_map<const Module*, std::size_t> numbers_;
    std::vector<Edge> edges_;
    int pinnedPartitions_ = 0;
    Duration lookahead_ = Duration::never();
};

}  // namespace tickwork::parallel
