#pragma once

#include <tickwork/model/time.h>

#include <cstddef>
#include <string>
#include <string_view>

namespace tickwork::detail {

/// For people: so many significant digits, but a whole number in full.
std::string formatFigure(double value, int digits = 5);
/// "1 run", "2 runs".
std::string formatCount(std::size_t count, std::string_view noun);
/// "250 ms", "5000 s", "365 d".
std::string formatSpan(Duration span, int digits = 5);
/// Control characters, which a terminal would obey, become question marks.
std::string withoutControls(std::string text);
/// "delay (ms)", or the text alone.
std::string withUnit(std::string_view text, std::string_view unit);

}  // namespace tickwork::detail
