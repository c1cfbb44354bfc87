#pragma once

#include "workload.h"

namespace workloads {

/// Keeps a fixed number of events pending: each one schedules its successor.
template <auto drawDelay>
class Holder : public Node {
public:
    explicit Holder(int pending) : pending_(static_cast<Tag>(pending)) {}

private:
    void initialize() override {
        for (Tag tag = 0; tag < pending_; ++tag) hold(tag);
    }
    void receive(Tag tag) {
        see(tag);
        hold(tag);
    }
    void hold(Tag tag) { scheduleAfter(nanoseconds{drawDelay(stream())}, in_, tag); }

    tw::Input<Tag> in_{this, "in", &Holder::receive};
    Tag pending_;
};

/// The classic test of an event set: n events with exponential delays.
class Hold : public Workload {
    static std::int64_t drawDelay(Stream& stream) { return stream.exponential(1e6); }
    void build() override { addNode<Holder<drawDelay>>("holder", n()); }
};

/// Hold with delays of every magnitude, which defeats event sets that assume a typical delay.
class Spread : public Workload {
    static std::int64_t drawDelay(Stream& stream) { return stream.spread(); }
    void build() override { addNode<Holder<drawDelay>>("holder", n()); }
};

}  // namespace workloads
