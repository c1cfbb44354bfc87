#include "profile.h"

#include <tickwork/embedding/simulation.h>

#include <algorithm>
#include <ctime>

#include "event_text.h"

namespace tickwork::detail {
namespace {

constexpr std::chrono::microseconds longStretch{100};
constexpr std::size_t mostProfileRows = 30;

std::chrono::nanoseconds readSystemClock(clockid_t clock) {
    timespec time{};
    ::clock_gettime(clock, &time);
    return std::chrono::seconds{time.tv_sec} + std::chrono::nanoseconds{time.tv_nsec};
}

/// The elements of a vector share their handler, and so a row. Unnamed timers do not.
std::string nameProfileRow(const Event& event) {
    const Member* member = event.getMember();
    if (member != nullptr && member->getKind() != MemberKind::Timer) return member->getName();
    return member != nullptr && member->getName() != "timer" ? "timer " + member->getName() : nameHandler(event);
}

}  // namespace

void Profile::HandlerClock::start() {
    start_ = readSystemClock(CLOCK_MONOTONIC);
    if (start_ - wallAtMark_ < longStretch) return;
    cpuAtMark_ = readSystemClock(CLOCK_THREAD_CPUTIME_ID);
    start_ = wallAtMark_ = readSystemClock(CLOCK_MONOTONIC);
}

Profile::Nanoseconds Profile::HandlerClock::stop() const {
    const Nanoseconds wall = readSystemClock(CLOCK_MONOTONIC) - start_;
    if (wall < longStretch) return wall;
    const Nanoseconds sinceMark = readSystemClock(CLOCK_THREAD_CPUTIME_ID) - cpuAtMark_;
    return std::clamp(sinceMark - (start_ - wallAtMark_), Nanoseconds{}, wall);
}

Profile::Profile(Simulation& simulation) : simulation_(simulation), partitions_(simulation.getPartitionCount()) {
    simulation.addObserver(this);
}

Profile::~Profile() { simulation_.removeObserver(this); }

void Profile::eventStarting(Event& event, const Partition& partition) {
    PartitionCosts& costs = partitions_[partition.getIndex()];
    const Module& module = *event.getModule();
    costs.running = &costs.byClass[&typeid(module)][nameProfileRow(event)];
    ++costs.running->events;
    costs.clock.start();
}

void Profile::eventEnded(const Partition& partition) {
    const PartitionCosts& costs = partitions_[partition.getIndex()];
    costs.running->time += costs.clock.stop();
}

std::string Profile::formatTable() const {
    using Handler = std::pair<std::string, std::string>;
    const auto add = [](Cost& sum, const Cost& part) { sum = {sum.events + part.events, sum.time + part.time}; };
    std::map<Handler, Cost> merged;
    Cost total;
    for (const PartitionCosts& costs : partitions_) {
        for (const auto& [type, handlers] : costs.byClass) {
            for (const auto& [handler, cost] : handlers) {
                add(merged[{demangle(*type), handler}], cost);
                add(total, cost);
            }
        }
    }
    if (total.events == 0) return "No event has run, so there is no profile\n";

    std::vector<std::pair<Handler, Cost>> rows{merged.begin(), merged.end()};
    std::ranges::stable_sort(rows, std::greater{}, [](const auto& row) { return row.second.time; });
    if (rows.size() > mostProfileRows) {
        for (std::size_t i = mostProfileRows; i < rows.size(); ++i)
            add(rows[mostProfileRows - 1].second, rows[i].second);
        rows[mostProfileRows - 1].first = {fmt::format("({} others)", rows.size() - mostProfileRows + 1), ""};
        rows.resize(mostProfileRows);
    }
    rows.emplace_back(Handler{"(all)", ""}, total);

    std::size_t classWidth = 0;
    std::size_t handlerWidth = std::string_view{"Handler"}.size();
    for (const auto& [handler, cost] : rows) {
        classWidth = std::max(classWidth, handler.first.size());
        handlerWidth = std::max(handlerWidth, handler.second.size());
    }
    const auto formatRow = [&](const Handler& handler, const auto&... cells) {
        return fmt::format("{:<{}}  {:<{}}  {:>13}  {:>11}  {:>6}  {:>11}\n", handler.first, classWidth, handler.second,
                           handlerWidth, cells...);
    };
    std::string table = formatRow({"Class", "Handler"}, "Events", "CPU ms", "Share", "ns an event");
    for (const auto& [handler, cost] : rows) {
        const auto time = static_cast<double>(cost.time.count());
        table += formatRow(handler, fmt::to_string(fmt::group_digits(cost.events)), fmt::format("{:.3f}", time / 1e6),
                           fmt::format("{:.1f}%", 100 * time / std::max(static_cast<double>(total.time.count()), 1.0)),
                           fmt::format("{:.0f}", time / static_cast<double>(cost.events)));
    }
    return table;
}

}  // namespace tickwork::detail
