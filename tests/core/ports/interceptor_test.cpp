#include "support/kernel_test.h"

namespace {

using Interceptors = support::StageTest;

std::string& textOf(tw::MessageView message) { return *static_cast<std::string*>(message.data); }

TEST_F(Interceptors, DropDelayAndChangeMessagesUntilTheyAreRemoved) {
    tw::Module::connect(script.out, script.in, 1s);
    script.out.send("before");
    script.out.setInterceptor([](const tw::Port& /*target*/, tw::MessageView message) -> tw::Duration {
        if (textOf(message) == "drop") return tw::Duration::never();
        if (textOf(message) == "force") textOf(message) = "forced";
        return textOf(message) == "delay" ? 2s : 0s;
    });
    for (const char* text : {"drop", "delay", "force"}) script.out.send(text);
    script.out.setInterceptor({});
    script.out.send("drop");
    EXPECT_THAT(play(), ElementsAre("before@1s", "forced@1s", "drop@1s", "delay@3s"));
}

TEST_F(Interceptors, ChangeTheCopyOfOneTargetAlone) {
    support::Script& other = addScript("other");
    tw::Module::connect(script.out, other.in, 1s);
    tw::Module::connect(script.out, script.in, 2s);
    script.out.setInterceptor([&other](const tw::Port& target, tw::MessageView message) {
        if (&target == &other.in) textOf(message) = "forced";
        return tw::Duration{};
    });
    script.out.send("plain");
    EXPECT_THAT(play(), ElementsAre("forced@1s", "plain@2s"));
}

TEST_F(Interceptors, ActBeforeAChannel) {
    tw::Link& link = tw::Module::connect(script.out, script.in, tw::Channel{.delay = 1s});
    script.out.setInterceptor([](const tw::Port& /*target*/, tw::MessageView message) {
        return textOf(message) == "drop" ? tw::Duration::never() : 2s;
    });
    script.at(0s, [&] {
        script.out.send("drop");
        script.out.send("late");
    });
    EXPECT_THAT(play(), ElementsAre("late@3s"));
    EXPECT_EQ(link.getCounts().sent, 1);
    EXPECT_THAT(errorOf([&] { link.findMember<tw::AnyOutput>("out")->setInterceptor({}); }), mentions("exit"));
}

TEST_F(Interceptors, MayNotSendIntoThePast) {
    tw::Module::connect(script.out, script.in, 1s);
    script.out.setInterceptor([](const tw::Port& /*target*/, tw::MessageView /*message*/) { return -1ms; });
    EXPECT_THAT(errorOf([&] { script.out.send("x"); }), mentions("Script.out", "negative"));
}

}  // namespace
