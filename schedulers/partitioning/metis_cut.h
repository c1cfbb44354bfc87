#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace tickwork::parallel {

/// Divides weighted vertices into parts of about the given shares, cutting few edges. Gives the part of each vertex, or
/// nothing if the graph is too small for METIS to do well. The same graph always gives the same parts.
std::vector<int> cutWithMetis(std::span<const std::uint64_t> weights, std::vector<std::pair<int, int>> edges,
                              std::span<const std::uint64_t> shares);

}  // namespace tickwork::parallel
