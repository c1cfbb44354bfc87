#pragma once

#include <string>
#include <vector>

#include "report/chart.h"
#include "results/study_results.h"

namespace tickwork::detail {

/// "load = 0.5, servers = 2", without the variable at `skipped`.
std::string describeSetting(const StudyResults& study, const StudySetting& setting, std::size_t skipped = SIZE_MAX);

/// How a study's settings spread over a chart: the variable with the most values runs along the x axis, and each
/// combination of the others is a curve.
class SweepLayout {
public:
    /// The study must have a variable.
    explicit SweepLayout(const StudyResults& study);

    Chart plot(const StudyScalar& scalar) const;
    std::size_t countCurvesLeftOut() const { return curves_.size() - std::min(curves_.size(), Chart::colours); }

private:
    struct Curve {
        std::string label;
        std::vector<std::size_t> settings;
    };

    void placeAlong(std::size_t variable);

    const StudyResults& study_;
    ChartAxis axis_;
    std::vector<double> xOfSetting_;
    std::vector<Curve> curves_;
};

/// One histogram or vector, with a curve for each of a few settings.
struct ResultPlot {
    std::string module;
    std::string name;
    Chart chart;
    std::string note = {};
};

/// Each curve is from the first repetition of its setting. Of many settings, an even spread is shown.
std::vector<ResultPlot> plotHistograms(const StudyResults& study);
std::vector<ResultPlot> plotVectors(const StudyResults& study);

}  // namespace tickwork::detail
