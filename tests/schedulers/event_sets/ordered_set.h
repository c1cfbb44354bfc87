#pragma once

#include <tickwork/tickwork.h>

#include <set>
#include <vector>

/// An event set as a user would write it.
class OrderedSet : public tickwork::FutureEventSet {
    void push(tickwork::Event* event) override { events_.insert(event); }
    tickwork::Event* top() override { return events_.empty() ? nullptr : *events_.begin(); }
    tickwork::Event* pop() override { return events_.empty() ? nullptr : events_.extract(events_.begin()).value(); }
    std::size_t countStored() const override { return events_.size(); }
    void takeAll(std::vector<tickwork::Event*>& all) override {
        all.insert(all.end(), events_.begin(), events_.end());
        events_.clear();
    }

    struct Earlier {
        bool operator()(const tickwork::Event* a, const tickwork::Event* b) const { return a->precedes(*b); }
    };
    std::set<tickwork::Event*, Earlier> events_;
};
