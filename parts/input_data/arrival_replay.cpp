#include <tickwork/config/input_cache.h>
#include <tickwork/embedding/simulation.h>
#include <tickwork/extension/state_stream.h>
#include <tickwork/model/arrival_replay.h>
#include <tickwork/model/log.h>

#include <algorithm>

#include "input_data/cell_dates.h"
#include "input_data/column_notes.h"
#include "input_data/table_calls.h"

namespace tickwork {

struct ArrivalReplay::Schedule {
    Table table;
    std::vector<std::pair<SimTime, std::size_t>> rowsByTime;
};

namespace {

std::vector<SimTime> readArrivalTimes(const Module& reader, const Table& table, const std::string& column) {
    const bool isPair = column.find(" + ") != std::string::npos;
    std::vector<SimTime> times;
    if (isPair || csv::WrittenDate::parse(table.row(0).get<std::string>(column))) {
        for (const DateTime time : csv::readTimestamps(table, column)) times.push_back(simTimeOf(reader, time));
    } else if (table.getUnit(column).isNone() &&
               table.row(0).get<std::string>(column).find_first_not_of("0123456789.,") == std::string::npos) {
        table.row(0).fail(column,
                          "a bare number is no time; if it is a date, save it as text such as 2027-03-01 08:30, and if "
                          "it counts from the start of the run, add its unit to the column's name, as in [min]");
    } else {
        for (const Duration time : table.column<Duration>(column)) times.emplace_back(time);
    }
    return times;
}

}  // namespace

ArrivalReplay::ArrivalReplay(Module* owner, std::string_view name, Handler handler)
    : Member(owner, name, MemberKind::Other),
      handler_(std::move(handler)),
      file_(owner, getName() + ".file", {.doc = "The table whose rows arrive."}),
      column_(owner, getName() + ".column", {.doc = "The table's column of arrival times."}),
      timer_(owner, getName() + ".next", [this] { arrive(); }) {
    attachIfLate();
}

void ArrivalReplay::attach() {
    const std::string& column = column_();
    const Table table = csv::applySkipping(
        {getOwner(), resolveInputPath(file_.getIniFile(), file_()), csv::optionsFor(column)}, column);
    Schedule schedule{table, {}};
    const std::vector<SimTime> times = readArrivalTimes(*getOwner(), table, column);
    for (std::size_t row = 0; row < times.size(); ++row) schedule.rowsByTime.emplace_back(times[row], row);
    next_ = static_cast<std::size_t>(
        std::ranges::count_if(times, [&](SimTime time) { return time < getOwner()->simTime(); }));
    if (std::ranges::max(times) < getOwner()->getSimulation()->getStartTime()) {
        throw Error(
            fmt::format("every row of {} lies before the start of the run, so {} has no arrivals; set start-date to "
                        "the table's first day",
                        file_(), getFullPath()));
    }
    std::ranges::sort(schedule.rowsByTime);
    const std::optional<SimTime> limit = getOwner()->getSimulation()->getTimeLimit();
    if (limit && next_ < times.size() && schedule.rowsByTime[next_].first > *limit) {
        // This is no error, as a short trial run may well end before the first row.
        const auto [time, row] = schedule.rowsByTime[next_];
        writeWarning(*getOwner(),
                     fmt::format("no row of {} lies within the run, so {} has no arrivals; the next is on line {}, at "
                                 "{}; check start-date and sim-time-limit",
                                 file_(), getFullPath(), table.row(row).getLine(),
                                 getOwner()->getSimulation()->getConfig().formatTime(time.ticks())));
    }
    schedule_ = std::make_shared<const Schedule>(std::move(schedule));
    waitForNext();
}

std::size_t ArrivalReplay::getRemaining() const { return schedule_ ? schedule_->rowsByTime.size() - next_ : 0; }

void ArrivalReplay::saveState(StateWriter& out) const { out.write(std::uint64_t{getRemaining()}); }

void ArrivalReplay::restoreState(StateReader& in) {
    const auto remaining = in.take<std::uint64_t>();
    StateReader::require(remaining <= schedule_->rowsByTime.size());
    next_ = schedule_->rowsByTime.size() - remaining;
}

void ArrivalReplay::waitForNext() {
    if (getRemaining() > 0) timer_.scheduleAt(schedule_->rowsByTime[next_].first);
}

void ArrivalReplay::arrive() {
    const std::size_t row = schedule_->rowsByTime.at(next_++).second;
    waitForNext();
    handler_(schedule_->table.row(row));
}

}  // namespace tickwork
