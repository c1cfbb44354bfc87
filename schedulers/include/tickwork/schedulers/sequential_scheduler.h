#pragma once

#include <tickwork/extension/scheduler.h>

#include <typeinfo>

namespace tickwork {

/// Runs the events one after another, as fast as it can. A base for schedulers that only add to that.
class SequentialScheduler : public Scheduler {
public:
    Event* takeNextEvent() override { return getPartition().getFES().removeFirst(); }
    void putBackEvent(Event* event) override { getPartition().getFES().putBackFirst(event); }
    Event* guessNextEvent() override { return getPartition().getFES().peekFirst(); }
    /// False for a subclass.
    bool onlyTakesFirst() const override { return typeid(*this) == typeid(SequentialScheduler); }
    std::string str() const override { return "sequential"; }
};

}  // namespace tickwork
