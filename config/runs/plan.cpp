#include "runs/plan.h"

#include "runs/settings_file.h"
#include "text.h"

#include <tickwork/config/option.h>

#include <algorithm>

namespace tickwork::ini {
namespace {

/// Settings that are compared share their random numbers, and added repetitions must change no earlier run. These
/// defaults are entries like any other, so that result files tell of them and --resume compares them.
void shareRandomNumbersIfNeeded(std::vector<Entry>& entries) {
    const auto find = [&](const Option& option) { return std::ranges::find(entries, option.name(), &Entry::key); };
    const auto isSet = [&](const Option& option) {
        return find(option) != entries.end() && !find(option)->value.empty();
    };
    const auto setDefault = [&](const Option& option, const char* value) {
        if (find(option) == entries.end()) entries.push_back({std::string{option.name()}, {}});
        if (!isSet(option)) find(option)->value = value;
    };
    if (!isSet(options::repeatUntil) && !isSet(options::compare) && !isSet(options::selectBest)) return;
    setDefault(options::seedSet, "${repetition}");
    setDefault(options::streamPerParameter, "true");
}

}  // namespace

Plan::Plan(std::shared_ptr<const Document> source, std::string_view section, Expansion expansion)
    : document(std::move(source)), sectionName(section), entries(document->commandLine) {
    for (const std::uint32_t number : document->chainOf(section)) {
        const std::vector<Entry>& own = document->sections[number].entries;
        sectionStarts.push_back(entries.size());
        entries.insert(entries.end(), own.begin(), own.end());
    }
    if (expansion == Expansion::Full) shareRandomNumbersIfNeeded(entries);

    IterationScanner scanner;
    for (EntryIndex::Position position = 0; position < entries.size(); ++position) {
        Entry& entry = entries[position];
        const bool isInherited = sectionStarts.size() > 1 && position >= sectionStarts[1];
        const bool hasNoEffect =
            (entry.key == "abstract" && isInherited) || (entry.key == "extends" && entry.location.isCommandLine());
        if (!hasNoEffect) blame(entry, [&] { index.add(entry, position); });
        entry.hadVariables = entry.value.find("${") != npos;
        if (entry.hadVariables && expansion == Expansion::Full) templates.push_back({position, scanner.scan(entry)});
    }
    index.seal();
    if (expansion == Expansion::None) return;

    const auto find = [&](std::string_view name) -> const Entry* {
        const auto position = index.findOption(name);
        return position && !entries[*position].value.empty() ? &entries[*position] : nullptr;
    };
    LoopOptions shape{find("repeat"), find("constraint"), find("iteration-nesting-order")};
    if (find("repeat-until") != nullptr || find("select-best") != nullptr) {
        // Every run that may be needed has a number. With the repetitions outermost, the limit changes none of them.
        static const Entry repetitionsOutermost{"iteration-nesting-order", "repetition"};
        shape.repeat = find("repeat-limit") != nullptr ? find("repeat-limit") : &options::repeatLimit.defaultEntry();
        if (shape.nestingOrder == nullptr) shape.nestingOrder = &repetitionsOutermost;
    }
    std::vector<Iteration> iterations = scanner.take();
    if (const Entry* file = find("settings-file")) addSettingsFile(*file, iterations);
    if (!iterations.empty() || shape.repeat != nullptr || shape.constraint != nullptr ||
        shape.nestingOrder != nullptr) {
        loops.emplace(std::move(iterations), shape);
    }
}

Plan::Plan(const Plan& original, std::vector<Entry> otherEntries)
    : document(original.document), sectionName(original.sectionName), entries(std::move(otherEntries)) {
    for (EntryIndex::Position position = 0; position < entries.size(); ++position) {
        sectionStarts.push_back(position);
        blame(entries[position], [&] { index.add(entries[position], position); });
    }
    index.seal();
}

bool Plan::areInSameSection(std::size_t first, std::size_t second) const {
    const auto nextSection = [&](std::size_t position) {
        return std::upper_bound(sectionStarts.begin(), sectionStarts.end(), position);
    };
    return nextSection(first) == nextSection(second);
}

}  // namespace tickwork::ini
