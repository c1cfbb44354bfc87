#pragma once

#include <tickwork/model/date_time.h>

namespace tickwork::calendar {

inline constexpr Duration oneDay = std::chrono::days{1};
inline constexpr Duration oneWeek = std::chrono::weeks{1};
/// 1970-01-05. Whatever repeats by the calendar is counted from here, so that a week starts on Monday at 00:00.
inline constexpr DateTime firstMonday = DateTime{} + oneDay * 4;

/// The remainder, which is not negative even if the time is.
constexpr Duration phaseIn(Duration period, Duration time) {
    const Duration phase = time % period;
    return phase < Duration{} ? phase + period : phase;
}

}  // namespace tickwork::calendar
