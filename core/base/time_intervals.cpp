#include <tickwork/config/error.h>
#include <tickwork/extension/time_intervals.h>

#include "list_items.h"

namespace tickwork {
namespace {

SimTime parseIntervalEnd(const std::string& text, SimTime ifOpen) {
    if (boost::trim_copy(text).empty()) return ifOpen;
    const Value value = Expression::parse(text).evaluate();
    const bool needsUnit = value.isNumber() && value.unit().isNone();
    const Value time = needsUnit ? Expression::parse(fmt::format("({}) * 1s", text)).evaluate() : value;
    return SimTime::fromTicks(time.toPicoseconds());
}

}  // namespace

std::pair<SimTime, SimTime> TimeIntervals::parse(const std::string& item) {
    const std::size_t dots = item.find("..");
    if (dots == std::string::npos) throw Error{"an interval is written like 1s..2s, ..2s or 1s.."};
    const SimTime first = parseIntervalEnd(item.substr(0, dots), SimTime{-Duration::never()});
    const SimTime last = parseIntervalEnd(item.substr(dots + 2), SimTime::never());
    if (last < first) throw Error{"it ends before it starts"};
    return {first, last};
}

TimeIntervals::TimeIntervals(const Config& config, const Option& option, std::string_view object) {
    const Entry* entry = config.isSetAnywhere(option) ? config.find(option, object) : nullptr;
    if (entry == nullptr || entry->isDefault()) return;
    for (const std::string& item : detail::splitListItems(entry->value)) {
        try {
            intervals_.push_back(parse(item));
        } catch (const Error& error) {
            entry->fail(fmt::format("in the interval '{}': {}", item, error.what()));
        }
    }
    std::sort(intervals_.begin(), intervals_.end());
}

SimTime TimeIntervals::findEnd(SimTime time) const {
    for (const auto& [first, last] : intervals_) {
        if (first <= time) time = std::max(time, last);
    }
    return intervals_.empty() ? SimTime::never() : time;
}

}  // namespace tickwork
