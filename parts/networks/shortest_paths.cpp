#include "networks/shortest_paths.h"

#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/dijkstra_shortest_paths_no_color_map.hpp>
#include <boost/property_map/function_property_map.hpp>

#include <functional>
#include <limits>

namespace tickwork::detail {

struct PathGraph::Graph {
    boost::compressed_sparse_row_graph<boost::directedS> rows;
};

PathGraph::PathGraph(int vertices, const std::vector<std::pair<int, int>>& edges)
    : graph_(new Graph{{boost::edges_are_sorted, edges.begin(), edges.end(), static_cast<std::size_t>(vertices)}}) {}

PathGraph::~PathGraph() = default;

std::vector<PathCost> PathGraph::searchFrom(int source, const std::vector<double>& weights) const {
    const auto& rows = graph_->rows;
    using Edge = boost::graph_traits<decltype(Graph::rows)>::edge_descriptor;
    const auto costOf = [&](Edge edge) {
        const std::size_t index = get(boost::edge_index, rows, edge);
        return PathCost{weights[index], 1, static_cast<int>(index)};
    };
    const auto extend = [](const PathCost& path, const PathCost& edge) {
        return PathCost{path.weight + edge.weight, path.hops + 1, path.hops == 0 ? edge.firstEdge : path.firstEdge};
    };

    std::vector<PathCost> costs(num_vertices(rows));
    boost::dijkstra_shortest_paths_no_color_map(
        rows, static_cast<std::size_t>(source), boost::dummy_property_map{}, costs.data(),
        boost::make_function_property_map<Edge>(costOf), get(boost::vertex_index, rows), std::less{}, extend,
        PathCost{.weight = std::numeric_limits<double>::infinity()}, PathCost{}, boost::default_dijkstra_visitor{});
    return costs;
}

}  // namespace tickwork::detail
