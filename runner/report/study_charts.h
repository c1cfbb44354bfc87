#pragma once

#include <cstddef>
#include <nlohmann/json_fwd.hpp>
#include <string>

#include "ranking.h"
#include "study_results.h"

// The data of the charts, in the forms that the modules in page/ read.
namespace tickwork::detail {

/// The variables and the settings, as the type Study in page/study.js has them.
nlohmann::json describeStudy(const StudyResults& study, const std::optional<Ranking>& ranking);

/// JSON has no infinities, so they are text. NaN is null.
nlohmann::json encodeNumber(double value);

std::string renderScalarChart(const StudyScalar& scalar);

/// The cards of the histograms or the vectors, with a curve from one repetition of each setting.
struct PlotCards {
    std::string html;
    std::size_t leftOut = 0;
};
PlotCards renderHistograms(const StudyResults& study);
PlotCards renderVectors(const StudyResults& study);
/// Two cards for each resource, with its load and its wait by hour of the week.
PlotCards renderWeeks(const StudyResults& study);
/// One card, with the Gantt charts of the first few settings by rank. It is empty if no run has activities.
std::string renderGanttChart(const StudyResults& study, const std::optional<Ranking>& ranking);

}  // namespace tickwork::detail
