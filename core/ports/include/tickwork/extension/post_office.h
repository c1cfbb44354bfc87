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

/// Holds the messages that one partition sends to the others, and receives theirs. A letter is such a message: an
/// ordinary event with its order key, which waits here and not in an event set.
class PostOffice {
public:
    using Letters = std::span<Event*>;

    /// The letters for that partition that have been posted since the last turnOver().
    Letters getLettersTo(int partition) { return outboxes_[partition].getLetters(); }
    /// Visits the letters for all partitions. Between stepping calls, these are the pending events that no event set
    /// has.
    void forEachLetter(const std::function<void(Event&)>& visit) const;
    /// The least delay with which a message may cross.
    Duration getLookahead() const { return lookahead_; }
    /// Starts new lists of letters. Other partitions can still receive the present lists until the next call.
    void turnOver();

    /// Schedules the letters that another partition of this process has for this one. It overwrites the list's entries.
    void receive(Letters letters);
    /// Appends the bytes of a letter's message, for another process of the same program.
    static void encodeMessage(Event& letter, std::string& bytes);
    /// Throws if the input that was at this address has been destroyed.
    void requirePresent(const detail::Part* input) const {
        if (!lostInputs_.empty()) refuseIfLost(input);
    }
    /// Schedules a message that encodeMessage() has written, and removes it from the front of `bytes`.
    void receive(Port& input, SimTime time, Priority priority, OrderKey order, std::string_view& bytes);

    /// Promises to call scheduleOwnLetters() before running any event that is due a lookahead or more after it was
    /// sent. Until then the partition may post to its own inputs as it does to those of others. Where messages go to
    /// random modules, that saves a branch which the processor cannot predict.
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
    /// Posts a letter, maybe to this partition itself. A letter that is refused is discarded before the error is
    /// thrown.
    void post(int partition, detail::KernelEvent& letter);
    void postWithChecks(int partition, detail::KernelEvent& letter);
    void put(int partition, detail::KernelEvent& letter);
    static void growAndPut(Outbox& outbox, Event& letter);
    bool isEarly(const Event& letter) const;
    /// Notes that an input is destroyed although a letter may still come for it.
    void noteLost(const Port& input);
    void refuseIfLost(const detail::Part* input) const;
    /// Gives the entry that replaces a received letter in its sender's list: null, or a free block marked as dead.
    Event* makeReplacement(const detail::EventKind& kind);
    void discard(std::vector<Outbox>& outboxes);
    void discardAll();

    detail::KernelPartition& partition_;
    bool isHolding_ = false;
    bool schedulesAcross_ = false;
    bool spansProcesses_ = false;
    Duration lookahead_;
    std::vector<Outbox> outboxes_;  ///< By partition.
    std::vector<Outbox> earlierOutboxes_;
    /// By size class, how many more blocks the pool has received than sent. Past a limit, it returns a free block for
    /// each letter. Otherwise a partition that only sends would allocate for ever.
    std::array<std::int64_t, detail::EventPool::sizeClasses> surplus_{};
    /// The paths of the inputs that have gone while a letter might still come for them.
    std::map<const detail::Part*, std::string> lostInputs_;
};

}  // namespace tickwork
