#include "report/network_drawing.h"

#include <fmt/format.h>
#include <tickwork/detail/accumulators.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <vector>

#include "report/html.h"
#include "results/study_results.h"

namespace tickwork::detail {
namespace {

using Position = std::complex<double>;
using DistanceTable = std::vector<std::vector<double>>;

constexpr std::size_t longestNodeLabel = 24;
constexpr double nodeHeight = 42;
/// The longest line of nodes that fits the page.
constexpr double mostHopsInLine = 7;

/// How far apart each two nodes should be: their hops, shrunk in a long network so that it curls up.
DistanceTable findDistances(const NetworkSketch& network) {
    const std::size_t count = network.nodes.size();
    const auto unreachable = static_cast<double>(count);
    DistanceTable hops(count, std::vector<double>(count, unreachable));
    for (const auto& link : network.links) hops[link.from][link.to] = hops[link.to][link.from] = 1;
    for (std::size_t i = 0; i < count; ++i) hops[i][i] = 0;
    for (std::size_t via = 0; via < count; ++via) {
        for (auto& row : hops) {
            for (std::size_t to = 0; to < count; ++to) row[to] = std::min(row[to], row[via] + hops[via][to]);
        }
    }
    double diameter = 1;
    for (const auto& row : hops) {
        for (const double distance : row) diameter = std::max(diameter, distance < unreachable ? distance : 0);
    }
    const double exponent = diameter > mostHopsInLine ? std::log(mostHopsInLine) / std::log(diameter) : 1;
    for (auto& row : hops) {
        for (double& distance : row)
            distance = std::pow(distance < unreachable ? distance : diameter / 2 + 1, exponent);
    }
    return hops;
}

/// Stress majorization: moves each node in turn to where the others would have it. Returns the stress that is left.
double relaxPositions(std::vector<Position>& positions, const DistanceTable& distances) {
    double stress = 0;
    for (int round = 0; round < 400; ++round) {
        stress = 0;
        for (std::size_t i = 0; i < positions.size(); ++i) {
            Position wanted;
            double weights = 0;
            for (std::size_t j = 0; j < positions.size(); ++j) {
                if (j == i) continue;
                const Position away = positions[i] - positions[j];
                const double length = std::sqrt(std::norm(away)) + 1e-9;
                const double weight = 1 / (distances[i][j] * distances[i][j]);
                wanted += weight * (positions[j] + away * (distances[i][j] / length));
                weights += weight;
                stress += weight * (length - distances[i][j]) * (length - distances[i][j]);
            }
            if (weights > 0) positions[i] = wanted / weights;
        }
    }
    return stress;
}

/// With the longest extent level, and the links mostly pointing to the right.
std::vector<Position> layOutNetwork(const NetworkSketch& network) {
    const DistanceTable distances = findDistances(network);
    const auto count = static_cast<double>(network.nodes.size());
    std::vector<Position> best;
    double leastStress = 0;
    // It finds only a local optimum, so it starts from a line, a circle and some spirals.
    for (const double turn : {0.0, 2 * std::numbers::pi / count, 0.7, 1.3, 2.4}) {
        std::vector<Position> positions;
        for (std::size_t i = 0; i < network.nodes.size(); ++i) {
            positions.push_back(std::polar(count + static_cast<double>(i), turn * static_cast<double>(i)));
        }
        const double stress = relaxPositions(positions, distances);
        if (best.empty() || stress < leastStress - 1e-6) {
            best = std::move(positions);
            leastStress = stress;
        }
    }

    Position centre;
    for (const Position position : best) centre += position / count;
    Position spread;
    for (const Position position : best) spread += (position - centre) * (position - centre);
    Position rotation = std::polar(1.0, -std::arg(spread) / 2);
    double flow = 0;
    for (const auto& link : network.links) flow += ((best[link.to] - best[link.from]) * rotation).real();
    if (flow < -1e-6) rotation = -rotation;
    for (Position& position : best) position = (position - centre) * rotation;
    return best;
}

class NetworkPainter {
public:
    explicit NetworkPainter(const NetworkSketch& network) : network_(network), positions_(layOutNetwork(network)) {
        for (const auto& node : network.nodes) {
            const auto characters = std::min(std::max(node.path.size(), captionOf(node).size()), longestNodeLabel);
            width_ = std::max(width_, 20 + 7.4 * static_cast<double>(characters));
        }
        // As close as they can be with room for an arrow between any two.
        const Position pitch{width_ + 56, nodeHeight + 40};
        double zoom = 1;
        for (std::size_t i = 0; i < positions_.size(); ++i) {
            for (std::size_t j = 0; j < i; ++j) {
                const Position gap = positions_[i] - positions_[j];
                zoom = std::max(zoom, 0.72 / std::max({std::abs(gap.real()), std::abs(gap.imag()), 0.2}));
            }
        }
        for (Position& p : positions_) p = Position{p.real() * pitch.real(), p.imag() * pitch.imag()} * zoom;
    }

