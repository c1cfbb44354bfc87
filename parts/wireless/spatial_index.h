#pragma once

#include <tickwork/wireless/mobility.h>

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <cmath>
#include <cstdint>
#include <unordered_map>
#include <utility>
#include <vector>

namespace tickwork::wireless {

/// Items on a plane, sorted into square cells so that those near a point are found without a look at the others.
template <class Item>
class SpatialIndex {
public:
    /// With an infinite side, there is one cell.
    explicit SpatialIndex(double cellSide) : cellSide_(cellSide) {}

    void insert(const Position& position, Item item) {
        cells_[{findCell(position.x), findCell(position.y)}].push_back(std::move(item));
    }

    /// Visits all items within the radius, and some beyond it, in no fixed order.
    void forEachNear(const Position& centre, double radius, const auto& visit) {
        const double cellsAcross = 2 * radius / cellSide_ + 1;
        if (!(cellsAcross * cellsAcross < static_cast<double>(cells_.size()))) {
            for (auto& [cell, items] : cells_) std::ranges::for_each(items, visit);
            return;
        }
        for (std::int64_t x = findCell(centre.x - radius); x <= findCell(centre.x + radius); ++x) {
            for (std::int64_t y = findCell(centre.y - radius); y <= findCell(centre.y + radius); ++y) {
                const auto cell = cells_.find({x, y});
                if (cell != cells_.end()) std::ranges::for_each(cell->second, visit);
            }
        }
    }

private:
    using Cell = std::pair<std::int64_t, std::int64_t>;

    std::int64_t findCell(double coordinate) const {
        return static_cast<std::int64_t>(std::clamp(std::floor(coordinate / cellSide_), -0x1p62, 0x1p62));
    }

    double cellSide_;
    std::unordered_map<Cell, std::vector<Item>, boost::hash<Cell>> cells_;
};

}  // namespace tickwork::wireless
