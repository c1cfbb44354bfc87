#pragma once

#include "patterns/pattern_set.h"

#include <tickwork/config/option.h>

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace tickwork::ini {

/// Finds entries by key. Keys hold no variables, so one index serves all the runs of a study.
class EntryIndex {
public:
    using Position = PatternSet::Id;

    /// The entry's key must stay where it is for as long as the index is used.
    void add(const Entry& entry, Position position);
    /// Call this after the last add() and before the first lookup.
    void seal();

    std::optional<Position> findOption(std::string_view name) const;
    void findPerObjectOption(std::string_view object, std::string_view name, PatternSet::Matches& matches) const;
    bool hasPerObjectOptions() const { return !perObjectOptions_.empty(); }
    bool mentions(const Option& option) const;

    bool mayAssignParameter(std::string_view name) const;
    void findParameter(std::string_view modulePath, std::string_view name, PatternSet::Matches& matches) const;

private:
    std::vector<std::pair<std::string_view, Position>> options_;  ///< Sorted.
    std::vector<std::string_view> perObjectNames_;                ///< Sorted, each once.
    std::vector<std::string_view> numberedNames_;                 ///< The option names that hold a digit.
    std::vector<std::string_view> optionPatternKeys_;
    PatternSet optionPatterns_;
    PatternSet perObjectOptions_;
    PatternSet parameters_;
};

}  // namespace tickwork::ini
