#include "report/chart.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <tickwork/detail/accumulators.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "report/html.h"
#include "results/study_results.h"

namespace tickwork::detail {
namespace {

constexpr double chartHeight = 215;
constexpr double chartTop = 26;
constexpr double chartBottom = chartHeight - 36;
constexpr double characterWidth = 6.4;

bool isPlottable(double value) { return std::abs(value) < 1e300; }

/// Maps the values of one axis to fractions of its length, and chooses its ticks.
class ChartScale {
public:
    struct Tick {
        double value;
        std::string text;
    };

    ChartScale(const ChartAxis& axis, Extremes range, double margin) : unit_(axis.unit) {
        if (!axis.categories.empty()) {
            chooseCategories(axis.categories);
            return;
        }
        isLogarithmic_ = axis.mayBeLogarithmic && range.getMin() > 0 && range.getMax() >= 100 * range.getMin();
        if (axis.includesZero && !isLogarithmic_) range.add(0);
        low_ = warp(range.getMin());
        high_ = warp(range.getMax());
        const double magnitude = std::max(std::abs(low_), std::abs(high_));
        if (high_ - low_ <= magnitude * 1e-12 || magnitude < 1e-290) {
            high_ += magnitude < 1e-290 ? 1 : magnitude / 10;
            low_ -= magnitude / 10;
        }
        const double extra = (high_ - low_) * margin;
        if (low_ != 0 || isLogarithmic_ || !axis.includesZero) low_ -= extra;
        high_ += extra;
        isLogarithmic_ ? chooseDecades() : chooseRoundTicks();
    }

    double fractionOf(double value) const { return std::clamp((warp(value) - low_) / (high_ - low_), 0.0, 1.0); }
    const std::vector<Tick>& getTicks() const { return ticks_; }
    std::string title(const std::string& label) const {
        const bool needsBrackets = !label.empty() && !unit_.empty();
        return escapeHtml(needsBrackets ? fmt::format("{} ({})", label, unit_) : label + unit_, 50);
    }

private:
    double warp(double value) const { return isLogarithmic_ ? std::log10(std::max(value, 1e-300)) : value; }

    void chooseCategories(const std::vector<std::string>& categories) {
        low_ = -0.5;
        high_ = static_cast<double>(categories.size()) - 0.5;
        const std::size_t stride = (categories.size() + 7) / 8;
        for (std::size_t i = 0; i < categories.size(); i += stride) {
            ticks_.push_back({static_cast<double>(i), escapeHtml(categories[i], 44 * stride / categories.size())});
        }
    }

    void chooseDecades() {
        const int stride = static_cast<int>((high_ - low_) / 6) + 1;
        for (int power = static_cast<int>(std::ceil(low_)); power <= high_; power += stride) {
            ticks_.push_back({std::pow(10, power), formatFigure(std::pow(10, power))});
        }
    }

    void chooseRoundTicks() {
        const double magnitude = std::max(std::abs(low_), std::abs(high_));
        double factor = 1;
        for (const char* smaller : {"ms", "µs", "ns"}) {
            if ((factor == 1 && unit_ != "s") || magnitude * factor >= 1) break;
            factor *= 1000;
            unit_ = smaller;
        }
        const double rough = (high_ - low_) / (magnitude > 1e5 * (high_ - low_) ? 3 : 6);  // long labels need room
        const double decade = std::pow(10, std::floor(std::log10(rough)));
        const double step = decade * (rough <= decade ? 1 : rough <= 2 * decade ? 2 : rough <= 5 * decade ? 5 : 10);
        const int digits = std::max(5, static_cast<int>(std::log10(magnitude / step)) + 2);
        for (auto i = static_cast<std::int64_t>(std::ceil(low_ / step)); static_cast<double>(i) * step <= high_; ++i) {
            const double value = static_cast<double>(i) * step;
            ticks_.push_back({value, formatFigure(value * factor, digits)});
        }
    }

    std::string unit_;
    bool isLogarithmic_ = false;
    double low_ = 0;
    double high_ = 1;
    std::vector<Tick> ticks_;
};

class ChartPainter {
public:
    ChartPainter(const Chart& chart, double width, const Extremes& xRange, const Extremes& yRange)
        : chart_(chart),
          xScale_(chart.x, xRange, chart.style == Chart::Style::Estimates ? 0.06 : 0),
          yScale_(chart.y, yRange, 0.05),
          right_(width - 14) {
        for (const auto& tick : yScale_.getTicks()) {
            left_ = std::max(left_, 10 + characterWidth * static_cast<double>(tick.text.size()));
        }
    }

