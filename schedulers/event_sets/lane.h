#pragma once

#include <tickwork/extension/event.h>

#include <algorithm>
#include <span>
#include <vector>

namespace tickwork::ladder {

/// The events of one instant, first in, first out.
class Lane {
public:
    bool isEmpty() const { return front_ == back_; }
    std::span<Event* const> events() const { return {front_, back_}; }
    Event* first() const { return *front_; }
    Event* last() const { return back_[-1]; }
    Event& takeFirst() { return **front_++; }
    void clear() { front_ = back_ = slots_.data(); }

    void append(Event* event) {
        if (back_ == slots_.data() + slots_.size()) [[unlikely]] {
            return makeRoomAndAppend(event);
        }
        *back_++ = event;
    }
    void reverse() { std::reverse(front_, back_); }
    void sort() {
        const auto precedes = [](const Event* a, const Event* b) { return a->precedesTie(*b); };
        Event** const disorder = std::is_sorted_until(front_, back_, precedes);
        if (disorder == back_) return;
        // A crowded instant is often just two sorted runs, such as the time limit and all the rest.
        constexpr std::ptrdiff_t crowd = 10'000;
        if (back_ - front_ > crowd && std::is_sorted(disorder, back_, precedes)) {
            std::inplace_merge(front_, disorder, back_, precedes);
        } else {
            std::sort(front_, back_, precedes);
        }
    }

private:
    /// Reuses the front, as an instant may go on without the lane ever being empty.
    [[gnu::noinline]] void makeRoomAndAppend(Event* event) {
        const auto size = static_cast<std::size_t>(back_ - front_);
        slots_.erase(slots_.begin(), slots_.begin() + (front_ - slots_.data()));
        // Should memory run out below, each event is still here, and only once.
        front_ = slots_.data();
        back_ = front_ + size;
        slots_.resize(std::max(slots_.capacity(), 2 * size + 8));
        front_ = slots_.data();
        back_ = front_ + size;
        *back_++ = event;
    }

    Event** front_ = nullptr;
    Event** back_ = nullptr;
    std::vector<Event*> slots_;
};

}  // namespace tickwork::ladder
