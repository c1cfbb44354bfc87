#pragma once

#include <tickwork/config/config.h>
#include <tickwork/config/path_pattern.h>
#include <tickwork/config/unit.h>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tickwork::detail {

/// How narrow `repeat-until` wants an interval: its half-width, as a share of the mean or as a quantity.
struct Tolerance {
    std::string text;  ///< "2%", "5ms".
    double amount = 0;
    bool isRelative = false;
    Unit unit = {};
};

/// A pattern for results. Without a colon it also stands for all figures of the statistics that it matches.
struct ResultChoice {
    /// `path` is like "Net.sink.delay:mean".
    bool matches(std::string_view path) const;

    std::string text;
    PathPattern scalars;
    PathPattern statistics;              ///< The pattern up to its colon.
    std::optional<Tolerance> tolerance;  ///< For one of `repeat-until`.
};

/// What a section asks of its study, with `summary-results`, `repeat-until` and `compare`.
struct StudyGoals {
    /// Throws if one of them is malformed.
    explicit StudyGoals(const Config& config);

    /// The place of the first choice that matches, or else SummaryScalar::unchosen.
    std::size_t chooseScalar(std::string_view module, std::string_view name) const;
    /// The same for a histogram or vector, which goes with any figure of its statistic.
    std::size_t choosePlot(std::string_view module, std::string_view name) const;
    bool hasTargets() const { return !choices.empty() && choices.front().tolerance; }
    /// True if `summary-results` is set.
    bool isSelective() const { return !choices.empty() && !choices.back().tolerance; }

    std::vector<ResultChoice> choices;  ///< Those of `repeat-until` first.
    std::string comparedVariable;       ///< Empty if there is none.
};

/// "delay" for "delay:mean", and nothing for a scalar that is no part of a statistic.
std::string_view statisticOf(std::string_view name);

}  // namespace tickwork::detail
