#include "networks/shortest_paths.h"

#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/dijkstra_shortest_paths_no_color_map.hpp>
#include <boost/property_map/function_property_map.hpp>
#include <boost/range/iterator_range.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>

namespace tickwork::routing {
namespace {

/// Each edge carries its place in the caller's list.
using Rows = boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, int>;

Rows makeRows(int vertices, const std::vector<std::pair<int, int>>& edges) {
    std::vector<int> places(edges.size());
    std::iota(places.begin(), places.end(), 0);
    return {boost::edges_are_unsorted_multi_pass, edges.begin(), edges.end(), places.begin(),
            static_cast<std::size_t>(vertices)};
}

/// A PathCost whose weight is a fixed-point number.
struct ExactCost {
    __extension__ using Weight = __int128;
    friend auto operator<=>(const ExactCost&, const ExactCost&) = default;

    Weight weight = 0;
    int hops = 0;
    int firstEdge = -1;
};
constexpr ExactCost noPath{.weight = ExactCost::Weight{1} << 126};

/// The power of two that makes the heaviest edge as large as it can be while 2^31 of them still add up.
int findScale(const std::vector<double>& weights) {
    double heaviest = 0;
    for (const double weight : weights) heaviest = std::isinf(weight) ? heaviest : std::max(heaviest, weight);
    return heaviest > 0 ? 94 - std::ilogb(heaviest) : 0;
}

enum class Direction : std::uint8_t { Forwards, Backwards };

std::vector<PathCost> searchRows(const Rows& rows, int start, const std::vector<double>& weights, Direction direction) {
    const int scale = findScale(weights);
    const auto costOf = [&](Rows::edge_descriptor edge) {
        const double weight = weights[rows[edge]];
        return std::isinf(weight) ? noPath
                                  : ExactCost{static_cast<ExactCost::Weight>(std::ldexp(weight, scale)), 1, rows[edge]};
    };
    const auto extend = [direction](const ExactCost& path, const ExactCost& edge) {
        if (edge.weight == noPath.weight) return noPath;
        const bool isFirst = direction == Direction::Backwards || path.hops == 0;
        return ExactCost{path.weight + edge.weight, path.hops + 1, isFirst ? edge.firstEdge : path.firstEdge};
    };

    std::vector<ExactCost> exact(num_vertices(rows));
    boost::dijkstra_shortest_paths_no_color_map(
        rows, static_cast<std::size_t>(start), boost::dummy_property_map{}, exact.data(),
        boost::make_function_property_map<Rows::edge_descriptor>(costOf), get(boost::vertex_index, rows), std::less{},
        extend, noPath, ExactCost{}, boost::default_dijkstra_visitor{});

    std::vector<PathCost> costs;
    costs.reserve(exact.size());
    for (const auto& [weight, hops, firstEdge] : exact) {
        costs.push_back({weight == noPath.weight ? std::numeric_limits<double>::infinity()
                                                 : std::ldexp(static_cast<double>(weight), -scale),
                         hops, firstEdge});
    }
    return costs;
}

}  // namespace

struct PathGraph::Graphs {
    Rows forwards;
    Rows backwards;
};

PathGraph::PathGraph(int vertices, const std::vector<std::pair<int, int>>& edges) {
    std::vector<std::pair<int, int>> reversed;
    reversed.reserve(edges.size());
    for (const auto& [from, to] : edges) reversed.emplace_back(to, from);
    graphs_ = std::make_unique<Graphs>(Graphs{makeRows(vertices, edges), makeRows(vertices, reversed)});
}

PathGraph::~PathGraph() = default;

std::vector<PathCost> PathGraph::searchFrom(int source, const std::vector<double>& weights) const {
    return searchRows(graphs_->forwards, source, weights, Direction::Forwards);
}

std::vector<PathCost> PathGraph::searchTo(int target, const std::vector<double>& weights) const {
    return searchRows(graphs_->backwards, target, weights, Direction::Backwards);
}

std::vector<PathCost> PathGraph::searchBreadthFirstTo(int target, const std::vector<double>& weights) const {
    const Rows& rows = graphs_->backwards;
    std::vector<PathCost> costs(num_vertices(rows), {.weight = std::numeric_limits<double>::infinity()});
    costs[target] = {};
    std::vector<std::size_t> found{static_cast<std::size_t>(target)};
    for (std::size_t next = 0; next < found.size(); ++next) {
        const int hops = costs[found[next]].hops + 1;
        for (const auto edge : boost::make_iterator_range(out_edges(found[next], rows))) {
            const std::size_t source = boost::target(edge, rows);
            if (std::isinf(weights[rows[edge]]) || !std::isinf(costs[source].weight)) continue;
            costs[source] = {static_cast<double>(hops), hops, rows[edge]};
            found.push_back(source);
        }
    }
    return costs;
}

PathCost PathCache::search(int source, int target) {
    if (const std::vector<PathCost>& known = vertices_[target].pathsTo; !known.empty()) return known[source];

    constexpr std::size_t mostBytes = std::size_t{1} << 30;
    if (searches_ * vertices_.size() * sizeof(PathCost) > mostBytes) forget();
    ++searches_;
    if (ties_ == Ties::Omnetpp)
        return (vertices_[target].pathsTo = graph_->searchBreadthFirstTo(target, weights_))[source];
    // A target that many sources ask for, such as a sink, gets one search that answers them all.
    constexpr int manyMisses = 16;
    if (++vertices_[target].missesAsTarget >= manyMisses) {
        return (vertices_[target].pathsTo = graph_->searchTo(target, weights_))[source];
    }
    return (vertices_[source].pathsFrom = graph_->searchFrom(source, weights_))[target];
}

void PathCache::setWeight(int edge, double weight) {
    if (std::exchange(weights_[edge], weight) != weight) forget();
}

void PathCache::forget() {
    if (std::exchange(searches_, 0) == 0) return;
    for (Vertex& vertex : vertices_) vertex = {{}, {}, vertex.missesAsTarget};
}

}  // namespace tickwork::routing
