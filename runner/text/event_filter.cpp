#include "event_filter.h"

#include <tickwork/config/error.h>
#include <tickwork/model/module.h>

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>

#include "number_text.h"

namespace tickwork::detail {
namespace {

const Option logIntervalsOption{{.name = "cmdenv-log-intervals",
                                 .type = OptionType::Custom,
                                 .doc = "The times that the log is limited to, as in 5s..6s."}};
const Option logEventsOption{{.name = "cmdenv-log-events",
                              .type = OptionType::Custom,
                              .doc = "The events that the log is limited to, as in 7, 100..200."}};
const Option logModulesOption{{.name = "cmdenv-log-modules",
                               .type = OptionType::Custom,
                               .doc = "Patterns for the modules that the log is limited to, with those inside them."}};
const Option traceIntervalsOption{{.name = "trace-recording-intervals",
                                   .type = OptionType::Custom,
                                   .doc = "When the trace is recorded, as in 5s..6s."}};
const Option traceEventsOption{{.name = "trace-recording-events",
                                .type = OptionType::Custom,
                                .doc = "The events that the trace is limited to, as in 7, 100..200."}};
const Option traceModulesOption{
    {.name = "trace-recording-modules",
     .type = OptionType::Custom,
     .doc = "Patterns for the modules that the trace is limited to, with those inside them."}};

/// Calls `take` for each item of a list with commas, which may stand in quotes, and gives its errors their place.
void readFilterItems(const Config& config, const Option& option, const auto& take) {
    const std::string text = boost::trim_copy_if(config.getString(option).value_or(""), boost::is_any_of("\" \t"));
    if (text.empty()) return;
    std::vector<std::string> items;
    for (std::string& item : boost::split(items, text, boost::is_any_of(","))) {
        boost::trim_if(item, boost::is_any_of("\" \t"));
        try {
            take(item);
        } catch (const Error& error) {
            config.find(option)->fail(fmt::format("in '{}': {}", item, error.what()));
        }
    }
}

std::uint64_t parseEventNumber(std::string text, std::optional<std::uint64_t> ifOpen) {
    boost::trim(text);
    if (text.empty() && ifOpen) return *ifOpen;
    if (const auto number = parseNumberText<std::uint64_t>(text)) return *number;
    throw Error("events are written like 7, 100..200, ..200 or 100..");
}

std::pair<std::uint64_t, std::uint64_t> parseEventRange(const std::string& text) {
    const std::size_t dots = text.find("..");
    if (dots == std::string::npos) return {parseEventNumber(text, {}), parseEventNumber(text, {})};
    const std::pair range{parseEventNumber(text.substr(0, dots), 0),
                          parseEventNumber(text.substr(dots + 2), UINT64_MAX)};
    if (range.second < range.first) throw Error("it ends before it starts");
    return range;
}

bool matchesWithin(const PathPattern& pattern, const Module& module) {
    bool isFound = pattern.matches(module.getFullPath());
    module.forEachChild([&](const Module& child) { isFound = isFound || matchesWithin(pattern, child); });
    return isFound;
}

}  // namespace

ModuleChoice::ModuleChoice(const Config& config, const Option& option) : option_(option.name()) {
    readFilterItems(config, option, [this](const std::string& item) { patterns_.emplace_back(item, item); });
}

bool ModuleChoice::contains(const Module& module) const {
    if (patterns_.empty()) return true;
    const std::string path = module.getFullPath();
    return std::ranges::any_of(patterns_, [&](const auto& pattern) { return pattern.second.matches(path); }) ||
           (module.getOwner() != nullptr && contains(*module.getOwner()));
}

std::optional<std::string> ModuleChoice::findUnmatchedPattern(const Module& network) const {
    for (const auto& [text, pattern] : patterns_) {
        if (matchesWithin(pattern, network)) continue;
        return fmt::format("'{}' in {} matches no module that exists at t={}; a path starts with '{}.' or '**.'", text,
                           option_, network.simTime(), network.getName());
    }
    return std::nullopt;
}

EventFilter EventFilter::ofLog(const Config& config) {
    return {config, logIntervalsOption, logEventsOption, logModulesOption};
}

EventFilter EventFilter::ofTrace(const Config& config) {
    return {config, traceIntervalsOption, traceEventsOption, traceModulesOption};
}

EventFilter::EventFilter(const Config& config, const Option& times, const Option& events, const Option& modules)
    : times_(config, times), modules_(config, modules) {
    readFilterItems(config, events, [this](const std::string& item) { events_.push_back(parseEventRange(item)); });
}

bool EventFilter::coversNow(const Partition& partition) const {
    const std::uint64_t event = partition.getEventNumber();
    const auto holdsEvent = [event](const auto& range) { return event >= range.first && event <= range.second; };
    return times_.contains(partition.getTime()) && (events_.empty() || std::ranges::any_of(events_, holdsEvent));
}

}  // namespace tickwork::detail
