#pragma once

#include <cstddef>
#include <nlohmann/json_fwd.hpp>
#include <string>

#include "study_results.h"

// The data of the charts, in the forms that page/plots.js reads.
namespace tickwork::detail {

/// The settings, and how they spread over a chart: the variable with the most values runs along the x axis, and each
/// combination of the others is a curve.
nlohmann::json describeSweep(const StudyResults& study);

/// JSON has no infinities, so they are text. NaN is null.
nlohmann::json encodeNumber(double value);

std::string renderScalarChart(const StudyResults& study, const StudyScalar& scalar);

/// The cards of the histograms or the vectors, with a curve from the first repetition of each setting.
struct PlotCards {
    std::string html;
    std::size_t leftOut = 0;
};
PlotCards renderHistograms(const StudyResults& study);
PlotCards renderVectors(const StudyResults& study);

/// Only so many settings keep their histograms and vectors.
bool hasPlots(const StudySetting& setting);

}  // namespace tickwork::detail
