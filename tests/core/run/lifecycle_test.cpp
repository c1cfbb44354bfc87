#include "support/kernel_test.h"

namespace {

using tw::LifecycleEvent;

/// Notes the lifecycle events, and among them what happens to the network. Throws at the note `fault`.
struct Chronicle : tw::LifecycleListener {
    void note(const std::string& what) {
        text += (text.empty() ? "" : " ") + what;
        if (what == fault) throw std::runtime_error("fault at " + what);
    }
    void lifecycleEvent(LifecycleEvent event) override { note(getSimulationLifecycleEventName(event)); }
    void listenerAdded() override { note("added"); }
    void listenerRemoved() override { note("removed"); }

    std::string fault;
    std::string text;
    std::string error;
};

struct Chronicled : tw::Module {
    explicit Chronicled(Chronicle& book) : chronicle(book) {}
    void build() override { chronicle.note("build"); }
    void initialize() override {
        timer.scheduleAfter(1s);
        chronicle.note("initialize");
    }
    void finish() override { chronicle.note("finish"); }
    Chronicle& chronicle;
    tw::Timer timer{this, [this] { chronicle.note("event"); }};
};

std::unique_ptr<Chronicle> chronicleRun(const std::string& fault) {
    auto chronicle = std::make_unique<Chronicle>();
    chronicle->fault = fault;
    tw::Simulation sim;
    sim.addLifecycleListener(chronicle.get());
    sim.addLifecycleListener(chronicle.get());
    try {
        sim.build<Chronicled>(*chronicle);
        sim.run();
        sim.finish();
    } catch (const tw::Error& error) {
        chronicle->error = error.what();
    }
    return chronicle;
}

TEST(Lifecycle, OfAGoodRun) {
    EXPECT_EQ(chronicleRun("")->text,
              "added PRE_NETWORK_SETUP build POST_NETWORK_SETUP PRE_NETWORK_INITIALIZE initialize "
              "POST_NETWORK_INITIALIZE ON_SIMULATION_START ON_SIMULATION_RESUME event PRE_NETWORK_FINISH finish "
              "POST_NETWORK_FINISH ON_SIMULATION_SUCCESS ON_RUN_END PRE_NETWORK_DELETE POST_NETWORK_DELETE removed");
}

TEST(Lifecycle, OfARunThatFailsGoesStraightToItsEnd) {
    const std::pair<std::string, std::string> faults[] = {
        {"initialize", "in module Chronicled, while initialising at t=0s"},
        {"event", "in module Chronicled, at t=1s, event #1"},
        {"finish", "in module Chronicled, while finishing at t=1s"},
        {"PRE_NETWORK_INITIALIZE", ""},
        {"ON_SIMULATION_START", ""},
        {"POST_NETWORK_FINISH", ""}};
    for (const auto& [fault, place] : faults) {
        const auto chronicle = chronicleRun(fault);
        EXPECT_THAT(chronicle->text,
                    testing::EndsWith(
                        fault + " ON_SIMULATION_ERROR ON_RUN_END PRE_NETWORK_DELETE POST_NETWORK_DELETE removed"));
        EXPECT_THAT(chronicle->error, mentions("fault at " + fault, place));
    }
}

TEST(Lifecycle, HasNoRunEndIfNoRunBegan) {
    const auto chronicle = chronicleRun("build");
    EXPECT_EQ(chronicle->text,
              "added PRE_NETWORK_SETUP build ON_SIMULATION_ERROR PRE_NETWORK_DELETE POST_NETWORK_DELETE removed");
    EXPECT_EQ(chronicle->error, "fault at build (while building Chronicled)");
}

TEST(Lifecycle, PausesAtAHaltAndResumesAfterIt) {
    Chronicle chronicle;
    Stage stage;
    stage.sim.step();
    stage.sim.addLifecycleListener(&chronicle);
    stage.sim.halt();
    EXPECT_EQ(stage.sim.step(), tw::StopReason::Halted);
    stage.sim.step();
    stage.sim.step();
    EXPECT_EQ(chronicle.text, "added ON_SIMULATION_PAUSE ON_SIMULATION_RESUME");
}

TEST(Lifecycle, AListenerMayGoBeforeTheSimulation) {
    Chronicle staying;
    Stage stage;
    stage.sim.addLifecycleListener(std::make_unique<Chronicle>().get());
    stage.sim.addLifecycleListener(&staying);
    stage.sim.initialize();
    stage.sim.removeLifecycleListener(&staying);
    stage.sim.run();
    EXPECT_EQ(staying.text, "added PRE_NETWORK_INITIALIZE POST_NETWORK_INITIALIZE removed");
}

}  // namespace
