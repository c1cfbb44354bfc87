#pragma once

#include <tickwork/extension/party.h>
#include <tickwork/extension/scheduler.h>

#include "lock_step/short_spin.h"

#include <atomic>
#include <map>
#include <mutex>
#include <set>
#include <vector>

namespace tickwork::detail {

/// A point of superdense time. Round 0 of an instant has the events that were scheduled for it. Each later round has
/// what the parties have injected after the round before.
struct Stamp {
    SimTime time;
    std::uint64_t round = 0;

    friend auto operator<=>(const Stamp&, const Stamp&) = default;
};

/// The holds of a lock-step run, and the calls that their parties have made.
///
/// Each party grants a stamp, and can make calls only for later stamps. The earliest grant is the horizon. No call for
/// a stamp up to the horizon can still be on its way, so those calls can be put in an order that depends on no timing.
class LockStepParties final : public PartyList, public std::enable_shared_from_this<LockStepParties> {
public:
    /// What the scheduler is to do next.
    struct Step {
        enum class Kind : std::uint8_t { TakeEvent, DeliverCalls, MoveClock, Wait, Idle };

        Kind kind;
        Stamp stamp;  ///< Of the event or the calls, or where the clock is to go.
    };
    struct DueCall {
        std::shared_ptr<const std::string> party;
        HandleCall call;
    };

    LockStepParties(Simulation& simulation, Duration timeout);

    std::shared_ptr<Party> join(std::string name, SimTime now) override;
    std::size_t countWaitingCalls() const override;
    std::optional<std::string> findActiveParty() const override;
    void close() override;

    // For the loop's thread.

    /// `first` is the first pending event, or null. Throws if a party has died.
    Step decide(const Event* first, SimTime now);
    /// Removes the calls of that stamp, and gives them in the order of their parties' names.
    std::vector<DueCall> takeDueCalls(Stamp stamp);
    /// The event that was taken last has not run.
    void takeBack(SimTime now);
    /// Waits until the horizon has changed since decide(). False if the kernel has interrupted the wait. Throws if a
    /// party at the horizon has been silent for too long.
    bool waitForChange(Wait& wait);

private:
    class Holder;
    struct WaitingCall {
        HandleCall call;
        std::optional<EventKey> key;
    };
    /// Sorts the waiting calls.
    struct Place {
        Stamp stamp;
        std::shared_ptr<const std::string> party;
        std::uint64_t number;

        bool operator<(const Place& other) const {
            return std::tie(stamp, *party, number) < std::tie(other.stamp, *other.party, other.number);
        }
    };
    using Lock = std::unique_lock<std::mutex>;
    static constexpr Stamp noHorizon{SimTime::never()};

    // These need the lock.

    Stamp getHorizon() const { return grants_.empty() ? noHorizon : grants_.begin()->first; }
    /// The stamp of the earliest call that has not been cancelled, or `noHorizon`.
    Stamp findFirstCall();
    Step approach(Stamp stamp, SimTime now, Step::Kind then);
    void forEachAtHorizon(const auto& use);
    /// Tells the parties at the horizon that the run has caught up with them. It unlocks.
    void announceHorizon(Lock& lock);
    /// Has the loop decide again. It unlocks.
    void noteChange(Lock& lock);
    /// Throws if a party at the horizon has been silent for too long. It unlocks only then.
    void checkSilence(Lock& lock);

    Simulation& simulation_;  ///< Not used after close().
    const Duration timeout_;
    ShortSpin spin_;
    std::uint64_t decidedAt_ = 0;  ///< The number of changes that the last decision has seen.

    std::mutex wakingMutex_;  ///< Held while a party uses the simulation without `mutex_`, and taken after that one.
    mutable std::mutex mutex_;
    std::atomic<std::uint64_t> changes_ = 0;
    std::set<std::string> names_;
    std::set<std::pair<Stamp, Holder*>> grants_;
    std::map<Place, WaitingCall> calls_;
    std::uint64_t lastCallNumber_ = 0;
    Stamp cleared_;        ///< What the loop has been allowed to run. A new party starts here.
    SimTime latestGrant_;  ///< Of the parties that have left.
    std::string failure_;
    bool isLoopAsleep_ = false;
    std::atomic<bool> isClosed_ = false;
};

}  // namespace tickwork::detail
