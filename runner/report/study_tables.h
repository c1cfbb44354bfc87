#pragma once

#include <span>
#include <string>

#include "comparison.h"
#include "ranking.h"
#include "study_results.h"

// The parts of the report that are tables.
namespace tickwork::detail {

/// A card for each module, for a study of one setting.
std::string renderScalarTables(const StudyResults& study, std::span<const StudyScalar* const> scalars);
std::string renderDifferences(const StudyResults& study, const Comparison& comparison, const StudyScalar& scalar);
std::string renderRanking(const StudyResults& study, const Ranking& ranking);
/// A folded list of the other scalars' names, in which the page's filter can find them.
std::string renderScalarsLeftOut(const StudyResults& study, std::span<const StudyScalar> shown);

/// Nothing if no run was in real time.
std::string renderLateness(const StudyResults& study);

}  // namespace tickwork::detail
