#include "stations.h"

namespace stations {
namespace {

using testing::Not;

/// Ends the run from a process, and so has no member that shows it.
struct Judge : tw::Module {
    void initialize() override { spawn(judge()); }
    tw::Process judge() {
        co_await tw::delay(1s);
        endSimulation();
    }
};

struct Sink : tw::Module {
    tw::Input<int> in{this, "in", [this](int /*value*/) { endSimulation(); }};
};

TEST(EndingOnThreads, ANetworkOfEqualModulesDoesNotPayForIt) {
    Stations net{2};
    net.sim.run();
    EXPECT_THAT(net.sim.getScheduler()->str(), Not(mentions("endSimulation")));
}

TEST(EndingOnThreads, IsAllowedToAModuleThatIsAloneInItsClass) {
    Stations withProcess{4, "sim-time-limit = 9s"};
    withProcess.sim.getNetwork()->add<Judge>("judge");
    Stations withInput{4, "sim-time-limit = 9s"};
    tw::Module::connect(withInput.at[3].out, withInput.sim.getNetwork()->add<Sink>("sink").in, 1s);
    withInput.at[3].action = [&] { withInput.at[3].out.send(0); };
    for (Stations* net : {&withProcess, &withInput}) {
        EXPECT_EQ(net->sim.run(), tw::StopReason::Ended);
        EXPECT_EQ(net->sim.getTime(), tw::SimTime{1s});
        EXPECT_THAT(net->sim.getScheduler()->str(), mentions("2 threads", "endSimulation"));
    }
}

TEST(EndingOnThreads, IsAllowedToAModuleThatIsPinnedToPartitionZeroOrByTheOption) {
    for (const char* ini : {apart, "parsim-allow-ending = true"}) {
        Stations net{2, ini};
        net.at[0].action = [&] { net.at[0].endSimulation(); };
        EXPECT_EQ(net.sim.run(), tw::StopReason::Ended) << ini;
    }
}

TEST(EndingOnThreads, IsRefusedIfTheRunWasNotPreparedForIt) {
    for (const std::string& ini : {std::string{}, std::string{apart} + "parsim-allow-ending = false"}) {
        Stations net{2, ini};
        net.at[0].action = [&] { net.at[0].endSimulation(); };
        EXPECT_THAT(net.errorOfRun(), mentions("station[0]", "parsim-allow-ending = true"));
    }
}

}  // namespace
}  // namespace stations
