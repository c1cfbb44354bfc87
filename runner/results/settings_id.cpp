#include "settings_id.h"

#include <fmt/format.h>
#include <tickwork/config/error.h>
#include <tickwork/config/input_cache.h>
#include <tickwork/embedding/simulation.h>
#include <tickwork/extension/checkpoints.h>
#include <tickwork/extension/outside_input.h>
#include <tickwork/model/registry.h>

#include <algorithm>
#include <filesystem>
#include <unordered_set>
#include <vector>

#include "libraries.h"

namespace tickwork::detail {
namespace {

/// The options that cannot change a result. A final `*` stands for any ending. An option that is not listed is taken
/// for a setting, which errs on the safe side.
constexpr std::string_view optionsWithoutEffectOnResults[] = {
    // Which runs there are.
    "abstract", "constraint", "description", "extends", "iteration-nesting-order", "repeat", "repeat-limit",
    "repeat-until", "select-best", "settings-file",
    // What is shown of them.
    "compare", "summary-results", "titles",
    // Which files there are, and what they are called.
    "experiment-label", "measurement-label", "output-csv-file", "output-scalar-file", "output-trace-file",
    "output-vector-file", "record-csv-results", "record-input", "record-scalar-results", "record-vector-results",
    "replication-label", "result-dir", "resultdir-subdivision", "runnumber-width", "output-activity-file",
    "record-activities",
    // Logging and debugging.
    "cmdenv-*", "control-*", "debug-*", "display-*", "fingerprint", "module-eventlog-recording", "record-fingerprint",
    "record-trace", "trace-*",
    // How the same answer is reached.
    "checkpoint-*", "futureeventset-class", "load-libs", "lockstep-timeout", "output-vectors-memory-limit", "parsim-*",
    "partition-id", "vector-buffer"};

std::string_view lastPartOfKey(std::string_view key) { return key.substr(key.rfind('.') + 1); }

bool canChangeResults(const Config& run, const Entry& entry) {
    const std::string_view name = lastPartOfKey(entry.key);
    const bool isPlainOption = name.size() == entry.key.size();
    // One of OMNeT++'s, which has no effect here.
    if (isPlainOption && Option::find(name) == nullptr) return false;
    if (!isPlainOption && name.find('-') == std::string_view::npos) return true;
    if (name == "scheduler-class") {
        return entry.value.find("SequentialScheduler") == std::string::npos &&
               entry.value.find("ParallelScheduler") == std::string::npos;
    }
    // Beside a limit on simulated time, these can only make a run partial.
    if (name == "cpu-time-limit" || name == "real-time-limit") {
        const std::string limit = run.getOptionText("sim-time-limit");
        return limit.empty() || limit.starts_with('-');
    }
    return std::ranges::none_of(optionsWithoutEffectOnResults, [name](std::string_view listed) {
        return listed.ends_with('*') ? name.starts_with(listed.substr(0, listed.size() - 1)) : name == listed;
    });
}

/// Any module class may be a part of the network, since the ini file can choose it with `typename`.
std::string findBuildOfModel(const Config& run) {
    std::vector<const void*> addresses = TypeEntry::list(typeid(ClassRegistration));
    addresses.push_back(&options::network);  // Tickwork's own library.
    // A program that names no network builds one itself.
    if (run.find(options::network) == nullptr) addresses.push_back(nullptr);
    return os::findBuildIds(addresses);
}

}  // namespace

std::string computeSettingsId(const Config& run) {
    std::vector<const Entry*> settings;
    std::unordered_set<std::string_view> keys;
    for (const Entry& entry : run.entries()) {
        if (keys.insert(entry.key).second && canChangeResults(run, entry)) settings.push_back(&entry);
    }
    // Order matters only among keys that can fit the same thing, so a value counts the same on the command line.
    const auto nameOf = [](const Entry* entry) { return lastPartOfKey(entry->key); };
    const auto fitsManyNames = [&](const Entry* entry) {
        return nameOf(entry).find_first_of("*?{}[]\\") != std::string_view::npos;
    };
    if (std::none_of(settings.begin(), settings.end(), fitsManyNames)) {
        std::stable_sort(settings.begin(), settings.end(), [&](auto* a, auto* b) { return nameOf(a) < nameOf(b); });
    }
    std::string text = findBuildOfModel(run);
    for (const Entry* entry : settings) {
        text += fmt::format("\n{}={}", entry->key, run.getCommonValue(*entry));
        for (const std::string& path : run.listInputFiles(*entry)) text += InputCache::findDigest(path).value_or("");
    }
    return formatChecksum(text);
}

std::vector<InputFile> listFilesOfOptions(Simulation& simulation) {
    const Config& run = simulation.getConfig();
    std::vector<InputFile> files;
    for (const Option* option : Option::all()) {
        if (option->spec().type != OptionType::Filename || option->spec().perObject) continue;
        const Entry* entry = run.find(*option);
        // A replay reads the recording, and any other run may write it.
        const bool isInput = option->name() == "input-recording-file"
                                 ? simulation.getOutsideInput().isReplaced()
                                 : entry != nullptr && canChangeResults(run, *entry);
        const std::string path = isInput ? run.getString(*option).value_or("") : "";
        const std::optional<std::string> digest = path.empty() ? std::nullopt : InputCache::findDigest(path);
        if (!digest) continue;
        // A run may go on from its own checkpoint, which it replaces.
        Checkpoints& checkpoints = simulation.getCheckpoints();
        std::error_code missing;
        if (checkpoints.areOn() && std::filesystem::equivalent(path, checkpoints.getLatestFile(), missing)) continue;
        files.push_back({std::filesystem::absolute(path).lexically_normal(), *digest});
    }
    return files;
}

}  // namespace tickwork::detail
