#include "figures.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace tickwork::detail {

std::string formatFigure(double value, int digits) {
    if (std::isnan(value)) return "nan";
    const bool isLongWhole = std::abs(value) >= std::pow(10, digits) - 0.5 && std::abs(value) < 1e12;
    return isLongWhole ? fmt::format("{:.0f}", value) : fmt::format("{:.{}g}", value, digits);
}

std::string formatCount(std::size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", fmt::group_digits(count), noun, count == 1 ? "" : "s");
}

std::string formatSpan(Duration span, int digits) {
    struct Step {
        double from;
        double seconds;
        const char* unit;
    };
    constexpr std::array<Step, 6> steps{{{2 * 86400, 86400, "d"},
                                         {3 * 3600, 3600, "h"},
                                         {1, 1, "s"},
                                         {1e-3, 1e-3, "ms"},
                                         {1e-6, 1e-6, "us"},
                                         {1e-12, 1e-9, "ns"}}};
    const double seconds = span.toSeconds();
    const auto step = std::find_if(steps.begin(), steps.end(), [&](const Step& each) { return seconds >= each.from; });
    return step == steps.end() ? "0 s"
                               : fmt::format("{} {}", formatFigure(seconds / step->seconds, digits), step->unit);
}

std::string withoutControls(std::string text) {
    std::ranges::replace_if(
        text, [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
    return text;
}

std::string withUnit(std::string_view text, std::string_view unit) {
    return unit.empty() ? std::string{text} : fmt::format("{} ({})", text, unit);
}

}  // namespace tickwork::detail
