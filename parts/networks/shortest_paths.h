#pragma once

#include <tickwork/model/topology.h>

#include <memory>
#include <utility>
#include <vector>

namespace tickwork::routing {

/// The best path between two vertices: the lightest, then the one with the fewest hops, then the one whose first edge
/// comes first. Counting the hops keeps edges of no weight from forming a loop.
struct PathCost {
    double weight = 0;
    int hops = 0;
    int firstEdge = -1;  ///< -1 if there is no path, or it has no edges.
};

/// A directed graph, whose edges are known by their place in the list. Any number of threads may search it.
///
/// A search adds weights without rounding, so a path has the same cost whichever end it is searched from. An edge of
/// infinite weight is left out.
class PathGraph {
public:
    PathGraph(int vertices, const std::vector<std::pair<int, int>>& edges);
    ~PathGraph();

    /// The best path to each vertex.
    std::vector<PathCost> searchFrom(int source, const std::vector<double>& weights) const;
    /// The best path from each vertex.
    std::vector<PathCost> searchTo(int target, const std::vector<double>& weights) const;
    /// The path from each vertex that a breadth-first search from the target finds first. Each edge weighs 1.
    std::vector<PathCost> searchBreadthFirstTo(int target, const std::vector<double>& weights) const;

private:
    struct Graphs;

    std::unique_ptr<Graphs> graphs_;
};

/// Keeps the searches of one graph with one set of weights, up to 1 GiB of them.
class PathCache {
public:
    PathCache(const PathGraph& graph, int vertices, std::vector<double> weights, Ties ties)
        : graph_(&graph), vertices_(static_cast<std::size_t>(vertices)), weights_(std::move(weights)), ties_(ties) {}

    PathCost find(int source, int target) {
        const std::vector<PathCost>& known = vertices_[source].pathsFrom;
        return !known.empty() ? known[target] : search(source, target);
    }
    double getWeight(int edge) const { return weights_[edge]; }
    void setWeight(int edge, double weight);

private:
    struct Vertex {
        std::vector<PathCost> pathsFrom;
        std::vector<PathCost> pathsTo;
        int missesAsTarget = 0;
    };

    PathCost search(int source, int target);
    void forget();

    const PathGraph* graph_;
    std::vector<Vertex> vertices_;
    std::vector<double> weights_;
    Ties ties_;
    std::size_t searches_ = 0;
};

}  // namespace tickwork::routing
