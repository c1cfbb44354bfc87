#include "replay/live_settings.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

namespace tickwork::detail {
namespace {

bool shapesEvents(std::string_view key) {
    constexpr std::array options{"num-rngs",   "open-outputs",   "restore-from", "rng-class",
                                 "start-date", "sim-start-time", "warmup-period"};
    // A key with a dot is that of a parameter, or of an option of some module.
    return key.find('.') != std::string_view::npos || key.starts_with("seed-") ||
           std::ranges::find(options, key) != options.end();
}

}  // namespace

SettingsRecord recordSettings(const Config& config) {
    SettingsRecord record;
    for (const Entry& entry : config.entries()) {
        if (!shapesEvents(entry.key)) continue;
        record.entries.push_back({entry.key, entry.value, entry.location.file ? *entry.location.file : ""});
    }
    // By default the seed set is the run's number, which a replay need not share.
    if (config.find(options::seedSet) == nullptr && config.runNumber() != 0)
        record.entries.push_back({"seed-set", config.variable("seedset"), {}});
    return record;
}

Config addLiveSettings(const Config& config, const SettingsRecord& live) {
    using KeyAndValue = std::pair<std::string_view, std::string_view>;
    const std::span<const Entry> own = config.entries();
    std::set<KeyAndValue> liveEntries;
    for (const RecordedEntry& entry : live.entries) liveEntries.emplace(entry.key, entry.value);
    std::map<KeyAndValue, std::size_t> ownPositions;
    std::set<std::string_view> changedKeys;
    for (std::size_t position = 0; position < own.size(); ++position) {
        const KeyAndValue entry{own[position].key, own[position].value};
        ownPositions.emplace(entry, position);
        if (!liveEntries.contains(entry)) changedKeys.insert(entry.first);
    }

    std::vector<Entry> merged;
    std::vector<Entry> lacking;
    std::size_t copied = 0;
    const auto mergeUpTo = [&](std::size_t end) {
        for (; copied < end; ++copied) merged.push_back(own[copied]);
        merged.insert(merged.end(), lacking.begin(), lacking.end());
        lacking.clear();
    };
    for (const auto& [key, value, file] : live.entries) {
        if (const auto shared = ownPositions.find({key, value}); shared != ownPositions.end()) {
            mergeUpTo(shared->second);
        } else if (!changedKeys.contains(key)) {
            const auto name = file.empty() ? nullptr : std::make_shared<const std::string>(file);
            lacking.push_back({key, value, {Location::Origin::Recording, name}});
        }
    }
    mergeUpTo(own.size());
    return merged.size() == own.size() ? config : config.withEntries(std::move(merged));
}

}  // namespace tickwork::detail
