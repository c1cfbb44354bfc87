#pragma once

#include <tickwork/config/entry.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tickwork::ini {

inline constexpr std::string_view generalSection = "General";

struct Section {
    std::string name;
    std::vector<Entry> entries = {};
    std::vector<std::uint32_t> chain = {};  ///< The sections to search, this one first.
};

/// Ini files as they were read.
struct Document {
    std::vector<Section> sections;  ///< In order of first appearance.
    std::map<std::string, std::uint32_t, std::less<>> sectionNumbers;
    std::vector<Entry> commandLine;
    std::vector<Entry> linesInComments;  ///< See LogicalLines. The key has the whole line.
    std::string firstFile;
    std::string lastFile;

    /// An unknown name is an error.
    std::uint32_t findSection(std::string_view name) const;
    /// As findSection, but `General` need not exist, and then has an empty chain.
    std::span<const std::uint32_t> chainOf(std::string_view name) const;
    /// Works out every section's chain from the `extends` entries.
    void resolveInheritance();
};

}  // namespace tickwork::ini
