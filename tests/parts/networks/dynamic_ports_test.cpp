#include "support/kernel_test.h"

namespace {

using PortsFromData = support::StageTest;

/// Has an input and an output for each variable of a list, and sends on what it gets.
struct Mirror : tw::Module {
    using Variables = std::vector<std::pair<std::string, std::string>>;
    explicit Mirror(Variables list) : variables(std::move(list)) {}

    void build() override {
        for (const auto& [name, typeName] : variables) {
            const tw::PortType type = tw::PortType::named(typeName);
            tw::AnyOutput& out = ports.addOutput(name + "Out", type);
            ports.addInput(name, type, [&out](tw::MessageView message) { out.send(message); });
        }
    }

    Variables variables;
    tw::DynamicPorts ports{this};
};

struct Asker : tw::Module {
    tw::Requestor<int, int> ask{this, "ask"};
    tw::Query<int, int> twice{this, "twice", [](int number) { return 2 * number; }};
    tw::Query<int, double> half{this, "half", [](int number) { return number / 2.0; }};
    tw::Input<int> in{this, "in", [](int /*number*/) {}};
};

TEST_F(PortsFromData, AreOrdinaryPorts) {
    auto& mirror = script.add<Mirror>("mirror", Mirror::Variables{{"u", "double"}, {"der(x[1])", "string"}});
    auto& keeper = script.add<support::Keeper<double>>("keeper");
    tw::Module::connect(mirror.ports.output<double>("uOut"), keeper.in);
    tw::Module::connect(script.out, mirror.ports.input<std::string>("der(x[1])"), 1s);
    tw::Module::connect(mirror.ports.output("der(x[1])Out"), script.in, 2s);
    script.scheduleAfter(1s, mirror.ports.input<double>("u"), 4.5);
    script.out.send("text");

    EXPECT_THAT(play(), ElementsAre("text@3s"));
    EXPECT_THAT(keeper.got, ElementsAre(4.5));
    EXPECT_EQ(sim.find<tw::AnyInput>("Script.mirror.u").getTypeName(), "double");
}

TEST_F(PortsFromData, MayCarryNothingOrAnyClassAndMayPassMessagesOn) {
    tw::DynamicPorts ports{&script};
    ports.addInput("bell", tw::PortType::named("void"), [&](tw::MessageView /*nothing*/) { script.note("bell"); });
    ports.addInput("box", tw::PortType::of<std::unique_ptr<int>>(), [&](tw::MessageView box) {
        script.note(std::to_string(**static_cast<std::unique_ptr<int>*>(box.data)));
    });
    tw::Module::connect(ports.addInput("gate", tw::PortType::of<std::string>()), script.in, 1s);
    script.scheduleAfter(1s, ports.input<void>("bell"));
    script.scheduleAfter(2s, ports.input<std::unique_ptr<int>>("box"), std::make_unique<int>(7));
    script.scheduleAfter(2s, ports.input<std::string>("gate"), "passed");
    EXPECT_THAT(play(), ElementsAre("bell@1s", "7@2s", "passed@3s"));
}

TEST_F(PortsFromData, RefuseWrongNamesAndTypes) {
    tw::DynamicPorts& ports = script.add<Mirror>("mirror", Mirror::Variables{{"u", "double"}, {"n", "int"}}).ports;
    EXPECT_THAT(errorOf([&] { ports.input<int>("u"); }), mentions("Script.mirror.u carries double, not int"));
    EXPECT_THAT(errorOf([&] { ports.input("v"); }), mentions("Script.mirror has no input 'v'", "u, n"));
    EXPECT_THAT(errorOf([&] { ports.output("u"); }), mentions("no output 'u'", "uOut, nOut"));
    EXPECT_THAT(errorOf([&] { ports.addOutput("u", tw::PortType::of<int>()); }), mentions("already", "mirror.u"));
    EXPECT_THAT(errorOf([&] { ports.addOutput("", tw::PortType::of<int>()); }), mentions("empty name"));
    EXPECT_THAT(errorOf([] { tw::PortType::named("real"); }), mentions("'real'", "double"));
    EXPECT_THAT(errorOf([&] { ports.output("uOut").send(tw::AnyMessage::of(1).view()); }),
                mentions("Script.mirror.uOut carries double", "int"));
}

TEST_F(PortsFromData, ConnectComparesTheTypesThatTheCompilerCannot) {
    tw::DynamicPorts& ports = script.add<Mirror>("mirror", Mirror::Variables{{"u", "double"}, {"n", "int"}}).ports;
    EXPECT_THAT(errorOf([&] { tw::Module::connect(ports.output("uOut"), ports.input("n")); }),
                mentions("Script.mirror.uOut", "Script.mirror.n", "carries double", "int"));
    EXPECT_THAT(errorOf([&] { tw::Module::connect(script.out, ports.input("u"), tw::Channel{.delay = 1s}); }),
                mentions("std::string", "double"));
    EXPECT_FALSE(ports.output("uOut").isConnected());

    auto& asker = script.add<Asker>("asker");
    tw::Port& ask = asker.ask;
    EXPECT_THAT(errorOf([&] { tw::Module::connect(ask, asker.half); }), mentions("int(int)", "double(int)"));
    EXPECT_THAT(errorOf([&] { tw::Module::connect(ask, asker.in); }), mentions("int(int)", "the second int"));
    tw::Module::connect(ask, asker.twice);
    EXPECT_THAT(asker.ask.ask(4), ElementsAre(8));
}

}  // namespace
