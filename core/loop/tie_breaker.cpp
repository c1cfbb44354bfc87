#include <tickwork/config/error.h>
#include <tickwork/detail/tie_breaker.h>

#include <bit>

namespace tickwork::detail {

void TieBreaker::chooseSenderOrder(std::uint32_t modules) {
    outsideRank_ = SenderRank{modules};
    rankUnit_ = OrderKey{1} << (64 - std::bit_width(modules + 1));
    mostCalls_ = rankUnit_ - reservedKeys;
}

void TieBreaker::throwOutOfKeys() const {
    throw Error(fmt::format(
        "a partition has made {} scheduling calls, which is all that `tie-order = sender` can tell apart in "
        "a network of this size; use more partitions, or `tie-order = scheduled`",
        calls_));
}

}  // namespace tickwork::detail
