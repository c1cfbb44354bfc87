#include <tickwork/detail/port_atlas.h>
#include <tickwork/model/input.h>

#include <algorithm>
#include <mutex>

namespace tickwork::detail {

static_assert(sizeof(Input<void>) >= 64);

PortAtlas::PortAtlas(std::span<Port* const> ports) {
    const auto middle =
        std::find_if(ports.begin() + std::ssize(ports) / 2, ports.end(), [](Port* port) { return port; });
    if (middle == ports.end()) return;
    // The heap may have parts that lie far apart, and the table must not span the gaps.
    const std::size_t reach = 64 * ports.size() + (std::size_t{1} << 16);
    const auto isNear = [&](const Port* port) {
        return port != nullptr && cellOf(*port) - cellOf(**middle) + reach <= 2 * reach;
    };
    std::size_t lastCell = firstCell_ = cellOf(**middle);
    for (const Port* port : ports) {
        if (!isNear(port)) continue;
        firstCell_ = std::min(firstCell_, cellOf(*port));
        lastCell = std::max(lastCell, cellOf(*port));
    }
    cellCount_ = lastCell - firstCell_ + 1;
    regions_ = decltype(regions_)(cellCount_ / cellsPerRegion + 1);
    cells_.reset(static_cast<Mark*>(std::calloc(cellCount_, sizeof(Mark))));
    if (!cells_) throw std::bad_alloc{};

    const auto forEachInput = [&](const auto& visit) {
        for (const Port* port : ports) {
            if (!isNear(port) || port->getKind() != MemberKind::Input) continue;
            const bool isPlain = port->hasHandler() && port->getCarrier() == nullptr;
            visit(cellOf(*port) - firstCell_, isPlain ? port->getOwner()->getPartition().getIndex() : unknown);
        }
    };
    std::vector<bool> isSeen(regions_.size());
    bool isAnyMixed = false;
    forEachInput([&](std::size_t cell, int partition) {
        const std::size_t region = cell / cellsPerRegion;
        const bool isMixed = isSeen[region] && read(regions_[region]) != partition;
        write(regions_[region], isMixed ? unknown : partition);
        isSeen[region] = true;
        isAnyMixed |= isMixed;
    });
    if (!isAnyMixed) return;
    forEachInput([this](std::size_t cell, int partition) {
        if (read(regions_[cell / cellsPerRegion]) == unknown) write(cells_[cell], partition);
    });
}

void PortAtlas::leaveOut(const Port& port) {
    if (findPartition(port) == unknown) return;
    static std::mutex mutex;  // Several partitions may add ports to one region.
    const std::lock_guard lock{mutex};
    const std::size_t cell = cellOf(port) - firstCell_;
    const std::size_t region = cell / cellsPerRegion;
    if (const int partition = read(regions_[region]); partition != unknown) {
        const std::size_t end = std::min((region + 1) * cellsPerRegion, cellCount_);
        for (std::size_t each = region * cellsPerRegion; each != end; ++each) write(cells_[each], partition);
    }
    write(cells_[cell], unknown);
    write(regions_[region], unknown);
}

}  // namespace tickwork::detail
