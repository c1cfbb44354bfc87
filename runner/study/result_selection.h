#pragma once

#include <tickwork/runner/run_summary.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "goals.h"

namespace tickwork::detail {

/// Where a scalar is shown, from the most prominent place down.
enum class Standing {
    Chosen,
    Ordinary,
    Member,     ///< Of a family that is shown folded.
    Redundant,  ///< The fold of a family whose members are all shown.
};

Standing standingOf(const SummaryScalar& scalar);
/// The order of showing: by standing and choice, then the nearest to the top of the tree, where pooled results are.
bool isShownBefore(const SummaryScalar& a, const SummaryScalar& b);
/// True for the figures that every statistic records, and that people seldom look at first, unless they were chosen.
bool isMinor(const SummaryScalar& scalar);

/// "total of 200 modules" or "total of up to 200 modules", or nothing for a scalar that was not folded.
std::string describeFolding(const SummaryScalar& scalar, bool areSomeFewer = false);

struct ScalarSelection {
    std::vector<SummaryScalar> scalars;
    std::vector<std::string> leftOut;  ///< Their paths, without those that are part of a family's.
};

/// The chosen scalars of a run and the most prominent others, up to `room`. A family is there both folded and, as far
/// as there is room, one by one, because its size in other runs decides which of the two a study shows.
ScalarSelection selectScalars(const ResultData& data, const StudyGoals& goals, std::size_t room);

/// The order of histograms and vectors: the chosen ones, then the first members of every family before the second.
struct PlotRank {
    PlotRank(const StudyGoals& goals, std::string_view modulePath, std::string_view resultName);
    bool operator<(const PlotRank& other) const;

    std::size_t choice;
    double numbers;
    std::size_t depth;
    std::string module;
    std::string name;
};

}  // namespace tickwork::detail
