#pragma once

#include <vector>

#include "workload.h"

namespace workloads {

class PholdNode : public Node {
public:
    using Peers = std::vector<PholdNode*>;
    explicit PholdNode(const Peers* peers) : peers_(*peers) {}

private:
    static constexpr Tag tagsPerNode = 4;
    static constexpr nanoseconds lookahead{100'000};

    void initialize() override {
        const Tag first = tagsPerNode * static_cast<Tag>(getIndex());
        for (Tag tag = first; tag < first + tagsPerNode; ++tag) scheduleAfter(exponential(1e6), in_, tag);
    }
    void receive(Tag tag) {
        see(tag);
        PholdNode& target = *peers_[stream().next() % peers_.size()];
        scheduleAfter(lookahead + exponential(1e6), target.in_, tag);
    }

    const Peers& peers_;
    tw::Input<Tag> in_{this, "in", &PholdNode::receive};
};

/// n nodes pass 4n events to each other at random, so each event finds its node out of the cache.
class Phold : public Workload {
    bool isParallelSafe() const override { return true; }
    void build() override {
        auto nodes = addNodes<PholdNode>("node", &peers_);
        for (int i = 0; i < n(); ++i) peers_.push_back(&nodes[i]);
    }

    PholdNode::Peers peers_;
};

}  // namespace workloads
