#pragma once

#include <memory>
#include <utility>
#include <vector>

namespace tickwork::detail {

/// What a path costs. The hops keep free ones from forming a loop, and the first edge settles what ties are left.
struct PathCost {
    friend auto operator<=>(const PathCost&, const PathCost&) = default;

    double weight = 0;
    int hops = 0;
    int firstEdge = -1;  ///< -1 if there is no path, or it has no edges.
};

/// A directed graph, whose edges are known by their place in the list. Any number of threads may search it.
class PathGraph {
public:
    /// The edges are sorted by their sources.
    PathGraph(int vertices, const std::vector<std::pair<int, int>>& edges);
    ~PathGraph();

    /// The cheapest path to each vertex. An edge of infinite weight is left out.
    std::vector<PathCost> searchFrom(int source, const std::vector<double>& weights) const;

private:
    struct Graph;

    std::unique_ptr<Graph> graph_;
};

}  // namespace tickwork::detail
