#include "activity_writer.h"

#include <tickwork/config/dates.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

namespace tickwork::detail {
namespace {

/// Puts the cell that starts at `start` in quotes, if it needs them. Each cell of text starts with the network's name,
/// so a spreadsheet takes none for a formula.
void quoteLastCell(std::string& row, std::size_t start) {
    const auto isSpecial = [](char c) { return c <= ',' && (c == ',' || c == '"' || c == '\n' || c == '\r'); };
    if (std::ranges::none_of(std::string_view{row}.substr(start), isSpecial)) return;
    row.replace(start, std::string::npos, '"' + boost::replace_all_copy(row.substr(start), "\"", "\"\"") + '"');
}

}  // namespace

ActivityWriter::ActivityWriter(std::string path, const Config& run)
    : ResultWriter(std::move(path), "case,resource,unit,requested,started,ended,outcome\n"),
      startDate_(run.getStartDate()) {}

void ActivityWriter::record(const Activity& activity) {
    const std::lock_guard lock{mutex_};
    row_.assign(activity.modulePath) += '.';
    row_.append(activity.processName) += '#';
    row_ += fmt::format_int{activity.processNumber}.c_str();
    quoteLastCell(row_, 0);
    row_ += ',';
    row_ += activity.resourcePath;
    quoteLastCell(row_, row_.size() - activity.resourcePath.size());
    row_ += ',';
    if (activity.unit) row_ += fmt::format_int{*activity.unit}.c_str();
    addTime(activity.requested);
    addTime(activity.started);
    addTime(activity.ended);
    row_ += ',';
    row_.append(outcomeNames.at(static_cast<std::size_t>(activity.outcome))) += '\n';
    add(row_);
}

void ActivityWriter::addTime(std::optional<SimTime> time) {
    row_ += ',';
    if (!time) return;
    if (!startDate_) {
        row_ += time->sinceEpoch().toDecimal();
        return;
    }
    constexpr std::int64_t day = 86'400 * ticksPerSecond;
    const Picoseconds date = *startDate_ + time->ticks();
    if (date < latestMidnight_ || date >= latestMidnight_ + day) {
        latestMidnight_ = date - (date % day + day) % day;
        latestDate_ = formatDate(latestMidnight_);
        latestDate_.replace(latestDate_.rfind(' '), std::string::npos, "T");
    }
    const std::int64_t microseconds = static_cast<std::int64_t>(date - latestMidnight_) / 1'000'000;
    const std::int64_t seconds = microseconds / 1'000'000;
    // fmt takes several times as long for these digits, which are most of the cost of a row.
    char clock[] = "00:00:00.000000";
    const auto writeDigits = [&clock](std::size_t last, auto number) {
        for (auto rest = static_cast<unsigned>(number); rest != 0; rest /= 10)
            clock[last--] = static_cast<char>('0' + rest % 10);
    };
    writeDigits(1, seconds / 3600);
    writeDigits(4, seconds / 60 % 60);
    writeDigits(7, seconds % 60);
    writeDigits(14, microseconds % 1'000'000);
    row_.append(latestDate_).append(clock, sizeof clock - 1);
}

}  // namespace tickwork::detail
