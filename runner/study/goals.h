#pragma once

#include <tickwork/config/config.h>
#include <tickwork/config/path_pattern.h>
#include <tickwork/config/unit.h>

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tickwork {
struct SummaryScalar;
}

namespace tickwork::detail {

/// A width or a bound in a goal, such as "2%" or "5ms".
struct GoalAmount {
    /// In the result's unit, where 2% is 0.02. Throws if the two units do not fit.
    double inUnitOf(const SummaryScalar& scalar) const;

    std::string text;
    double amount = 0;
    bool isPercent = false;
    Unit unit = {};
};

/// A pattern for results. Without a colon it also stands for all figures of the statistics that it matches, and without
/// a dot it stands for the network's own results.
struct ResultPattern {
    explicit ResultPattern(const std::string& written);

    /// `path` is like "Net.sink.delay:mean".
    bool matches(std::string_view path) const;

    std::string text;
    PathPattern scalars;
    PathPattern statistics;  ///< The pattern up to its colon.
};

/// A result that a goal names.
struct ResultChoice : ResultPattern {
    const Option* option = nullptr;                      ///< The one that names it.
    std::optional<GoalAmount> tolerance = std::nullopt;  ///< What follows `within`.
    std::optional<GoalAmount> bound = std::nullopt;      ///< For a constraint of `select-best`.
    bool isHigherBetter = false;                         ///< For `max`, and for a constraint with `>` or `>=`.
    bool allowsEqual = false;                            ///< For a constraint with `<=` or `>=`.
};

/// What a section asks of its study, with `summary-results`, `repeat-until`, `select-best` and `compare`.
struct StudyGoals {
    /// Throws if one of them is malformed.
    explicit StudyGoals(const Config& config);

    /// The place of the first choice that matches, or else SummaryScalar::unchosen.
    std::size_t chooseScalar(std::string_view module, std::string_view name) const;
    /// The same for a histogram or vector, which goes with any figure of its statistic.
    std::size_t choosePlot(std::string_view module, std::string_view name) const;
    bool hasTargets() const { return !choices.empty() && choices.front().option == &options::repeatUntil; }
    bool selectsBest() const { return !choices.empty() && choices.front().option == &options::selectBest; }
    /// True if only the chosen results are to be shown.
    bool isSelective() const { return !choices.empty() && choices.back().option != &options::repeatUntil; }

    /// The targets of `repeat-until`, or the objective and then the constraints of `select-best`. Those of
    /// `summary-results` follow.
    std::vector<ResultChoice> choices;
    std::string comparedVariable;  ///< Empty if there is none.
};

/// Gives `use` each item of an option that holds for the whole study, without blanks around it. Commas in quotes or
/// brackets part no items. What `use` throws gets the option's place.
void forEachStudyItem(const Config& config, const Option& option, const std::function<void(const std::string&)>& use);
/// The name without any `$`. Throws unless it is an iteration variable of the section.
std::string requireVariable(const Config& config, std::string_view name);

/// "delay" for "delay:mean", and nothing for a scalar that is no part of a statistic.
std::string_view statisticOf(std::string_view name);

}  // namespace tickwork::detail
