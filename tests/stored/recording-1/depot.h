#pragma once

// The model of depot.rec. The recording holds a hash of its names and of its events, so it must not change.

#include <tickwork/tickwork.h>

#include <string>
#include <vector>

namespace stored {

struct Order {
    int quantity = 0;
    std::string article;

    void serialize(auto& archive) { archive(quantity, article); }
};

class Supplier : public tickwork::Module {
public:
    explicit Supplier(tickwork::Duration period) : period_(period) {}

    tickwork::Output<int> out{this, "out"};

private:
    void initialize() override { tick_.schedulePeriodic(period_, period_); }

    tickwork::Duration period_;
    tickwork::Timer tick_{this, [this] { out.send(getIndex()); }};
};

/// Its suppliers' timers tie every second. The slower one, which comes last, has always scheduled first.
class Depot : public tickwork::Module {
public:
    bool isParallelSafe() const override { return true; }

    tickwork::Input<int> delivery{this, "delivery", [this](int supplier) { note("delivery", supplier); }};
    tickwork::Input<Order> order{this, "order", [this](const Order& got) { note(got.article, got.quantity); }};
    tickwork::Input<void> bell{this, "bell", [this] { note("bell", 0); }};
    tickwork::Query<int, std::size_t> audit{this, "audit", [this](int auditor) {
                                                note("audit", auditor);
                                                return notes.size();
                                            }};
    std::vector<std::string> notes;

private:
    void build() override {
        for (const int milliseconds : {500, 1000}) {
            connect(appendToVector<Supplier>("supplier", std::chrono::milliseconds{milliseconds}).out, delivery);
        }
    }
    void note(const std::string& what, int number) {
        notes.push_back(fmt::format("{} {}@{}", what, number, simTime()));
    }
};

/// The live run.
inline void driveDepot(tickwork::Simulation& sim, Depot& depot) {
    using namespace std::chrono_literals;
    const tickwork::SchedulerHandle handle = sim.getHandle();
    handle.scheduleEvent(1s, depot.order, {3, "one-off"});
    handle.scheduleKeyedEvent(2s, depot.order, {4, "keyed"});
    const tickwork::EventKey cancelled = handle.scheduleKeyedEvent(2s, depot.order, {5, "cancelled"});
    handle.schedulePeriodicEvent(1s, 1500ms, depot.bell);
    const tickwork::EventKey series = handle.scheduleKeyedPeriodicEvent(500ms, 500ms, depot.order, {6, "series"});
    sim.runUntil(1250ms);
    cancelled.cancel();
    handle.inject(depot.order, {7, "injected"});
    handle.scheduleQuery(750ms, depot.audit, 8);
    sim.runUntil(500ms);
    series.cancel();
    sim.processQuery(depot.audit, 9);
    sim.processEvent(depot.delivery, 10);
    sim.run();
}

}  // namespace stored
