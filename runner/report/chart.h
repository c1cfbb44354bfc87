#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace tickwork::detail {

struct ChartAxis {
    std::string label;
    std::string unit = {};
    std::vector<std::string> categories = {};  ///< If there are any, coordinates are indices into them.
    bool mayBeLogarithmic = false;             ///< It is, if the values are positive and span many decades.
    bool includesZero = false;
};

struct ChartPoint {
    double x = 0;
    double y = 0;  ///< One that is not finite leaves a gap.
    double halfWidth = 0;
    std::string tooltip = {};
};

struct ChartCurve {
    std::string label;
    std::vector<ChartPoint> points;
    std::size_t colour = 0;
};

struct Chart {
    enum class Style {
        Estimates,  ///< Dots with error bars, joined unless the x axis has categories.
        Line,
        Steps,  ///< Each value holds until the next point.
        Bins,   ///< Filled steps.
    };
    static constexpr std::size_t colours = 8;

    /// Inline SVG, and a legend if the curves have labels.
    std::string render(double width) const;

    Style style;
    ChartAxis x;
    ChartAxis y;
    std::vector<ChartCurve> curves = {};
};

}  // namespace tickwork::detail
