#include "parallel/window_keeper.h"

#include <tickwork/embedding/simulation.h>

namespace tickwork::parallel {
namespace {

constexpr Duration tick = Duration::fromTicks(1);
constexpr Duration widestWindow = Duration::fromTicks(Ticks{1} << 100);
/// A partition calls a meeting after so much wall time, whatever is left of the window, to hear of halts and errors.
constexpr std::chrono::milliseconds longestWindow{20};
constexpr int eventsBetweenLooks = 128;
/// After a halt, the partitions that are behind get this many windows to reach the one that is furthest ahead.
constexpr int windowsToCatchUp = 10;

}  // namespace

WindowKeeper::WindowKeeper(Partition& partition, Transport& transport, const WindowRules& rules)
    : partition_(partition),
      windowEnd_(partition.getTime()),
      group_(partition.getSimulation().getPartitions()),
      post_(group_.getPost(partition)),
      transport_(transport),
      rules_(rules) {}

void WindowKeeper::notePutBack(const Event& event) {
    if (isLeader() && !event.isStop()) log_.takeBack();
}

Event* WindowKeeper::takeNextEvent() {
    Event* first = partition_.getFES().removeFirst();
    if (isEnding_) return takeBeforeEnd(first);
    bool isCutShort = false;
    if (partition_.getEventNumber() >= nextLookAtClock_) {
        nextLookAtClock_ = partition_.getEventNumber() + eventsBetweenLooks;
        isCutShort = isInWindow(first) && Clock::now() - windowOpened_ > longestWindow;
    }
    for (; isCutShort || !isInWindow(first); first = partition_.getFES().removeFirst()) {
        const WindowStatus all =
            meet(first, std::exchange(isCutShort, false) ? WindowStatus::WasCutShort : WindowStatus::Flag{});
        if (all.has(WindowStatus::HasLeft)) return nullptr;
        if (all.has(WindowStatus::HasEnded)) {
            log_.follow(announcement_);
            isEnding_ = true;
            return takeBeforeEnd(partition_.getFES().removeFirst());
        }
        if (openWindow(all)) continue;
        settle(all);
        if (!all.has(WindowStatus::Halts | WindowStatus::IsOutOfTime))
            return partition_.getFES().removeFirst();  // All have the same stops.
        group_.requestStop(all.has(WindowStatus::IsOutOfTime) ? StopReason::Limit : StopReason::Halted);
        return nullptr;
    }
    if (isLeader()) {
        log_.add(*first);
    } else {
        const auto untilLook = static_cast<int>(nextLookAtClock_ - partition_.getEventNumber());
        partition_.getScheduler().allowEventsBefore(windowEnd_, untilLook - 1);
    }
    return first;
}

Moment WindowKeeper::findFirstLetterTo(int partition) const {
    SimTime first = SimTime::never();
    for (const Event* letter : post_.getLettersTo(partition)) first = std::min(first, letter->getArrivalTime());
    return first != SimTime::never() ? Moment::at(first) : Moment{};
}

WindowStatus WindowKeeper::meet(Event* first, std::uint32_t flags) {
    if (const std::optional<StopReason> request = group_.getStopRequest()) {
        flags |= request == StopReason::Limit ? WindowStatus::IsOutOfTime : WindowStatus::Halts;
    }
    const std::uint64_t events = partition_.getEventNumber();
    const auto inWindow = static_cast<std::uint32_t>(events - std::exchange(eventsAtMeeting_, events));
    if (first != nullptr) partition_.getFES().putBackFirst(first);
    post_.scheduleOwnLetters();
    const Moment own = Moment::of(partition_.getFES().peekFirst());
    const Moment forLeader = isLeader() ? own : findFirstLetterTo(0);
    Moment next = std::min(own, forLeader);
    for (int other = 1; other < rules_.count; ++other) next = std::min(next, findFirstLetterTo(other));

    const WindowStatus all =
        transport_.meet(post_, {next, forLeader, partition_.getTime(), events, inWindow, flags}, announcement_);
    // Only a whole meeting shows that all have read the letters of the one before.
    if (!all.has(WindowStatus::HasLeft)) post_.turnOver();
    windowEnd_ = partition_.getTime();
    tally_.windows += all.eventsOfBusiest > 0 ? 1 : 0;
    tally_.events = all.events;
    tally_.eventsOfBusiest += all.eventsOfBusiest;
    return all;
}

bool WindowKeeper::openWindow(const WindowStatus& all) {
    // This many events in a window make the cost of a meeting negligible, and their letters still fit in the cache.
    constexpr std::uint32_t plenty = 2048;
    if (all.has(WindowStatus::WasCutShort) || all.eventsOfBusiest > 4 * plenty) {
        width_ = std::max(width_ / 2, tick);
    } else if (all.eventsOfBusiest < plenty) {
        width_ = std::min({width_ * 2, rules_.lookahead, widestWindow});
    }

    if (all.next.isStop()) return false;
    SimTime end = all.next.getTime() + width_;
    if (all.has(WindowStatus::Halts | WindowStatus::IsOutOfTime)) {
        if (all.next.getTime() > all.now || ++meetingsSinceStopRequest_ > windowsToCatchUp) return false;
        end = std::min(all.next.getTime() + std::min(rules_.lookahead, widestWindow), all.now + tick);
    } else if (isLeader()) {
        end = std::min(end, all.nextOfLeader.getTime() + std::max(width_ / 2, tick));
    }
    windowEnd_ = rules_.hasLeader && !isLeader() ? std::min(end, all.nextOfLeader.roundUp()) : end;
    windowOpened_ = Clock::now();
    post_.holdOwnLetters();
    return true;
}

void WindowKeeper::settle(const WindowStatus& all) {
    meetingsSinceStopRequest_ = 0;
    group_.settle({.time = all.now,
                   .isEven = isEnding_ || all.next.getTime() >= all.now,
                   .hasEnded = isEnding_,
                   .eventsElsewhere = rules_.spansProcesses ? all.events - partition_.getEventNumber() : 0});
}

void WindowKeeper::end() {
    if (!rules_.hasLeader) {
        throw Error(
            "this parallel run was not prepared for endSimulation(), and the other partitions may have gone past it; "
            "set parsim-allow-ending = true, and give this module partition-id = 0");
    }
    if (!isLeader()) {
        throw Error(
            "endSimulation() works in partition 0 alone, as the others wait for that one; give this module "
            "partition-id = 0");
    }
    announcement_ = log_.toBytes();
    isEnding_ = true;
    if (!meet(nullptr, WindowStatus::HasEnded).has(WindowStatus::HasLeft)) takeBeforeEnd(nullptr);
}

Event* WindowKeeper::takeBeforeEnd(Event* first) {
    if (first != nullptr && log_.comesFirst(*first)) return first;
    announcement_.clear();
    if (const WindowStatus all = meet(first, 0); !all.has(WindowStatus::HasLeft)) settle(all);
    return nullptr;
}

}  // namespace tickwork::parallel
