#include <tickwork/config/dates.h>
#include <tickwork/config/error.h>
#include <tickwork/embedding/simulation.h>
#include <tickwork/model/date_time.h>

#include <ostream>

#include "calendar/periods.h"

namespace tickwork {

DateTime::DateTime(std::chrono::year_month_day date, Duration timeOfDay) {
    if (!date.ok()) {
        throw Error(fmt::format("there is no date {}-{:02}-{:02}", int{date.year()}, unsigned{date.month()},
                                unsigned{date.day()}));
    }
    since1970_ = Duration{std::chrono::sys_days{date}.time_since_epoch()} + timeOfDay;
}

std::chrono::sys_days DateTime::day() const {
    return std::chrono::sys_days{(since1970_ - timeOfDay()).to<std::chrono::days>()};
}

Duration DateTime::timeOfDay() const { return calendar::phaseIn(calendar::oneDay, since1970_); }
Duration DateTime::timeOfWeek() const { return calendar::phaseIn(calendar::oneWeek, *this - calendar::firstMonday); }
std::string DateTime::str() const { return formatDate(since1970_.ticks()); }
std::ostream& operator<<(std::ostream& out, DateTime time) { return out << time.str(); }

DateTime startDateOf(const Config& config) { return DateTime{} + Duration::fromTicks(config.requireStartDate()); }

DateTime dateTimeOf(const Module& module) { return dateTimeOf(module, module.simTime()); }

DateTime dateTimeOf(const Module& module, SimTime time) {
    return startDateOf(module.getSimulation()->getConfig()) + time.sinceEpoch();
}

SimTime simTimeOf(const Module& module, DateTime time) {
    return SimTime{time - startDateOf(module.getSimulation()->getConfig())};
}

}  // namespace tickwork