    std::string paintAxes() const {
        std::string svg;
        for (const auto& tick : yScale_.getTicks()) {
            svg += fmt::format(
                "<path class='grid' d='M{:.1f} {:.1f}H{}'/><text class='end' x='{:.1f}' y='{:.1f}'>{}</text>", left_,
                toY(tick.value), right_, left_ - 6, toY(tick.value) + 4, tick.text);
        }
        for (const auto& tick : xScale_.getTicks()) {
            svg += fmt::format("<path class='grid' d='M{0:.1f} {1}V{2}'/><text x='{0:.1f}' y='{3}'>{4}</text>",
                               toX(tick.value), chartTop, chartBottom + 4, chartBottom + 16, tick.text);
        }
        return svg + fmt::format("<text x='{:.1f}' y='{}'>{}</text><text class='start' x='0' y='15'>{}</text>\n",
                                 (left_ + right_) / 2, chartHeight - 4, xScale_.title(chart_.x.label),
                                 yScale_.title(chart_.y.label));
    }

    std::string paintCurve(const ChartCurve& curve, std::size_t index) const {
        const bool hasCategories = !chart_.x.categories.empty();
        const std::string path = tracePath(curve);
        std::string svg = fmt::format("<g class='c{}'>", curve.colour % Chart::colours);
        if (chart_.style == Chart::Style::Bins) svg += fmt::format("<path class='area' d='{}'/>", path);
        if (!hasCategories) {
            svg += fmt::format("<path class='curve{}' d='{}'/>", curve.points.size() > 200 ? " dense" : "", path);
        }
        if (chart_.style == Chart::Style::Estimates || curve.points.size() == 1) {
            // Side by side within a category, so that no interval hides another.
            const double middle = static_cast<double>(chart_.curves.size() - 1) / 2;
            const double shift = hasCategories ? (static_cast<double>(index) - middle) * 7 : 0;
            for (const ChartPoint& point : curve.points) svg += paintDot(point, shift);
        }
        return svg + "</g>\n";
    }

private:
    double toX(double value) const { return std::lerp(left_, right_, xScale_.fractionOf(value)); }
    double toY(double value) const { return std::lerp(chartBottom, chartTop, yScale_.fractionOf(value)); }

    std::string tracePath(const ChartCurve& curve) const {
        const bool hasSteps = chart_.style == Chart::Style::Steps || chart_.style == Chart::Style::Bins;
        std::string path;
        bool isDrawing = false;
        for (const ChartPoint& point : curve.points) {
            if (!isPlottable(point.x)) continue;
            if (isDrawing && hasSteps) path += fmt::format("H{:.1f}", toX(point.x));
            if (isPlottable(point.y)) {
                path += isDrawing && hasSteps
                            ? fmt::format("V{:.1f}", toY(point.y))
                            : fmt::format("{}{:.1f} {:.1f}", isDrawing ? 'L' : 'M', toX(point.x), toY(point.y));
            }
            isDrawing = isPlottable(point.y);
        }
        return path;
    }

    std::string paintDot(const ChartPoint& point, double shift) const {
        if (!isPlottable(point.x) || !isPlottable(point.y)) return {};
        const double x = toX(point.x) + shift;
        std::string svg;
        if (point.halfWidth > 0 && isPlottable(point.halfWidth)) {
            svg = fmt::format("<path class='curve' d='M{:.1f} {:.1f}h6m-3 0V{:.1f}m-3 0h6'/>", x - 3,
                              toY(point.y - point.halfWidth), toY(point.y + point.halfWidth));
        }
        return svg + fmt::format("<circle class='dot' cx='{:.1f}' cy='{:.1f}' r='3'><title>{}</title></circle>", x,
                                 toY(point.y), escapeHtml(point.tooltip));
    }

    const Chart& chart_;
    ChartScale xScale_;
    ChartScale yScale_;
    double left_ = 28;
    double right_;
};

}  // namespace

std::string Chart::render(double width) const {
    Extremes xRange;
    Extremes yRange;
    for (const ChartCurve& curve : curves) {
        for (const ChartPoint& point : curve.points) {
            if (!isPlottable(point.x) || !isPlottable(point.y)) continue;
            const double reach = isPlottable(point.halfWidth) ? point.halfWidth : 0;
            xRange.add(point.x);
            yRange.add(point.y - reach);
            yRange.add(point.y + reach);
        }
    }
    if (std::isnan(xRange.getMin())) return "<p>No values to plot.</p>\n";

    const ChartPainter painter{*this, width, xRange, yRange};
    std::string svg = fmt::format("<svg role='img' viewBox='0 0 {} {}'>{}", width, chartHeight, painter.paintAxes());
    std::array<std::string, colours> legend;  // by colour, whatever the order of painting
    for (std::size_t i = 0; i < curves.size(); ++i) {
        svg += painter.paintCurve(curves[i], i);
        if (curves[i].label.empty()) continue;
        legend.at(curves[i].colour % colours) += fmt::format(
            "<span><i class='c{}'></i>{}</span>", curves[i].colour % colours, escapeHtml(curves[i].label, 80));
    }
    return fmt::format("{}</svg><div class='legend'>{}</div>\n", svg, fmt::join(legend, ""));
}

}  // namespace tickwork::detail
