#pragma once

#include <tickwork/schedulers/sequential_scheduler.h>

#include "parallel/window_keeper.h"

#include <optional>

namespace tickwork::parallel {

/// Runs one of several partitions.
class PartitionScheduler : public SequentialScheduler {
public:
    Event* takeNextEvent() override {
        return keeper_ ? keeper_->takeNextEvent() : SequentialScheduler::takeNextEvent();
    }
    void putBackEvent(Event* event) override {
        if (keeper_) keeper_->notePutBack(*event);
        SequentialScheduler::putBackEvent(event);
    }
    void partitionEnded() override { keeper_->end(); }
    void partitionFailed() noexcept override { transport_->abandon(); }

    void join(Transport& transport, const WindowRules& rules) {
        transport_ = &transport;
        keeper_.emplace(getPartition(), transport, rules);
    }

protected:
    Transport* transport_ = nullptr;
    std::optional<WindowKeeper> keeper_;  ///< None if the network is not split.
};

}  // namespace tickwork::parallel
