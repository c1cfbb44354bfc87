#pragma once

#include <tickwork/detail/ranked_list.h>
#include <tickwork/extension/waiter.h>
#include <tickwork/model/statistic.h>

#include <concepts>
#include <optional>
#include <string>
#include <string_view>

namespace tickwork {

struct WaitOptions {
    int priority = 0;  ///< The smaller is served first.
    /// How long to wait at most. Zero only tries.
    Duration patience = Duration::never();
};

/// A line of processes, by priority and then arrival, in which nobody overtakes. It lies under Resource, Store and
/// Tank, and under anything of your own that processes queue for.
///
/// It records `name.queueLength`, the `name.waitingTime` of those served and the `name.timeToGiveUp` of the others.
class WaitQueue {
public:
    class Place;
    template <class Take>
    class Turn;
    /// For a queue that may never be needed: it records nothing until startRecording().
    struct Unrecorded {};

    WaitQueue(Module* owner, std::string_view name) : WaitQueue(owner, name, Unrecorded{}) { startRecording(); }
    WaitQueue(Module* owner, std::string_view name, Unrecorded /*tag*/) : owner_(owner), name_(name) {}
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
    std::size_t getLength() const { return line_.getLength(); }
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
        Records(Module* owner, const std::string& name);

        Level length;
        Statistic waitingTime;
        Statistic timeToGiveUp;
    };

    void serveLine();
    void remove(Place& place);
    void recordLength() {
        if (records_) records_->length.set(line_.getLength());
    }

    Module* owner_;
    detail::RankedList line_;
    /// The places that are not in line, which must also learn when the queue goes.
    IntrusiveList<detail::Ranked> bystanders_;
    std::uint64_t nextTicket_ = 0;
    bool isServing_ = false;
    std::optional<Records> records_;
    std::string name_;
};

/// A wait in a WaitQueue. Derive from it for a wait that has a result, or that can give back what it took.
class WaitQueue::Place : public Waiter, private detail::Ranked {
public:
    std::string describe() const override;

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

    /// Puts it back in its old place, with no limit to its patience. The caller then sees to serve().
    void rejoin();
    /// False once the queue has been destroyed.
    bool hasQueue() const { return queue_ != nullptr; }
    /// For tryAtOnce(): true if nobody is in line, and all that begin() would check is in order.
    bool isUnhindered(const Module& waitingModule) const {
        if (queue_ == nullptr || queue_->getLength() != 0 || patience_ < Duration{}) return false;
        const Module* owner = queue_->owner_;
        // Before the first event, the partitions may be yet to be drawn.
        return owner == &waitingModule ||
               (owner != nullptr && &owner->getPartition() == &waitingModule.getPartition() &&
                owner->getEventNumber() != 0);
    }
    int getPriority() const { return priority; }
    /// Numbers the arrivals. One that is served in tryAtOnce() has no number.
    std::uint64_t getTicket() const { return ticket; }

private:
    friend WaitQueue;

    void recordWait(Statistic Records::*statistic);

    bool isInLine_ = false;
    bool isRecorded_ = false;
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