    std::string paint() const {
        Extremes x;
        Extremes y;
        for (const Position position : positions_) {
            x.add(position.real());
            y.add(position.imag());
        }
        const bool hasLoop = std::any_of(network_.links.begin(), network_.links.end(),
                                         [](const auto& link) { return link.from == link.to; });
        const double above = nodeHeight / 2 + (hasLoop ? 30 : 8);
        const double width = x.getMax() - x.getMin() + width_ + 20;
        std::string svg = fmt::format(
            "<svg role='img' viewBox='{:.0f} {:.0f} {:.0f} {:.0f}' style='max-width:{:.0f}px;max-height:720px'>"
            "<marker id='arrow' viewBox='0 0 8 8' refX='7' refY='4' markerWidth='7' markerHeight='7' orient='auto'>"
            "<path d='M0 0L8 4L0 8z'/></marker>\n",
            x.getMin() - width_ / 2 - 10, y.getMin() - above, width,
            y.getMax() - y.getMin() + above + nodeHeight / 2 + 10, width);
        for (const auto& link : network_.links) svg += paintLink(link);
        for (std::size_t i = 0; i < positions_.size(); ++i) svg += paintNode(network_.nodes[i], positions_[i]);
        return svg + "</svg>\n";
    }

private:
    static std::string captionOf(const NetworkSketch::Node& node) {
        const std::size_t scope = node.className.rfind("::", node.className.find('<'));
        const std::string name = node.className.substr(scope == std::string::npos ? 0 : scope + 2);
        return node.modules == 1 ? name : fmt::format("{} × {}", fmt::group_digits(node.modules), name);
    }

    /// Where a line from the middle of a node to `towards` leaves its box.
    Position borderOf(Position node, Position towards) const {
        const Position way = towards - node;
        return node + way / std::max({std::abs(way.real()) / (width_ / 2 + 2),
                                      std::abs(way.imag()) / (nodeHeight / 2 + 2), 1.0});
    }

    std::string paintLink(const NetworkSketch::Link& link) const {
        const Position from = positions_[link.from];
        const Position to = positions_[link.to];
        std::string path =
            fmt::format("M{:.1f} {:.1f}c-8 -32 44 -32 36 -2", from.real() - 18, from.imag() - nodeHeight / 2);
        if (link.from != link.to) {
            // Links in both directions bow apart.
            const bool hasTwin = std::any_of(network_.links.begin(), network_.links.end(), [&](const auto& other) {
                return other.from == link.to && other.to == link.from;
            });
            const Position bend =
                (from + to) / 2.0 + std::polar(hasTwin ? 11.0 : 0.0, std::arg(to - from)) * Position{0, -1};
            const Position start = borderOf(from, bend);
            const Position end = borderOf(to, bend);
            path = fmt::format("M{:.1f} {:.1f}Q{:.1f} {:.1f} {:.1f} {:.1f}", start.real(), start.imag(), bend.real(),
                               bend.imag(), end.real(), end.imag());
        }
        return fmt::format("<path class='link' d='{}'><title>{} to {}: {}</title></path>\n", path,
                           escapeHtml(network_.nodes[link.from].path), escapeHtml(network_.nodes[link.to].path),
                           formatCount(link.connections, "connection"));
    }

    std::string paintNode(const NetworkSketch::Node& node, Position position) const {
        const auto box = [this](int offset) {
            return fmt::format("<rect x='{:.1f}' y='{}' width='{:.1f}' height='{}' rx='8'/>", offset - width_ / 2,
                               offset - nodeHeight / 2, width_, nodeHeight);
        };
        return fmt::format(
            "<g class='node' transform='translate({:.1f} {:.1f})'><title>{} ({})</title>{}{}"
            "<text class='name' y='-2'>{}</text><text y='13'>{}</text></g>\n",
            position.real(), position.imag(), escapeHtml(node.path), escapeHtml(node.className),
            node.modules > 1 ? box(4) : "", box(0), escapeHtml(node.path, longestNodeLabel),
            escapeHtml(captionOf(node), longestNodeLabel));
    }

    const NetworkSketch& network_;
    std::vector<Position> positions_;
    double width_ = 84;
};

}  // namespace

std::string drawNetwork(const NetworkSketch& network) {
    return network.nodes.empty() ? std::string{} : NetworkPainter{network}.paint();
}

}  // namespace tickwork::detail
