#include "parallel/instant_log.h"

#include <tickwork/config/error.h>

#include <algorithm>
#include <tuple>

namespace tickwork::parallel {

void InstantLog::add(const Event& event) {
    constexpr std::size_t longest = std::size_t{1} << 22;
    if (std::exchange(instant_, event.getArrivalTime()) != event.getArrivalTime() || entries_.size() == longest) {
        isWhole_ = entries_.size() != longest || partition_.getTime() != instant_;
        entries_.clear();
    }
    entries_.push_back({event.getPriority().value, event.getOrderKey(), partition_.peekInstantKey()});
}

std::string InstantLog::toBytes() const {
    if (!isWhole_) {
        throw Error(
            "endSimulation() comes after millions of events in one instant, too many for the other partitions to "
            "stop at the same point; call it from a timer a picosecond later");
    }
    std::string bytes;
    encode(bytes, partition_.getTime());
    encode(bytes, entries_);
    return bytes;
}

void InstantLog::follow(std::string_view bytes) {
    instant_ = decode<SimTime>(bytes);
    leaders_ = decode<std::vector<Entry>>(bytes);
    entries_.clear();
}

auto InstantLog::sortKeyOf(const Entry& entry, std::span<const Entry> earlier) {
    const auto isBefore = [](OrderKey key, const Entry& parent) { return key < parent.firstChildKey; };
    const auto pastParent = std::upper_bound(earlier.begin(), earlier.end(), entry.key, isBefore);
    return std::tuple{entry.priority, pastParent == earlier.begin() ? 0 : pastParent[-1].turn, entry.key};
}

bool InstantLog::comesFirst(const Event& event) {
    if (event.getArrivalTime() != instant_ || event.isStop()) return event.getArrivalTime() < instant_;
    Entry own{event.getPriority().value, event.getOrderKey(), partition_.peekInstantKey()};
    for (; leadersRun_ < leaders_.size(); ++leadersRun_) {
        Entry& theirs = leaders_[leadersRun_];
        own.turn = theirs.turn = leadersRun_ + entries_.size() + 1;
        if (sortKeyOf(own, entries_) < sortKeyOf(theirs, std::span{leaders_}.first(leadersRun_))) {
            entries_.push_back(own);
            return true;
        }
    }
    return false;
}

}  // namespace tickwork::parallel
