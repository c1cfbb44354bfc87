#pragma once

#include "workload.h"

namespace workloads {

class Cell : public Node {
public:
    explicit Cell(int seed) : value_(static_cast<Tag>(seed)) {}

    tw::Input<Tag> in{this, "in", &Cell::receive};
    tw::Output<Tag> out{this, "out"};

private:
    static constexpr nanoseconds period{1000};

    void initialize() override {
        value_ += static_cast<Tag>(getIndex());
        clock_.scheduleAfter(period);
    }
    void tick() {
        see(0);
        out.send(value_);
        clock_.scheduleAfter(period);
    }
    void receive(Tag value) {
        value_ = value + 1;
        see(value_);
    }

    tw::Timer clock_{this, &Cell::tick};
    Tag value_;
};

/// A ring of n cells on one clock, so that 2n events share every instant.
class Clocked : public Workload {
    void build() override {
        auto cells = addNodes<Cell>("cell", seed());
        for (int i = 0; i < n(); ++i) connect(cells[i].out, cells[(i + 1) % n()].in);
    }
};

}  // namespace workloads
