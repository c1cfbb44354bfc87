#pragma once

#include "runs/plan.h"

#include <tickwork/config/config.h>

#include <atomic>
#include <cstddef>
#include <ctime>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tickwork::ini {

/// One combination of a Plan, with its variables substituted. A Config is a handle to one.
struct Run {
    Run(std::shared_ptr<const Plan> shared, std::size_t runNumber);

    std::span<const Entry> entries() const { return substituted.empty() ? plan->entries : substituted; }
    /// `name` is the option's own, or has a number in place of its `%`.
    const Entry* find(const Option& option, std::string_view name, std::string_view object = {}) const;
    std::string variable(std::string_view name) const;
    std::string expand(std::string_view text) const;

    /// Gives `convert(entry)` for the winning entry or else the default, and nothing if there is neither.
    template <class Result>
    std::optional<Result> read(const Option& option, const Entry* winner, const auto& convert) const {
        if (winner != nullptr && !winner->value.empty()) return convert(*winner);
        const Entry& fallback = option.defaultEntry();
        if (fallback.value.empty()) return std::nullopt;
        return fallback.hadVariables ? convert(Entry{fallback.key, expand(fallback.value)}) : convert(fallback);
    }

    std::shared_ptr<const Plan> plan;
    std::size_t number;
    std::time_t startTime;
    std::optional<Picoseconds> startDate;
    std::vector<Variable> variables;
    std::vector<Entry> substituted;                     ///< Empty if no entry uses variables.
    mutable std::vector<std::atomic<bool>> hasMatched;  ///< For each per-object entry: whether an object fitted it.

private:
    void substituteEntries();
};

std::optional<Picoseconds> readStartDate(const Run& run);
bool isPredefinedVariable(std::string_view name);
/// Like "$gap=20, $0=5".
std::string describeVariables(std::span<const Variable> variables);

}  // namespace tickwork::ini
