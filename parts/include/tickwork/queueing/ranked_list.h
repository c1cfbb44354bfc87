#pragma once

#include <tickwork/extension/intrusive_list.h>
#include <tickwork/extension/pooled.h>

#include <cstddef>
#include <cstdint>
#include <map>

namespace tickwork::queueing {

/// What stands in a RankedList. It must be removed before it is destroyed or moved.
struct Ranked : ListNode {
    bool precedes(const Ranked& other) const {
        return priority != other.priority ? priority < other.priority : ticket < other.ticket;
    }

    int priority = 0;
    std::uint64_t ticket = 0;
};

/// A list by priority, then ticket. A change takes time in the logarithm of the number of priorities in it, except that
/// an old ticket passes the older ones of its priority one by one.
class RankedList {
public:
    std::size_t getLength() const { return length_; }
    Ranked* getFirst() const { return entries_.getFirst(); }
    Ranked* getLast() const { return entries_.getLast(); }
    Ranked* getNext(const Ranked& entry) const { return entries_.getNext(entry); }
    Ranked* getPrevious(const Ranked& entry) const { return entries_.getPrevious(entry); }

    void insert(Ranked& entry) {
        const Ranked* last = getLast();
        if (last == nullptr || (last->priority == entry.priority && last->ticket < entry.ticket)) {
            entries_.append(entry);
        } else {
            insertAmongOthers(entry);
        }
        ++length_;
    }
    void remove(Ranked& entry) {
        if (!starts_.empty()) forgetAsStart(entry);
        entry.unlist();
        --length_;
    }

private:
    void insertAmongOthers(Ranked& entry);
    void forgetAsStart(const Ranked& entry);

    IntrusiveList<Ranked> entries_;
    std::size_t length_ = 0;
    /// The first entry of each priority but the foremost, so it is empty while all have the same.
    std::map<int, Ranked*, std::less<>, PoolAllocator<std::pair<const int, Ranked*>>> starts_;
};

}  // namespace tickwork::queueing
