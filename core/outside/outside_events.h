#pragma once

#include <tickwork/embedding/handle.h>

#include <atomic>
#include <memory>
#include <unordered_map>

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
    bool isOwn() const { return id % 2 == 1; }

    std::weak_ptr<Inbox> inbox;
    std::uint64_t id = 0;  ///< Names the key in a recording.
    std::atomic<Status> status = Status::Pending;
    Event* event = nullptr;  ///< The loop's.
};

/// The events that handles have scheduled. Only the loop's thread uses it, but for countDone().
class OutsideEvents {
public:
    explicit OutsideEvents(Partition& partition) : partition_(partition) {}

    /// A period of zero is none. Drops the message if the port is gone.
    void schedule(PortKey port, SimTime time, Duration period, AnyMessage message, std::shared_ptr<KeyState> key);
    void cancel(KeyState& key);
    /// Drops all of them, which wakes whoever waits for a reply.
    void dropAll();

    static bool isKeyed(const Event& event) { return &event.getKind() == &keyedKind; }
    /// For a keyed event: true if its key has been cancelled.
    static bool isCancelled(Event& event);
    /// For a keyed event that is about to run: false if a cancellation got there first.
    static bool claim(Event& event);

    bool hasQuestionFor(const Port& port) const { return questions_.contains(port.getKey().slot); }
    /// How many have run or been dropped. Safe on any thread.
    std::uint64_t countDone() const { return done_.load(std::memory_order_relaxed); }

private:
    struct Payload;
    struct SmallPayload;

    static void execute(Event& event, Partition& partition);
    static void destroy(Event& event);
    static MessageView viewMessage(Event& event);
    static void expire(Event& event);
    void insert(Port& port, SimTime time, Payload payload);
    void noteDone() { done_.store(countDone() + 1, std::memory_order_relaxed); }

    static const EventKind smallKind;
    static const EventKind plainKind;
    static const EventKind keyedKind;

    Partition& partition_;
    std::unordered_map<std::uint32_t, std::size_t> questions_;  ///< How many are pending, by the slot of the query.
    std::atomic<std::uint64_t> done_ = 0;
};

}  // namespace tickwork::detail
