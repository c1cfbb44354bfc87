#pragma once

#include "reader/document.h"
#include "runs/entry_index.h"
#include "runs/loop_nest.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tickwork::ini {

/// What all the runs of one section share. Its parts point into each other, so it stays where it is made.
struct Plan {
    enum class Expansion { Full, None };

    /// A value that uses variables, in which every `${...}` is a plain reference.
    struct Template {
        EntryIndex::Position position;
        std::string text;
    };

    Plan(std::shared_ptr<const Document> source, std::string_view section, Expansion expansion = Expansion::Full);
    /// For one run of that section with other entries, which are not searched for variables.
    Plan(const Plan& original, std::vector<Entry> otherEntries);
    Plan(const Plan&) = delete;
    Plan& operator=(const Plan&) = delete;

    /// Whether both entries stand in one section, or both on the command line.
    bool areInSameSection(std::size_t first, std::size_t second) const;

    std::shared_ptr<const Document> document;
    std::string sectionName;
    std::vector<Entry> entries;              ///< As they were written.
    std::vector<std::size_t> sectionStarts;  ///< Positions in `entries`.
    std::vector<Template> templates;         ///< In the order of the entries.
    EntryIndex index;
    std::optional<LoopNest> loops;  ///< Nothing stands for one run without iterations.
};

}  // namespace tickwork::ini
