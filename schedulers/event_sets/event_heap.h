#pragma once

#include <tickwork/extension/future_event_set.h>

#include <algorithm>
#include <vector>

namespace tickwork {

/// A plain binary heap: the reference that other event sets are tested and timed against.
class EventHeap final : public FutureEventSet {
public:
    void push(Event* event) override {
        heap_.push_back(event);
        std::push_heap(heap_.begin(), heap_.end(), isLater);
    }
    Event* top() override { return heap_.empty() ? nullptr : heap_.front(); }
    Event* pop() override {
        if (heap_.empty()) return nullptr;
        std::pop_heap(heap_.begin(), heap_.end(), isLater);
        Event* first = heap_.back();
        heap_.pop_back();
        return first;
    }
    std::size_t countStored() const override { return heap_.size(); }
    void takeAll(std::vector<Event*>& all) override {
        all.insert(all.end(), heap_.begin(), heap_.end());
        heap_.clear();
    }

private:
    static constexpr auto isLater = [](const Event* a, const Event* b) { return b->precedes(*a); };

    std::vector<Event*> heap_;
};

}  // namespace tickwork
