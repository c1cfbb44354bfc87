#include "support/kernel_test.h"

namespace {

/// Notes that it was formatted.
struct Costly {
    std::string str() const { return std::to_string(++*formattings); }
    int* formattings;
};

}  // namespace

template <>
struct fmt::formatter<Costly> : tw::detail::StrFormatter {};

namespace {

TEST(Logging, FormatsNothingInExpressMode) {
    Stage stage;
    int formattings = 0;
    stage.script.logError("{}", Costly{&formattings});
    EXPECT_EQ(formattings, 0);
}

TEST(Logging, FollowsTheLevelOfEachModule) {
    Stage stage{"cmdenv-express-mode = false\n**.quiet.cmdenv-log-level = warn\n**.mute.cmdenv-log-level = OFF"};
    stage.sim.setLogSink([&](const tw::Module& module, tw::LogLevel level, std::string_view text) {
        stage.trace.push_back(fmt::format("{} {} {}", module.getName(), tw::getLogLevelName(level), text));
    });
    for (const char* name : {"loud", "quiet", "mute"}) {
        const Script& module = stage.addScript(name);
        module.logTrace("{} {}", tw::SimTime{1500ms}, "{}");
        module.logWarn("{:>5}", tw::Duration{2ms});
    }
    EXPECT_THAT(stage.trace, ElementsAre("loud TRACE 1.5s {}", "loud WARN   2ms", "quiet WARN   2ms"));
}

TEST(Logging, WorksInAConstructor) {
    struct Chatty : tw::Module {
        Chatty() { logInfo("hello"); }
    };
    Stage stage{"cmdenv-express-mode = false"};
    stage.sim.setLogSink([&](auto& /*module*/, auto /*level*/, auto text) { stage.trace.emplace_back(text); });
    stage.script.add<Chatty>("chatty");
    EXPECT_THAT(stage.trace, ElementsAre("hello"));
}

TEST(Logging, PrintsTheTimeAndThePath) {
    Stage stage{"cmdenv-express-mode = false"};
    stage.script.at(2s, [&] { stage.script.logInfo("{} jobs", 3); });
    testing::internal::CaptureStdout();
    stage.sim.run();
    EXPECT_EQ(testing::internal::GetCapturedStdout(), "[INFO] t=2s Script: 3 jobs\n");
}

TEST(Logging, RefusesAnUnknownLevel) {
    EXPECT_THAT(errorOf([] { Stage{"cmdenv-express-mode = false\n**.cmdenv-log-level = LOUD"}; }),
                mentions(":3", "TRACE, DEBUG"));
}

}  // namespace
