#pragma once

#include <tickwork/extension/waiter.h>
#include <tickwork/model/statistic.h>
#include <tickwork/queueing/ranked_list.h>

#include <concepts>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tickwork {

struct WaitOptions {
    int priority = 0;  ///< The smaller is served first.
    /// How long to wait at most before giving up (reneging). Zero only tries.
    Duration patience = Duration::never();
};

/// A line of processes, by priority and then arrival. Nobody overtakes, unless a Place lets others pass. Resource,
/// Store and Tank are built on it, and so can anything of your own that processes queue for.
///
/// It records `name.queueLength`, the `name.waitingTime` of those served and the `name.timeToGiveUp` of the others. The
/// times are in the unit that the option `waiting-time-unit` names, or else in `timeUnit`, or else in seconds.
///
/// A wait that can be met at once does not suspend. Otherwise the grant is made at the moment of release, and the
/// process resumes in an event of its own at that instant. Patience no longer counts after the grant. A process gives
/// up by its patience, by losing an anyOf, by an interrupt or by being cancelled. A `use` records only its first wait.
class WaitQueue {
public:
    class Place;
    template <class Take>
    class Turn;
    /// For a queue that may never be needed: it records nothing until startRecording().
    struct Unrecorded {};

    WaitQueue(Module* owner, std::string_view name, std::string_view timeUnit = {})
        : WaitQueue(owner, name, Unrecorded{}, timeUnit) {
        startRecording();
    }
    WaitQueue(Module* owner, std::string_view name, Unrecorded /*tag*/, std::string_view timeUnit = {})
        : owner_(owner), timeUnit_(timeUnit), name_(name) {}
    WaitQueue(const WaitQueue&) = delete;
    WaitQueue& operator=(const WaitQueue&) = delete;
    ~WaitQueue() { close(); }

    /// To be awaited; gives false if patience ran out. Whenever the process is first in line, `take` is asked to take
    /// what it waits for, and says whether it could. It must not cancel a process.
    template <std::predicate Take>
    Turn<std::decay_t<Take>> wait(Take&& take, WaitOptions options = {}) {
        return {*this, std::forward<Take>(take), options};
    }
    /// Call it when something has become free: serves from the front, up to the first who cannot be served.
    void serve() {
        if (line_.getLength() != 0) serveLine();
    }
    std::size_t getLength() const { return line_.getLength() + followerCount_; }
    /// The processes in line, from the front.
    std::vector<ProcessRef> listWaiting() const;
    /// Calls `visit` for each place in line, from the front.
    void forEachPlace(const std::function<void(Place&)>& visit) const;
    /// True if a newcomer would have to wait behind somebody.
    bool isBlocked() const { return line_.getLength() != 0 && (!isPassingAllowed_ || hasBlockerBefore(nullptr)); }
    /// While this is false, nobody passes a place that would otherwise let them.
    void setPassingAllowed(bool isAllowed) { isPassingAllowed_ = isAllowed; }
    std::string getFullPath() const;

    void startRecording();
    /// For something that is handed over with no Place, and so with no wait.
    void recordServiceAtOnce() {
        if (records_) records_->waitingTime.record(0.0);
    }
    /// Throws unless the calling code may change what the queue guards: it is open, and in the caller's partition.
    void requireAccess() const;
    /// All waits for it throw an Error, now and later.
    void close();
    bool isOpen() const { return owner_ != nullptr; }

private:
    struct Records {
        Records(Module* owner, const std::string& name, std::string_view timeUnit);

        Level length;
        Statistic waitingTime;
        Statistic timeToGiveUp;
    };

    /// The waiting places of one kind. Only the foremost stands in `line_`, so a long backlog is passed in one step.
    struct Kind {
        Place* foremost = nullptr;
        queueing::RankedList followers;
    };
    using Kinds = std::map<std::string, Kind, std::less<>>;

