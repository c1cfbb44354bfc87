#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "study_results.h"

namespace tickwork::detail {

/// How far a setting is from the targets of `repeat-until`.
struct Precision {
    /// Fewer values do not make an interval to stop on: it is too often narrow by chance, and then wrong.
    static constexpr std::size_t fewestValues = 5;

    /// Throws if a target's unit does not fit its result.
    Precision(const StudyResults& study, std::size_t setting);

    bool isTooWide() const { return excess > 1; }
    bool isReached() const { return worst != nullptr && !isTooWide() && unanswered == nullptr; }

    const StudyScalar* worst = nullptr;        ///< Null if the setting has no value for any target.
    double excess = 0;                         ///< Its half-width over the one that is wanted.
    const ResultChoice* unanswered = nullptr;  ///< A target for which the setting has no value.
};

/// What is wrong with the choice at that place, if it matches no result.
std::optional<std::string> describeMismatch(const StudyResults& study, std::size_t place);
/// A sentence for each setting that has not reached its targets, and for each pattern that matches no result.
std::vector<std::string> describeShortfalls(const StudyResults& study);
inline constexpr std::string_view noSpreadRemark =
    "A figure without an interval was the same in all or nearly all of its runs, which does not show how it varies.";
/// Sentences on why some of these scalars have no interval, or on what their intervals leave out.
std::vector<std::string> explainMissingIntervals(const StudyResults& study, std::span<const StudyScalar* const> shown);
/// "**.delay:mean within 2%: reached in 4 of 5 settings, with 10 to 85 repetitions.", or nothing without targets.
std::string describePrecision(const StudyResults& study);

}  // namespace tickwork::detail
