#pragma once

#include <tickwork/embedding/handle.h>

#include <atomic>
#include <memory>
#include <unordered_map>
#include <unordered_set>

namespace tickwork::detail {

/// What an EventKey refers to.
struct KeyState {
    enum class Status : std::uint8_t { Pending, Cancelled, Over };

    /// True for the one caller that ends the pending status.
    bool settle(Status outcome) {
        Status expected = Status::Pending;
        return status.compare_exchange_strong(expected, outcome);
    }

    bool isPending() const { return status == Status::Pending; }
    /// The model's own keys are numbered apart from the others, as a replay makes them again by itself.
    static std::uint64_t makeId(std::uint64_t number, bool isOwn) { return 2 * number + (isOwn ? 1 : 0); }
    static bool isOwn(std::uint64_t id) { return id % 2 == 1; }
    bool isOwn() const { return isOwn(id); }

    std::weak_ptr<Inbox> inbox;
    std::uint64_t id = 0;  ///< Names the key in a recording.
    std::atomic<Status> status = Status::Pending;
    KernelEvent* event = nullptr;  ///< Only the loop's thread uses it.
};

/// The events that handles have scheduled. Only countDone() may be called from another thread than the loop's.
class OutsideEvents {
public:
    explicit OutsideEvents(ModelPartition& partition) : partition_(partition) {}

    /// A period of zero is none. Drops the message if the port is gone.
    void schedule(PortKey port, SimTime time, Duration period, AnyMessage message, std::shared_ptr<KeyState> key);
    void cancel(KeyState& key);
    /// Drops all these events, which wakes the threads that wait for replies.
    void dropAll();

    static bool isOutside(const KernelEvent& event) {
        return &event.getKind() == &smallKind || &event.getKind() == &plainKind || isKeyed(event);
    }
    /// The period and the key of such an event. They are zero and null if it has none.
    static std::pair<Duration, const KeyState*> describe(KernelEvent& event);
    /// As schedule(), for an event that has its place among ties already.
    void restore(Port& port, SimTime time, OrderKey order, Duration period, AnyMessage message,
                 std::shared_ptr<KeyState> key);
    void skipDone(std::uint64_t count) { done_.store(countDone() + count, std::memory_order_relaxed); }
    static bool isKeyed(const KernelEvent& event) { return &event.getKind() == &keyedKind; }
    /// For a keyed event: true if its key has been cancelled.
    static bool isCancelled(KernelEvent& event);
    /// For a keyed event that is about to run: false if a cancellation got there first.
    static bool claim(KernelEvent& event);

    void dropQuestionsFor(std::uint32_t slot);
    /// How many have run or been dropped. Safe on any thread.
    std::uint64_t countDone() const { return done_.load(std::memory_order_relaxed); }

private:
    struct Payload;
    struct SmallPayload;

    static void execute(KernelEvent& event, KernelPartition& partition);
    static void destroy(KernelEvent& event);
    static MessageView viewMessage(KernelEvent& event);
    static void expire(KernelEvent& event);
    KernelEvent& make(Port& port, SimTime time, Payload payload);
    void insert(Port& port, SimTime time, Payload payload);
    void noteDone() { skipDone(1); }

    static const EventKind smallKind;
    static const EventKind plainKind;
    static const EventKind keyedKind;

    ModelPartition& partition_;
    std::unordered_map<std::uint32_t, std::unordered_set<KernelEvent*>>
        questions_;  ///< The pending questions, by the slot of their query.
    std::atomic<std::uint64_t> done_ = 0;
};

}  // namespace tickwork::detail
