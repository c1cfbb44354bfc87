#include "unused_keys.h"

#include <tickwork/config/parameter_lookup.h>
#include <tickwork/embedding/results.h>
#include <tickwork/embedding/simulation.h>

#include <algorithm>

#include "console.h"

namespace tickwork::detail {
namespace {

/// True for a key that starts with a plain name other than the network's, and so fits no module that could be added.
bool startsOutside(std::string_view key, const Module& network) {
    const std::string_view start = key.substr(0, key.find('.'));
    return start.find_first_of("*?{[\\") == std::string_view::npos && start != network.getName();
}

}  // namespace

CommandLineKeyCheck::CommandLineKeyCheck(Simulation& simulation) : simulation_(simulation) {
    simulation.addLifecycleListener(this);
}

void CommandLineKeyCheck::lifecycleEvent(LifecycleEvent event) {
    const bool isOver = event == LifecycleEvent::PreNetworkFinish && !simulation_.getResults().isPartial();
    if (!isOver && event != LifecycleEvent::PostNetworkSetup) return;
    const Module& network = *simulation_.getNetwork();
    const auto isDecided = [&](const Entry& entry) {
        return entry.location.isCommandLine() && entry.key.find('.') != std::string::npos &&
               (isOver || startsOutside(entry.key, network));
    };
    // Looking for unused keys takes time, which most runs need not spend.
    const std::span<const Entry> entries = simulation_.getConfig().entries();
    if (std::none_of(entries.begin(), entries.end(), isDecided)) return;
    for (const Finding& finding : simulation_.findUnusedEntries()) {
        if (finding.isError && isDecided(*finding.entry)) throw Error(finding.message);
    }
}

std::vector<UnusedKey> listUnusedKeys(const Simulation& simulation) {
    std::vector<UnusedKey> keys;
    for (Finding& finding : simulation.findUnusedEntries()) {
        keys.push_back({finding.entry->location.str() + ' ' + finding.entry->key, std::move(finding.message)});
    }
    return keys;
}

void UnusedKeyWarnings::addRun(const std::vector<UnusedKey>& unusedKeys) {
    if (!keys_) keys_ = unusedKeys;
    std::set<std::string_view> places;
    for (const UnusedKey& key : unusedKeys) places.insert(key.place);
    std::erase_if(*keys_, [&](const UnusedKey& key) { return !places.contains(key.place); });
}

void UnusedKeyWarnings::print(bool isFinal) {
    if (!keys_) return;
    for (const UnusedKey& key : *keys_) {
        if (warnedPlaces_.insert(key.place).second) printWarning(isFinal ? key.message : "so far, " + key.message);
    }
}

std::vector<std::string> UnusedKeyWarnings::printSoFar(const Simulation& simulation) {
    UnusedKeyWarnings warnings;
    warnings.keys_ = listUnusedKeys(simulation);
    warnings.print(false);
    return {warnings.warnedPlaces_.begin(), warnings.warnedPlaces_.end()};
}

}  // namespace tickwork::detail
