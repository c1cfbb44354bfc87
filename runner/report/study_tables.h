#pragma once

#include <span>
#include <string>

#include "comparison.h"
#include "study_results.h"

// The parts of the report that are tables.
namespace tickwork::detail {

/// A card for each module, for a study of one setting.
std::string renderScalarTables(const StudyResults& study, std::span<const StudyScalar* const> scalars);
std::string renderDifferences(const Comparison& comparison, const StudyScalar& scalar);

/// Nothing if no run was in real time.
std::string renderLateness(const StudyResults& study);

}  // namespace tickwork::detail
