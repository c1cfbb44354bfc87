#include <tickwork/config/blame.h>
#include <tickwork/embedding/results.h>
#include <tickwork/embedding/simulation.h>
#include <tickwork/extension/processor.h>
#include <tickwork/model/registry.h>
#include <tickwork/schedulers/real_time_scheduler.h>

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <typeinfo>

namespace tickwork {
namespace {

using std::chrono::nanoseconds;

const Option scalingOption{{.name = "realtimescheduler-scaling",
                            .type = OptionType::Double,
                            .defaultValue = "1",
                            .doc = "How many times as fast as the wall clock to run. 0 means 1."}};
const Option startAtOption{{.name = "realtimescheduler-start-at",
                            .type = OptionType::Time,
                            .doc = "Run flat out up to this simulated time, and in real time from there."}};
const Option onLagOption{{.name = "realtimescheduler-on-lag",
                          .type = OptionType::String,
                          .defaultValue = "catch-up",
                          .doc = "Past the tolerance: catch-up omits waits, slip moves the base time, stop fails."}};
const Option lagToleranceOption{{.name = "realtimescheduler-lag-tolerance",
                                 .type = OptionType::Time,
                                 .defaultValue = "10ms",
                                 .doc = "An event later than this counts as late, and triggers the policy."}};
const Option waitModeOption{{.name = "realtimescheduler-wait",
                             .type = OptionType::String,
                             .defaultValue = "adaptive",
                             .doc = "How to wait: adaptive (sleep, then spin briefly), sleep or spin."}};
const Option waitWhenIdleOption{{.name = "realtimescheduler-wait-when-idle",
                                 .type = OptionType::Bool,
                                 .defaultValue = "false",
                                 .doc = "Keep waiting for outside input when no event is pending."}};
const Option pinnedCpuOption{
    {.name = "realtimescheduler-cpu", .type = OptionType::Integer, .doc = "Pin the loop's thread to this CPU."}};
const Option threadPriorityOption{{.name = "realtimescheduler-priority",
                                   .type = OptionType::Integer,
                                   .doc = "Give the loop's thread this SCHED_FIFO priority, from 1 to 99."}};

using ChoiceNames = std::array<std::string_view, 3>;
constexpr ChoiceNames lagPolicyNames{"catch-up", "slip", "stop"};
constexpr ChoiceNames waitModeNames{"adaptive", "sleep", "spin"};

/// Bounds the CPU time that an event costs on a machine whose wake-ups are erratic.
constexpr nanoseconds widestSpinMargin = std::chrono::microseconds{150};

/// After a sleep the caches are cold, and ending the wait and taking the event need microseconds. So both are done this
/// long before the event is due, and a bare spin follows.
constexpr nanoseconds lastSpin = std::chrono::microseconds{5};

/// A second for each tick of the clock. No run keeps up with that, so whoever asks for it means "flat out".
constexpr double rushingScaling = 1e9;

template <class Enum>
Enum readChoice(const Config& config, const Option& option, const ChoiceNames& names) {
    const auto* found = std::find(names.begin(), names.end(), *config.getString(option));
    if (found == names.end()) config.find(option)->fail(fmt::format("the choices are {}", fmt::join(names, ", ")));
    return static_cast<Enum>(found - names.begin());
}

double checkScaling(double scaling) {
    if (!std::isfinite(scaling) || scaling < 0) {
        throw Error(fmt::format("the scaling must be finite and not negative, and {} is not", scaling));
    }
    return scaling == 0 ? 1 : scaling;
}

/// To three digits.
Duration roundForDisplay(nanoseconds time) {
    std::int64_t unit = 1;
    while (time.count() / unit >= 1000) unit *= 10;
    return nanoseconds{(time.count() + unit / 2) / unit * unit};
}

}  // namespace

Event* RealTimeScheduler::takeNextEvent() {
    if (const auto lag = std::exchange(lastLag_, {})) lateness_.add(*lag, *lag > tolerance_);
    if (scaling_ != pace_.scaling) pace_ = getPace();

    const Event* next = guessNextEvent();
    if (next != nullptr && next->getArrivalTime() < liveFrom_) {
        isFastForwarding_ = true;
        return SequentialScheduler::takeNextEvent();
    }
    // processEvent and processQuery run the current instant of a halted run, for which no clock is ticking.
    if (isHalted_) return SequentialScheduler::takeNextEvent();
    if (std::exchange(isFastForwarding_, false)) rebase();
    if (next == nullptr) {
        if (waitsWhenIdle_ || Wait::isWatching(*this)) waitUntil({});
        return nullptr;
    }

    const TimePoint due = pace_.toWallTime(next->getArrivalTime());
    const nanoseconds lead = getLead();
    TimePoint now = clock_->now();
    if (now + lead < due) {
        if (!waitUntil(due != TimePoint::max() ? std::optional{due - lead} : std::nullopt)) return nullptr;
        now = clock_->now();
    }
    const bool counts = !next->isStop() && !isRushed_;
    if (counts && now - due > tolerance_) {
        lastLag_ = now - due;
        applyLagPolicy(*lastLag_, *next);
    }
    Event* event = SequentialScheduler::takeNextEvent();
    if (lead != nanoseconds{} && now < due) {
        // What runs between here and the handler: the loop, and the event set, if a periodic event is stored again.
        cpu::prefetch(__builtin_return_address(0), 512);
        SequentialScheduler::putBackEvent(event);
        event = SequentialScheduler::takeNextEvent();
        event->prefetch();
        while (now < due) now = std::chrono::steady_clock::now();
    }
    if (counts) lastLag_ = std::max(now - due, nanoseconds{});
    return event;
}

nanoseconds RealTimeScheduler::getLead() const {
    const WallClock& clock = *clock_;
    // A clock of the user's may move only while it is waited for.
    return waitMode_ != WaitMode::Sleep && typeid(clock) == typeid(WallClock) ? lastSpin : nanoseconds{};
}

void RealTimeScheduler::putBackEvent(Event* event) {
    lastLag_.reset();
    SequentialScheduler::putBackEvent(event);
}

bool RealTimeScheduler::waitUntil(std::optional<TimePoint> due) {
    Wait wait{*this, [this] { return pace_.toSimTime(clock_->now()); }};
    if (waitMode_ == WaitMode::Spin) return clock_->spinUntil(wait, due);
    if (waitMode_ == WaitMode::Sleep || !due) return clock_->sleepUntil(wait, due);
    return sleepThenSpin(wait, *due);
}

/// The margin jumps up to cover a late wake-up, and shrinks slowly while none comes.
bool RealTimeScheduler::sleepThenSpin(Wait& wait, TimePoint due) {
    // The longer a processor has been idle, the slower it wakes. So a long sleep is followed by a short one.
    constexpr std::chrono::microseconds lastNap{600};
    if (clock_->now() < due - 3 * lastNap && !clock_->sleepUntil(wait, due - lastNap)) return false;

    spinMargin_ -= spinMargin_ / 256;
    if (const TimePoint alarm = std::min(due + getLead() - spinMargin_, due); clock_->now() < alarm) {
        if (!clock_->sleepUntil(wait, alarm)) return false;
        const nanoseconds overslept = clock_->now() - alarm;
        spinMargin_ = std::clamp(overslept + overslept / 4, spinMargin_, widestSpinMargin);
    }
    return clock_->spinUntil(wait, due);
}

void RealTimeScheduler::applyLagPolicy(nanoseconds lag, const Event& event) {
    if (lagPolicy_ == LagPolicy::Slip) pace_.wallBase += lag;
    if (lagPolicy_ == LagPolicy::Stop) {
        throw Error(fmt::format("the event of {} for t={} is {} behind the wall clock, and {} is {}",
                                event.getModule()->getFullPath(), event.getArrivalTime(), Duration{lag},
                                lagToleranceOption.name(), Duration{tolerance_}));
    }
}

detail::Pace RealTimeScheduler::getPace() const {
    const double scaling = scaling_;
    if (scaling == pace_.scaling) return pace_;
    const SimTime time = std::max(getPartition().getTime(), liveFrom_);
    const TimePoint due = pace_.toWallTime(time);
    const TimePoint now = clock_->now();
    return {now - due > tolerance_ || pace_.scaling >= rushingScaling ? now : due, time, scaling};
}

void RealTimeScheduler::setScaling(double scaling) {
    const double checked = checkScaling(scaling);
    isRushed_ = checked >= rushingScaling;
    // Any interjection ends the wait, which was for the old deadline.
    if (scaling_.exchange(checked) != checked) getSimulation()->interject([] {});
}

void RealTimeScheduler::setClock(std::shared_ptr<WallClock> clock) {
    clock_ = std::move(clock);
    rebase();
}

void RealTimeScheduler::setSimulation(Simulation* simulation) {
    SequentialScheduler::setSimulation(simulation);
    const Config& config = simulation->getConfig();
    const double scaling = *config.getDouble(scalingOption);
    detail::blameOption(config, scalingOption, [&] { scaling_ = checkScaling(scaling); });
    lagPolicy_ = readChoice<LagPolicy>(config, onLagOption, lagPolicyNames);
    waitMode_ = readChoice<WaitMode>(config, waitModeOption, waitModeNames);
    waitsWhenIdle_ = *config.getBool(waitWhenIdleOption);
    const Duration tolerance = Duration::fromTicks(*config.getPicoseconds(lagToleranceOption));
    if (tolerance < Duration{}) config.find(lagToleranceOption)->fail("a tolerance cannot be negative");
    tolerance_ = std::min(tolerance, Duration{nanoseconds::max()}).to<nanoseconds>();
    spinMargin_ = widestSpinMargin;
    const std::optional<Picoseconds> startAt = config.getPicoseconds(startAtOption);
    liveFrom_ = startAt ? SimTime::fromTicks(*startAt) : simulation->getStartTime();
}

void RealTimeScheduler::startRun() {
    // A trial, so that a refusal comes before the modules open their devices. The threads that they start are not
    // pinned.
    adjustThread();
    threadSettings_.reset();
    rebase();
}

void RealTimeScheduler::rebase() { pace_ = {clock_->now(), std::max(getPartition().getTime(), liveFrom_), scaling_}; }

void RealTimeScheduler::executionResumed() {
    isHalted_ = false;
    adjustThread();
    rebase();
}

void RealTimeScheduler::adjustThread() {
    const Config& config = getSimulation()->getConfig();
    ThreadSettings& thread = threadSettings_.emplace();
    if (const auto cpu = config.getInteger(pinnedCpuOption)) {
        detail::blameOption(config, pinnedCpuOption, [&] { thread.pinToCpu(*cpu); });
    }
    if (const auto priority = config.getInteger(threadPriorityOption)) {
        detail::blameOption(config, threadPriorityOption, [&] { thread.setRealTimePriority(*priority); });
    }
}

void RealTimeScheduler::lifecycleEvent(LifecycleEvent event) {
    isHalted_ |= event == LifecycleEvent::SimulationPause;
    if (event == LifecycleEvent::SimulationPause || event == LifecycleEvent::RunEnd) threadSettings_.reset();
    SequentialScheduler::lifecycleEvent(event);
}

void RealTimeScheduler::endRun() {
    const Lateness lateness = getLateness();
    const std::string path = getSimulation()->getNetwork()->getFullPath();
    Results& results = getSimulation()->getResults();
    results.recordScalar(path, "lateness:median", Duration{lateness.getPercentile(50)}.toSeconds(), "s");
    results.recordScalar(path, "lateness:p99", Duration{lateness.getPercentile(99)}.toSeconds(), "s");
    results.recordScalar(path, "lateness:max", Duration{lateness.getMax()}.toSeconds(), "s");
    results.recordScalar(path, "lateness:late", static_cast<double>(lateness.getCountPastTolerance()));
    results.recordScalar(path, "lateness:count", static_cast<double>(lateness.getCount()));
    results.recordScalar(path, "lateness:tolerance", Duration{tolerance_}.toSeconds(), "s");
}

Lateness RealTimeScheduler::getLateness() const {
    Lateness lateness = lateness_;
    if (lastLag_) lateness.add(*lastLag_, *lastLag_ > tolerance_);
    return lateness;
}

std::string RealTimeScheduler::str() const {
    const std::string from = liveFrom_ > getSimulation()->getStartTime() ? fmt::format(" from t={}", liveFrom_) : "";
    return fmt::format("real time{}, scaling {}, {} wait, {} when over {} late", from, getScaling(),
                       waitModeNames.at(static_cast<std::size_t>(waitMode_)),
                       lagPolicyNames.at(static_cast<std::size_t>(lagPolicy_)), Duration{tolerance_});
}

std::string RealTimeScheduler::getSummary() const {
    const Lateness lateness = getLateness();
    return fmt::format("Lateness: median {}, 99th percentile {}, maximum {}; {} of {} events over {} late",
                       roundForDisplay(lateness.getPercentile(50)), roundForDisplay(lateness.getPercentile(99)),
                       roundForDisplay(lateness.getMax()), lateness.getCountPastTolerance(), lateness.getCount(),
                       Duration{tolerance_});
}

TICKWORK_REGISTER_CLASS(RealTimeScheduler);

}  // namespace tickwork
