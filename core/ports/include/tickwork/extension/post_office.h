#pragma once

#include <tickwork/detail/kernel_partition.h>

#include <array>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tickwork {

namespace detail {
class Router;
}  // namespace detail

/// The messages that one partition has for the others, and its way of taking theirs. A letter is an event that was made
/// and given its order key as any other, but waits here in place of being scheduled.
class PostOffice {
public:
    using Letters = std::span<Event*>;

    /// Those since the last turnOver().
    Letters getLettersTo(int partition) { return outboxes_[partition].getLetters(); }
    /// The same for all partitions. Between stepping calls, these are the pending events that no event set has.
    void forEachLetter(const std::function<void(Event&)>& visit) const;
    /// The least delay with which a message may cross.
    Duration getLookahead() const { return lookahead_; }
    /// Starts on new letters. The present ones can still be received until the next call.
    void turnOver();

    /// Takes over the letters of another partition of this process, and schedules them here. It writes to the list.
    void receive(Letters letters);
    /// Appends a letter's message, for another process of the same program.
    static void encodeMessage(Event& letter, std::string& bytes);
    /// Throws if the input that was at this address has been destroyed.
    void requirePresent(const detail::Part* input) const {
        if (!lostInputs_.empty()) refuseIfLost(input);
    }
    /// Schedules such a message here, and consumes its bytes.
    void receive(Port& input, SimTime time, Priority priority, OrderKey order, std::string_view& bytes);

    /// Promises that no event a lookahead or more from its sending is run before scheduleOwnLetters(). Until then the
    /// partition may treat its own inputs as it does the others', which spares it a branch that no processor can
    /// predict where messages go to random modules.
    void holdOwnLetters() { isHolding_ = schedulesAcross_; }
    void scheduleOwnLetters();

private:
    friend class detail::Router;

    /// The letters for one partition. Adding one is inline code with no call, which std::vector does not promise.
    struct Outbox {
        Letters getLetters() { return {slots.data(), count}; }

        std::vector<Event*> slots;
        std::size_t count = 0;
    };

    explicit PostOffice(detail::KernelPartition& partition) : partition_(partition) {}

    void open(int partitions, Duration lookahead, bool spansProcesses, bool schedulesAcross);
    /// The partition may be this one. A letter that is refused is discarded.
    void post(int partition, detail::KernelEvent& letter);
    void postCarefully(int partition, detail::KernelEvent& letter);
    void put(int partition, detail::KernelEvent& letter);
    static void growAndPut(Outbox& outbox, Event& letter);
    bool isEarly(const Event& letter) const;
    /// For an input that is destroyed although a letter may still come for it.
    void noteLost(const Port& input);
    void refuseIfLost(const detail::Part* input) const;
    /// What takes the place of a letter in its sender's list: nothing, or a free block that is marked as dead.
    Event* payFor(const detail::EventKind& kind);
    void discard(std::vector<Outbox>& outboxes);
    void discardAll();

    detail::KernelPartition& partition_;
    bool isHolding_ = false;
    bool schedulesAcross_ = false;
    bool spansProcesses_ = false;
    Duration lookahead_;
    std::vector<Outbox> outboxes_;  ///< By partition.
    std::vector<Outbox> earlierOutboxes_;
    /// By size class, how many more blocks the pool has gained than lost. Past a limit, each letter that comes is paid
    /// for with a free block, or a partition that only sends would allocate for ever.
    std::array<std::int64_t, detail::EventPool::sizeClasses> surplus_{};
    /// The paths of the inputs that have gone while a letter might still come for them.
    std::map<const detail::Part*, std::string> lostInputs_;
};

}  // namespace tickwork
