#include <tickwork/schedulers/lateness.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace tickwork {

void Lateness::add(Nanoseconds lateness, bool isPastTolerance) {
    const auto value = static_cast<std::uint64_t>(lateness.count());
    const int dropped = std::max(63 - precision - std::countl_zero(value), 0);
    ++buckets_[(dropped << precision) + (value >> dropped)];
    ++count_;
    countPastTolerance_ += isPastTolerance ? 1 : 0;
    max_ = std::max(max_, lateness);
}

Lateness::Nanoseconds Lateness::getPercentile(double percent) const {
    const double rank = std::max(std::ceil(static_cast<double>(count_) * percent / 100), 1.0);
    std::uint64_t seen = 0;
    for (int bucket = 0; bucket < static_cast<int>(buckets_.size()); ++bucket) {
        seen += buckets_[bucket];
        if (seen == count_) break;
        if (static_cast<double>(seen) < rank) continue;
        const int dropped = std::max((bucket >> precision) - 1, 0);
        const std::int64_t lowest = std::int64_t{bucket - (dropped << precision)} << dropped;
        return Nanoseconds{lowest + (std::int64_t{1} << dropped) / 2};
    }
    return max_;
}

}  // namespace tickwork
