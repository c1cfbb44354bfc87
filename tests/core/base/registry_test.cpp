#include "support/kernel_test.h"

namespace registered {

struct App : tw::Module {
    tw::Param<int> port{this, "port", {.defaultValue = 0}};
};
struct Pinger : App {};
struct Browser : App {};
struct Twin : tw::Module {};
template <class T>
struct Holder {
    struct Held : tw::Module {};
};
TICKWORK_REGISTER_CLASS(Pinger);
TICKWORK_REGISTER_CLASS(Browser);
TICKWORK_REGISTER_CLASS(Twin);
TICKWORK_REGISTER_CLASS(Holder<std::pair<int, int>>::Held);

namespace deeper {
struct Twin : tw::Module {};
}  // namespace deeper
}  // namespace registered

TICKWORK_REGISTER_CLASS(registered::deeper::Twin);

namespace {

std::string describeNetwork(const std::string& name) {
    tw::Simulation sim{ini("network = " + name)};
    const tw::Module& network = sim.build();
    return network.getFullPath() + " of " + network.getClassName();
}

TEST(Registry, FindsAClassByItsQualifiedNameOrAUniqueLastPart) {
    for (const char* name : {"registered::Pinger", "registered.Pinger", "Pinger", "\"Pinger\""}) {
        EXPECT_EQ(describeNetwork(name), "Pinger of registered::Pinger");
    }
    EXPECT_EQ(describeNetwork("registered.deeper.Twin"), "Twin of registered::deeper::Twin");
    EXPECT_THAT(describeNetwork("Held"), testing::StartsWith("Held of "));
}

TEST(Registry, ExplainsANameThatItCannotUse) {
    const auto refusal = [](const char* name) { return errorOf([&] { describeNetwork(name); }); };
    EXPECT_THAT(refusal("Twin"), mentions(":2", "ambiguous", "registered::Twin", "registered::deeper::Twin"));
    EXPECT_THAT(refusal("Pingre"), mentions(":2", "unknown module class 'Pingre'", "did you mean 'Pinger'"));
    EXPECT_THAT(refusal("Zzzzzz"), mentions("TICKWORK_REGISTER_CLASS", "-l"));
    EXPECT_THAT(errorOf([] { tw::Simulation{}.run(); }), mentions("no network", "network = "));
}

TEST(Registry, TakesOmnetppsSpellingsOfSchedulersAndEventSets) {
    for (const char* name : {"SequentialScheduler", "cSequentialScheduler", "\"omnetpp::cSequentialScheduler\""}) {
        const tw::Simulation sim{ini(fmt::format("scheduler-class = {}\nfutureeventset-class = cEventHeap", name))};
        EXPECT_EQ(sim.getScheduler()->getClassName(), "tickwork::SequentialScheduler");
    }
}

TEST(Registry, KeepsTheKindsOfClassApart) {
    const auto refusal = [](const char* line) { return errorOf([&] { const tw::Simulation sim{ini(line)}; }); };
    EXPECT_THAT(refusal("scheduler-class = Pinger"), mentions(":2", "unknown scheduler class", "SequentialScheduler"));
    EXPECT_THAT(refusal("futureeventset-class = EventHaep"), mentions("unknown event set class", "'EventHeap'"));
}

TEST(Typename, PicksTheClassOfAChild) {
    Stage stage{"**.chosen.typename = \"Browser\"\n**.app[1].typename = \"Browser\""};
    Script& host = stage.script;
    EXPECT_EQ(host.addByTypename<registered::App>("plain", "Pinger").getClassName(), "registered::Pinger");
    auto& chosen = host.addByTypename<registered::App>("chosen", tw::Assign{"port", 80});
    EXPECT_EQ(chosen.getClassName(), "registered::Browser");
    EXPECT_EQ(chosen.port(), 80);
    auto apps = host.addVectorByTypename<registered::App>("app", 2, "Pinger", tw::Assign{"port", tw::Expr{"index"}});
    EXPECT_EQ(apps[0].getClassName(), "registered::Pinger");
    EXPECT_EQ(apps[1].getClassName(), "registered::Browser");
    EXPECT_EQ(apps[1].port(), 1);
}

TEST(Typename, MustNameAClassThatFits) {
    Stage stage{"**.a.typename = \"Browsr\"\n**.b.typename = \"registered.Twin\""};
    const auto refusal = [&](const char* name) {
        return errorOf([&] { stage.script.addByTypename<registered::App>(name); });
    };
    EXPECT_THAT(refusal("a"), mentions(":2", "'Browser'", "Script.a"));
    EXPECT_THAT(refusal("b"), mentions(":3", "does not derive from registered::App"));
    EXPECT_THAT(refusal("c"), mentions("set Script.c.typename"));
}

}  // namespace
