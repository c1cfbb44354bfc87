#include "journal.h"

#include <fmt/compile.h>
#include <tickwork/config/error.h>
#include <tickwork/model/process.h>

#include <algorithm>

#include "event_text.h"
#include "json_string.h"

namespace tickwork::control {
namespace {

using detail::jsonString;

/// One event's sends, and its lines, are cut off beyond this.
constexpr std::size_t mostBytesOfList = 256 << 10;
constexpr std::size_t longestLogLine = 2000;
constexpr std::size_t mostCachedNames = 100'000;

/// Up to the list of sends.
std::string beginEntry(Event& event, const Partition& partition, std::uint64_t number, std::string_view module) {
    std::string handler = detail::nameHandler(event);
    if (const std::uint64_t process = detail::findProcessOf(event).getNumber()) {
        handler += fmt::format(" {}{}", process, detail::describeEndedWait(event));
    }
    return fmt::format(FMT_COMPILE(R"([{},"{}",{},{},{},{},{},)"), number,
                       event.getArrivalTime().sinceEpoch().toDecimal(), module, jsonString(handler),
                       jsonString(detail::describeMessageOf(event)), partition.countCalls(),
                       partition.getCallOf(event.getOrderKey()));
}

std::string_view withoutLastComma(std::string_view list) { return list.substr(0, list.size() - 1); }

}  // namespace

Journal::Journal(Simulation& simulation, Setting setting, bool isBeforeInitialisation)
    : simulation_(simulation), setting_(std::move(setting)) {
    if (simulation.getPartitionCount() > 1) throw Error("a parallel run has no one order of events to list");
    if (!isBeforeInitialisation) setting_.firstEvent = std::max(setting_.firstEvent, simulation.getEventNumber() + 1);
    if (setting_.firstEvent == 0) {
        open_ = {0, fmt::format(R"([0,"{}",{},"initialisation","",0,null,)",
                                simulation.getStartTime().sinceEpoch().toDecimal(), nameOf(*simulation.getNetwork()))};
        isOpenWanted_ = !setting_.filter;
    }
    try {
        simulation.tapLog(
            [this](const Module& module, LogLevel level, std::string_view text) { addLine(module, level, text); });
    } catch (const Error&) {  // A module's cmdenv-log-level is wrong.
        simulation.tapLog({});
        throw;
    }
    simulation.addObserver(this);
}

Journal::~Journal() {
    simulation_.tapLog({});
    simulation_.removeObserver(this);
}

std::string Journal::describePending(Event& event, const Partition& partition) {
    return beginEntry(event, partition, partition.getEventNumber() + 1, jsonString(event.getModule()->getFullPath())) +
           "[],[]]";
}

const std::string& Journal::nameOf(const Module& module) {
    if (names_.size() >= mostCachedNames && !setting_.numbersModules) names_.clear();
    const auto [found, isNew] = names_.try_emplace(&module);
    if (!isNew) return found->second;
    if (!setting_.numbersModules) return found->second = jsonString(module.getFullPath());
    paths_.push_back(module.getFullPath());
    return found->second = std::to_string(paths_.size() - 1);
}

void Journal::eventStarting(Event& event, const Partition& partition) {
    closeEntry();
    const std::uint64_t number = partition.getEventNumber();
    if (number < setting_.firstEvent) return;
    open_ = {number, beginEntry(event, partition, number, nameOf(*event.getModule()))};
    isOpenWanted_ = !setting_.filter || setting_.filter->matches(event);
}

void Journal::messageSent(const Module& sender, Event& delivery, const Partition& partition) {
    if (!open_ || sends_.size() > mostBytesOfList) return;
    const bool isMatch = setting_.filter && setting_.filter->matches(delivery);
    // A followed process may send anything, but of a followed message's sender only that message is of interest.
    if (setting_.filter && !isMatch && !isOpenWanted_) return;
    isOpenWanted_ = true;
    fmt::format_to(std::back_inserter(sends_), FMT_COMPILE("[{},{},"), partition.getCallOf(delivery.getOrderKey()),
                   nameOf(sender));
    fmt::format_to(std::back_inserter(sends_), FMT_COMPILE(R"({},"{}",{}],)"), nameOf(*delivery.getModule()),
                   delivery.getArrivalTime().sinceEpoch().toDecimal(), jsonString(detail::describeMessageOf(delivery)));
}

void Journal::addLine(const Module& module, LogLevel level, std::string_view text) {
    if (!open_ || lines_.size() > mostBytesOfList) return;
    lines_ += fmt::format(R"([{},"{}",{}],)", nameOf(module), getLogLevelName(level),
                          jsonString(text.substr(0, longestLogLine)));
}

void Journal::closeEntry() {
    if (!open_) return;
    if (isOpenWanted_) {
        open_->json.append("[").append(withoutLastComma(sends_)).append("],[");
        open_->json.append(withoutLastComma(lines_)).append("]]");
        bytes_ += entries_.emplace_back(std::move(*open_)).json.size();
    }
    open_.reset();
    sends_.clear();
    lines_.clear();
    for (; entries_.size() > setting_.mostEntries || bytes_ > setting_.mostBytes; entries_.pop_front()) {
        bytes_ -= entries_.front().json.size();
        setting_.firstEvent = entries_.front().event + 1;
    }
}

std::string Journal::read(std::uint64_t firstEvent, std::size_t most) {
    closeEntry();
    auto entry = std::ranges::lower_bound(entries_, firstEvent, {}, &Entry::event);
    if (const auto count = static_cast<std::size_t>(entries_.end() - entry); count > most) {
        entry += static_cast<std::ptrdiff_t>(count - most);
    }
    std::string list = "[";
    for (; entry != entries_.end(); ++entry) list.append(list.size() > 1 ? "," : "").append(entry->json);
    return list += ']';
}

}  // namespace tickwork::control
