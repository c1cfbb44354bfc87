#include "runs/plan.h"

#include "text.h"

#include <algorithm>

namespace tickwork::ini {

Plan::Plan(std::shared_ptr<const Document> source, std::string_view section, Expansion expansion)
    : document(std::move(source)), sectionName(section), entries(document->commandLine) {
    for (const std::uint32_t number : document->chainOf(section)) {
        const std::vector<Entry>& own = document->sections[number].entries;
        sectionStarts.push_back(entries.size());
        entries.insert(entries.end(), own.begin(), own.end());
    }

    IterationScanner scanner;
    for (EntryIndex::Position position = 0; position < entries.size(); ++position) {
        Entry& entry = entries[position];
        const bool isInherited = sectionStarts.size() > 1 && position >= sectionStarts[1];
        const bool hasNoEffect =
            (entry.key == "abstract" && isInherited) || (entry.key == "extends" && entry.location.isCommandLine());
        if (!hasNoEffect) at(entry, [&] { index.add(entry, position); });
        entry.hadVariables = entry.value.find("${") != npos;
        if (entry.hadVariables && expansion == Expansion::Full) templates.push_back({position, scanner.scan(entry)});
    }
    index.seal();
    if (expansion == Expansion::None) return;

    const auto find = [&](std::string_view name) -> const Entry* {
        const auto position = index.findOption(name);
        return position && !entries[*position].value.empty() ? &entries[*position] : nullptr;
    };
    const LoopOptions shape{find("repeat"), find("constraint"), find("iteration-nesting-order")};
    std::vector<Iteration> iterations = scanner.take();
    if (!iterations.empty() || shape.repeat != nullptr || shape.constraint != nullptr ||
        shape.nestingOrder != nullptr) {
        loops.emplace(std::move(iterations), shape);
    }
}

bool Plan::areInSameSection(std::size_t first, std::size_t second) const {
    const auto nextSection = [&](std::size_t position) {
        return std::upper_bound(sectionStarts.begin(), sectionStarts.end(), position);
    };
    return nextSection(first) == nextSection(second);
}

}  // namespace tickwork::ini
