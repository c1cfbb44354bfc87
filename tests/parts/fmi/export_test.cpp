#include "depot.h"
#include "probe.h"

namespace probe {
namespace {

using FmuExport = FmuTest;

/// Orders that repeat a value, share an instant, and come so late that a double cannot hold their time.
void placeOrders(tw::Module& sender, tw::Input<int>& orders) {
    for (const tw::Duration time :
         std::initializer_list<tw::Duration>{0s, 1234ms, 1234ms, 7s, 1000h + tw::Duration::fromTicks(1)})
        sender.scheduleAfter(time, orders, 2);
}

TEST_F(FmuExport, ANetworkGivesTheSameAnswerDirectlyAndThroughItsFmu) {
    tw::Simulation direct{ini("*.base = 100ms\n*.label = \"x\"\nseed-set = 3")};
    auto& depot = direct.build<Depot>();
    const tw::TimedCollector<int> backlog{depot.backlog};
    const tw::TimedCollector<std::string> shipped{depot.shipped};
    placeOrders(depot, depot.orders);
    direct.run();

    Rig rig{DEPOT_3, "**.base = 100ms\n**.label = \"x\"\n**.seedSet = 3"};
    const tw::TimedCollector<int> backlogOfFmu{rig.fmu.output<int>("backlog")};
    const tw::TimedCollector<std::string> shippedByFmu{rig.fmu.output<std::string>("shipped")};
    placeOrders(rig.bench, rig.fmu.input<int>("orders"));
    rig.play();

    const auto parcels = shipped.readAll();
    EXPECT_EQ(parcels.size(), 10U);
    EXPECT_EQ(shippedByFmu.readAll(), parcels);
    EXPECT_EQ(backlogOfFmu.readAll(), backlog.readAll());
}

TEST_F(FmuExport, TheCallsOfTheStandardSampleTheOutputs) {
    for (const auto& [file, line] : {std::pair{DEPOT_2, ""}, {DEPOT_3, "**.fixedStep = true"}}) {
        Rig rig{
            file,
            fmt::format("**.step = 1s\nsim-time-limit = 9s\n**.extra = \"1s\"\n**.base.change-at = 1s: 3s\n{}", line)};
        EXPECT_THAT(rig.listen<int>("backlog").feed(0s, "orders", 2).play(), ElementsAre("2@0s", "1@2s", "0@6s"));
    }
}

TEST_F(FmuExport, InstancesAreIndependentAndCanBeRestored) {
    for (const char* file : {DEPOT_2, DEPOT_3}) {
        const std::string lines =
            "**.step = 100ms\nsim-time-limit = 60s\n*.other.base = 1h\n*.fmu.base.change-at = 1s: 2s";
        const auto prepare = [](Rig& rig) -> tw::Fmu& {
            return rig.listen<int>("backlog").bench.add<tw::Fmu>("other");
        };
        Rig whole{file, lines};
        whole.bench.scheduleAfter(1s, prepare(whole).input<int>("orders"), 50);
        whole.feed(0s, "orders", 5).feed(4s, "orders", 3).sim.runUntil(2s);
        const tw::Snapshot snapshot = whole.sim.save();
        whole.trace.clear();

        Rig restored{file, lines};
        prepare(restored);
        restored.sim.restore(snapshot);
        EXPECT_EQ(restored.play(), whole.play());
        EXPECT_THAT(restored.trace.back(), testing::StartsWith("0@"));
    }
}

TEST_F(FmuExport, AnErrorOfTheNetworkReachesTheImporter) {
    for (const char* file : {DEPOT_2, DEPOT_3}) {
        Rig rig{file, "**.extra = \"1kg\""};
        EXPECT_THAT(errorOf([&] { rig.feed(0s, "orders", 1).play(); }), mentions("Bench.fmu", "Depot.extra", "kg"));
    }
}

}  // namespace
}  // namespace probe
