// Every member has a name, a path and a type.

#include "support/kernel_test.h"

#include <deque>
#include <map>

namespace {

struct Parcel {};

struct Depot : tw::Module {
    void build() override { out.resize(3); }
    void expire() {}

    tw::Input<Parcel> in{this, "in", [](Parcel /*parcel*/) {}};
    tw::OutputVector<std::string> out{this, "out"};
    tw::Query<Parcel, int> price{this, "price", [](Parcel /*parcel*/) { return 1; }};
    tw::Timer first{this, &Depot::expire};
    tw::Timer rto{this, "rto", &Depot::expire};
    tw::Timer second{this, [] {}};
    tw::Param<int> delay{this, "delay", {.defaultValue = 4}};
    tw::Statistic delays{this, "delay"};
    tw::Statistic dotted{this, "queue.length"};
};

using Members = support::StageTest;

TEST_F(Members, AreFoundByTheirPathsAndTellTheirTypes) {
    Depot& depot = script.addVector<Depot>("depot", 2)[1];
    const std::map<std::string, std::string> types{
        {"in", "Parcel"},     {"out[2]", "std::string"}, {"price", "int(Parcel)"},  {"timer[0]", "void"},
        {"timer[1]", "void"}, {"rto", "void"},           {"queue.length", "double"}};
    for (const auto& [name, type] : types) {
        const auto& member = sim.find<tw::Member>("Script.depot[1]." + name);
        EXPECT_EQ(member.getFullPath(), "Script.depot[1]." + name);
        EXPECT_EQ(member.getTypeName(), type);
    }
    EXPECT_EQ(&sim.find<tw::Timer>("Script.depot[1].timer[1]"), &depot.second);
    EXPECT_EQ(&sim.find<tw::Statistic>("Script.depot[1].delay"), &depot.delays);
    EXPECT_EQ(sim.find<tw::Parameter>("Script.depot[1].delay").getTypeName(), "int");
    EXPECT_EQ(depot.findMember("out[3]"), nullptr);
}

TEST_F(Members, ThatAreMissingOrOfAnotherClassAreNamed) {
    script.add<Depot>("depot");
    EXPECT_THAT(errorOf([&] { sim.find<tw::Member>("Script.depot.prize"); }),
                mentions("Script.depot", "'prize'", "price"));
    EXPECT_THAT(errorOf([&] { sim.find<tw::Member>("Script.depo.in"); }), mentions("Script.depo", "depot"));
    EXPECT_THAT(errorOf([&] { sim.find<tw::Input<int>>("Script.depot.in"); }), mentions("Input<Parcel>", "Input<int>"));
}

TEST_F(Members, GiveTheirEventsTheirNames) {
    auto& depot = script.add<Depot>("depot");
    depot.rto.scheduleAfter(1s);
    depot.second.scheduleAfter(2s);
    depot.scheduleAfter(3s, depot.in, {});
    sim.initialize();
    for (const char* name : {"rto", "timer[1]", "in"}) {
        EXPECT_EQ(sim.getScheduler()->guessNextEvent()->getName(), name);
        sim.step();
    }
}

TEST_F(Members, MayBeManyAndComeAndGoInAnyOrder) {
    std::map<int, tw::Timer> timers;
    for (int i = 0; i < 200; ++i) timers.try_emplace(i, &script, "retry", [this] { script.note("retry"); });
    timers.at(150).scheduleAfter(1s);
    timers.at(7).scheduleAfter(2s);
    std::erase_if(timers, [](const auto& entry) { return entry.first != 0 && entry.first != 150; });

    std::vector<std::string> names;
    script.forEachMember([&](const tw::Member& member) { names.push_back(member.getFullName()); });
    EXPECT_THAT(names, ElementsAre("in", "out", "timer[0]", "actions", "retry", "retry[150]"));
    EXPECT_EQ(script.findMember("retry[150]"), &timers.at(150));
    EXPECT_THAT(play(), ElementsAre("retry@1s"));
}

TEST_F(Members, KeepTheirNamesHoweverManyAreMadeUp) {
    std::deque<tw::Timer> timers;
    for (int i = 0; i < 20'000; ++i) timers.emplace_back(&script, fmt::format("flow{}", i), [] {});
    EXPECT_EQ(script.findMember("flow19999"), &timers.back());
    EXPECT_EQ(timers.back().getFullPath(), "Script.flow19999");
}

TEST_F(Members, ThatOutliveTheirOwnerFallIdle) {
    Script& guest = addScript("guest");
    tw::Timer timer{&guest, [] { ADD_FAILURE(); }};
    timer.scheduleAfter(2s);
    script.at(1s, [&] { guest.deleteModule(); });
    sim.run();
    EXPECT_FALSE(timer.isScheduled());
}

}  // namespace
