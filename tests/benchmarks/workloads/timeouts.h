#pragma once

#include "workload.h"

namespace workloads {

class Connection : public Node {
    void initialize() override { activity_.scheduleAfter(exponential(1e6)); }
    void act() {
        see(0);
        timeout_.scheduleAfter(std::chrono::milliseconds{5});
        activity_.scheduleAfter(exponential(1e6));
    }
    void expire() { see(1); }

    tw::Timer activity_{this, &Connection::act};
    tw::Timer timeout_{this, &Connection::expire};
};

/// n connections, each of which keeps putting off a timeout that seldom fires.
class Timeouts : public Workload {
    void build() override { addNodes<Connection>("connection"); }
};

}  // namespace workloads
