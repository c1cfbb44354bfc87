#include <tickwork/queueing/ranked_list.h>

namespace tickwork::queueing {

void RankedList::insertAmongOthers(Ranked& entry) {
    if (Ranked& first = *getFirst(); entry.precedes(first)) {
        if (first.priority != entry.priority) starts_.emplace(first.priority, &first);
        return IntrusiveList<Ranked>::insertBefore(first, entry);
    }

    const auto later = starts_.upper_bound(entry.priority);
    Ranked* next = later != starts_.end() ? later->second : nullptr;
    const Ranked& previous = next != nullptr ? *getPrevious(*next) : *getLast();
    if (previous.priority != entry.priority) {
        starts_.emplace_hint(later, entry.priority, &entry);
    } else if (entry.precedes(previous)) {
        const auto own = starts_.find(entry.priority);
        next = own != starts_.end() ? own->second : getFirst();
        if (entry.precedes(*next)) own->second = &entry;
        while (next->precedes(entry)) next = getNext(*next);
    }
    if (next == nullptr) return entries_.append(entry);
    IntrusiveList<Ranked>::insertBefore(*next, entry);
}

void RankedList::forgetAsStart(const Ranked& entry) {
    const Ranked* previous = getPrevious(entry);
    if (previous != nullptr && previous->priority == entry.priority) return;
    Ranked* next = getNext(entry);
    const bool isAlone = next == nullptr || next->priority != entry.priority;
    if (previous == nullptr) {
        if (isAlone) starts_.erase(starts_.begin());
    } else if (isAlone) {
        starts_.erase(entry.priority);
    } else {
        starts_[entry.priority] = next;
    }
}

}  // namespace tickwork::queueing