    void serveLine();
    void remove(Place& place);
    /// Takes it out of `line_` or of the followers, and ends its membership of its kind.
    void removeFromKind(Place& place);
    /// Whether a place that lets nobody pass stands before `place`, or anywhere in line if that is null.
    bool hasBlockerBefore(const queueing::Ranked* place) const;
    void recordLength() {
        if (records_) records_->length.set(getLength());
    }

    Module* owner_;
    queueing::RankedList line_;
    std::size_t followerCount_ = 0;
    std::unique_ptr<Kinds> kinds_;  ///< Null until a place with a kind has waited.
    /// The places that are not in line, which must also learn when the queue goes.
    IntrusiveList<queueing::Ranked> bystanders_;
    std::uint64_t nextTicket_ = 0;
    bool isServing_ = false;
    bool isPassingAllowed_ = true;
    Unit timeUnit_;
    std::optional<Records> records_;
    std::string name_;
};

/// A wait in a WaitQueue. Derive from it for a wait that has a result, or that can give back what it took.
class WaitQueue::Place : public Waiter, private queueing::Ranked {
public:
    std::string describe() const override;
    void setPriority(int newPriority) override;

protected:
    Place(WaitQueue& queue, WaitOptions options) : queue_(&queue), patience_(options.patience) {
        priority = options.priority;
        queue.bystanders_.append(*this);
    }

    /// Called when it is first in line: takes what it waits for, if that can be had. It must wake nobody.
    virtual bool tryTake() = 0;
    /// Called next, when it has left the line.
    virtual void onTaken() { finish(); }
    void begin() override;
    void withdraw() override;

    /// From now on, those behind it may be served while it cannot be.
    void letOthersPass() { isPassable_ = true; }

    // The steps of begin() and withdraw(), for a wait that stands in several lines.

    /// Checks the wait, and notes its arrival.
    void takeTicket();
    /// True if all who stand before it let others pass.
    bool isInTurn() const { return !queue_->hasBlockerBefore(this); }
    void enterLine();
    /// The same for a place that lets others pass, and that cannot be served unless each place of the same getKind()
    /// before it could be.
    void enterLineWithKind();
    virtual std::string_view getKind() const { return {}; }
    /// Keeps its place in line, but lets the next of its kind be tried even though this one cannot be served.
    void leaveKind();
    /// Records the wait. The caller then sees to serve().
    void leaveLine(bool isServed);

    /// Puts it back in its old place, with no limit to its patience. The caller then sees to serve().
    void rejoin();
    /// False once the queue has been destroyed.
    bool hasQueue() const { return queue_ != nullptr; }
    /// For tryAtOnce(): true if nobody is in line, and all that begin() would check is in order.
    bool isUnhindered(const Module& waitingModule) const {
        if (queue_ == nullptr || queue_->line_.getLength() != 0 || patience_ < Duration{}) return false;
        const Module* owner = queue_->owner_;
        // Before the first event, the partitions may be yet to be drawn.
        return owner == &waitingModule ||
               (owner != nullptr && &owner->getPartition() == &waitingModule.getPartition() &&
                owner->getEventNumber() != 0);
    }
    int getPriority() const { return priority; }
    Duration getPatience() const { return patience_; }
    /// When it began to wait, or last rejoined the line.
    SimTime getWaitingSince() const { return since_; }
    /// Numbers the arrivals. One that is served in tryAtOnce() has no number.
    std::uint64_t getTicket() const { return ticket; }

private:
    friend WaitQueue;

    void recordWait(Statistic Records::*statistic);

    bool isInLine_ = false;
    bool isRecorded_ = false;
    bool isPassable_ = false;
    bool isInKind_ = false;
    WaitQueue* queue_;
    Duration patience_;
    SimTime since_;
};

template <class Take>
class [[nodiscard]] WaitQueue::Turn final : public Place {
public:
    Turn(WaitQueue& queue, Take take, WaitOptions options) : Place(queue, options), take_(std::move(take)) {}

    bool takeResult() const { return isServed_; }

private:
    bool tryTake() override { return isServed_ = take_(); }

    Take take_;
    bool isServed_ = false;
};

}  // namespace tickwork
