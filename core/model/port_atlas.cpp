#include <tickwork/detail/port_atlas.h>
#include <tickwork/model/input.h>

#include <algorithm>

namespace tickwork::detail {

static_assert(sizeof(Input<void>) >= 64);

PortAtlas::PortAtlas(std::vector<const Port*> inputs) {
    if (inputs.empty()) return;
    // The heap may have parts that lie far apart, and the table must not span the gaps.
    const std::size_t middle = cellOf(*inputs[inputs.size() / 2]);
    const std::size_t reach = 64 * inputs.size() + (std::size_t{1} << 16);
    std::erase_if(inputs, [&](const Port* input) { return cellOf(*input) - middle + reach > 2 * reach; });

    const auto [first, last] = std::minmax_element(inputs.begin(), inputs.end(), std::less{});
    firstCell_ = cellOf(**first);
    cells_ = decltype(cells_)(cellOf(**last) - firstCell_ + 1);
    regions_ = decltype(regions_)(cells_.size() / cellsPerRegion + 1);
    std::vector<bool> isRegionSeen(regions_.size());
    for (const Port* input : inputs) {
        const int partition = input->getOwner()->getPartition().getIndex();
        const std::size_t cell = cellOf(*input) - firstCell_;
        const std::size_t region = cell / cellsPerRegion;
        write(cells_[cell], partition);
        write(regions_[region], !isRegionSeen[region] || read(regions_[region]) == partition ? partition : unknown);
        isRegionSeen[region] = true;
    }
}

void PortAtlas::leaveOut(const Port& input) {
    if (findPartition(input) == unknown) return;
    const std::size_t cell = cellOf(input) - firstCell_;
    write(cells_[cell], unknown);
    write(regions_[cell / cellsPerRegion], unknown);
}

}  // namespace tickwork::detail
