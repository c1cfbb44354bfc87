#include "watchdog.h"

#include "event_loop.h"

#include <algorithm>

namespace tickwork::detail {
namespace {

const Option cpuTimeLimitOption{{.name = "cpu-time-limit",
                                 .type = OptionType::Time,
                                 .doc = "Stop once the thread that runs the events has used this much CPU time."}};
const Option wallTimeLimitOption{{.name = "real-time-limit",
                                  .type = OptionType::Time,
                                  .doc = "Stop once the events have taken this much wall time."}};

constexpr Watchdog::Budget unlimitedBudget = std::chrono::years{100};

/// A negative limit is none, as in OMNeT++.
Watchdog::Budget readBudget(const Config& config, const Option& option) {
    const Duration limit = Duration::fromTicks(config.getPicoseconds(option).value_or(-1));
    return limit < Duration{} || limit > unlimitedBudget ? unlimitedBudget : limit.to<Watchdog::Budget>();
}

}  // namespace

std::unique_ptr<Watchdog> Watchdog::makeIfNeeded(const Config& config, EventLoop& loop) {
    const Budget cpu = readBudget(config, cpuTimeLimitOption);
    const Budget wall = readBudget(config, wallTimeLimitOption);
    return std::min(cpu, wall) == unlimitedBudget ? nullptr : std::make_unique<Watchdog>(loop, cpu, wall);
}

Watchdog::Watchdog(EventLoop& loop, Budget cpu, Budget wall)
    : loop_(loop), cpuLeft_(cpu), wallLeft_(wall), thread_([this](const std::stop_token& stop) { watch(stop); }) {}

void Watchdog::resume() {
    const std::lock_guard lock{mutex_};
    interval_ = Interval{};
    if (std::min(cpuLeft_, wallLeft_) <= Budget{}) charge();
}

void Watchdog::pause() {
    const std::lock_guard lock{mutex_};
    charge();
    interval_.reset();
}

std::string_view Watchdog::describeLimit() {
    const std::lock_guard lock{mutex_};
    return cpuLeft_ <= wallLeft_ ? "CPU time limit reached" : "wall time limit reached";
}

void Watchdog::charge() {
    if (!interval_) return;
    const Budget cpu = interval_->cpuClock.read();
    const auto wall = std::chrono::steady_clock::now();
    cpuLeft_ -= cpu - std::exchange(interval_->cpuStart, cpu);
    wallLeft_ -= wall - std::exchange(interval_->wallStart, wall);
    if (std::min(cpuLeft_, wallLeft_) <= Budget{}) loop_.raise(EventLoop::OutOfTime);
}

void Watchdog::watch(const std::stop_token& stop) {
    // A thread uses CPU time no faster than the wall clock runs, so neither budget can be spent before this wakes.
    constexpr Budget shortestSleep = std::chrono::milliseconds{1};
    std::unique_lock lock{mutex_};
    while (!loop_.isRaised(EventLoop::OutOfTime)) {
        const Budget sleep = std::max(shortestSleep, std::min(cpuLeft_, wallLeft_));
        if (stopping_.wait_for(lock, stop, sleep, [&stop] { return stop.stop_requested(); })) return;
        charge();
    }
}

}  // namespace tickwork::detail
