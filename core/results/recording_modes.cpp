#include "recording_modes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <tickwork/config/error.h>

#include <algorithm>
#include <charconv>
#include <optional>

#include "list_items.h"

namespace tickwork::detail {

std::optional<double> parsePercentileMode(std::string_view name) {
    if (!name.starts_with('p')) return std::nullopt;
    double percent = 0;
    const auto [end, error] = std::from_chars(name.begin() + 1, name.end(), percent);
    if (error != std::errc{} || end != name.end() || !(percent >= 0 && percent <= 100)) return std::nullopt;
    return percent;
}

namespace {

RecordingModes parseModeName(std::string_view name, const RecordingModes& declared, const Entry& entry) {
    using Modes = RecordingModes;
    const std::vector<double> usual{Modes::usualPercentiles.begin(), Modes::usualPercentiles.end()};
    if (name == "default") return declared;
    if (name == "percentiles") return {0, usual};
    if (name == "all") {
        return {static_cast<std::uint16_t>(declared.bits | Modes::bitsOf(Modes::Vector, Modes::Histogram)), usual};
    }
    // OMNeT++'s names.
    if (name == "avg") return {Modes::bitsOf(Modes::Mean)};
    if (name == "stats") {
        return {Modes::bitsOf(Modes::Count, Modes::Sum, Modes::Mean, Modes::Stddev, Modes::Min, Modes::Max)};
    }
    if (const auto* known = std::find(Modes::names.begin(), Modes::names.end(), name); known != Modes::names.end()) {
        return {Modes::bitsOf(known - Modes::names.begin())};
    }
    if (const auto percent = parsePercentileMode(name)) return {0, {*percent}};

    std::vector<std::string> candidates{Modes::names.begin(), Modes::names.end()};
    candidates.insert(candidates.end(), {"percentiles", "default", "all"});
    entry.fail(fmt::format("'{}' is no recording mode ({}, or p0 to p100){}", name, fmt::join(candidates, ", "),
                           suggestNames(name, candidates)));
}

}  // namespace

void RecordingModes::add(const RecordingModes& other) {
    bits |= other.bits;
    percentiles.insert(percentiles.end(), other.percentiles.begin(), other.percentiles.end());
    std::sort(percentiles.begin(), percentiles.end());
    percentiles.erase(std::unique(percentiles.begin(), percentiles.end()), percentiles.end());
}

RecordingModes RecordingModes::changedBy(const Entry& entry) const {
    const std::vector<std::string> items = splitListItems(entry.value);
    const auto isChange = [](std::string_view item) { return item.starts_with('+') || item.starts_with('-'); };
    RecordingModes result = items.empty() || isChange(items.front()) ? *this : RecordingModes{};
    for (const std::string& item : items) {
        if (item == "-" || item == "none") {
            result = {};
            continue;
        }
        const RecordingModes named = parseModeName(boost::trim_copy(item.substr(isChange(item) ? 1 : 0)), *this, entry);
        if (!item.starts_with('-')) {
            result.add(named);
            continue;
        }
        result.bits = static_cast<std::uint16_t>(result.bits & ~named.bits);
        for (const double percent : named.percentiles) std::erase(result.percentiles, percent);
    }
    return result;
}

}  // namespace tickwork::detail
