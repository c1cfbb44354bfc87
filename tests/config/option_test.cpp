#include "support/errors.h"

#include <tickwork/config/study.h>

namespace tickwork {
namespace {

using support::errorOf;
using support::mentions;

class Options : public testing::Test {
protected:
    static std::string errorOfText(std::string_view text) {
        return errorOf([&] { Config::fromString(text).checkImplemented(); });
    }

    const Option pause{{.name = "test-pause", .type = OptionType::Time, .defaultValue = "2ms"}};
    const Option buffer{{.name = "test-buffer", .type = OptionType::Integer, .unit = "B"}};
    const Option title{{.name = "test-title", .type = OptionType::String, .defaultValue = "run ${runnumber}"}};
    const Option tracing{{.name = "test-tracing", .type = OptionType::Bool, .defaultValue = "true", .perObject = true}};
    const Option lane{{.name = "test-lane-%", .type = OptionType::Integer, .perObject = true}};
};

TEST_F(Options, FallBackOnTheirDefaults) {
    for (const Config& config : {Config{}, Config::fromString("test-pause =")}) {
        EXPECT_EQ(config.getPicoseconds(pause), 2'000'000'000);
        EXPECT_EQ(config.getDouble(pause), 0.002);
        EXPECT_EQ(config.getInteger(buffer), std::nullopt);
        EXPECT_EQ(config.getString(title), "run 0");
        EXPECT_EQ(config.getBool(tracing, "Net.a"), true);
        EXPECT_FALSE(config.isSetAnywhere(tracing));
    }
    EXPECT_EQ(Config::fromString("repeat = 5", "General", 3).getInteger(options::seedSet), 3);
}

TEST_F(Options, TakeTheFirstMatch) {
    const Config config =
        Config::fromString("test-buffer = 1B\ntest-title = a + b\n[A]\ntest-buf* = 2 * 1KiB\ntest-buffer = 3B", "A");
    EXPECT_EQ(config.getInteger(buffer), 2048);
    EXPECT_EQ(config.find(buffer)->describe(), "<string>:4: \"test-buf* = 2 * 1KiB\"");
    EXPECT_EQ(config.getString(title), "a + b");
    EXPECT_EQ(config.getOptionText("test-buffer"), "2 * 1KiB");
    EXPECT_EQ(config.getOptionText("snapshot-file"), "results/A-#0.sna");
}

TEST_F(Options, CanBeSetPerObjectAndPerNumber) {
    const Config config = Config::fromString("**.a.test-tracing = false\n*.b[1..2].test-lane-12 = 5");
    EXPECT_EQ(config.getBool(tracing, "Net.a"), false);
    EXPECT_EQ(config.getBool(tracing, "Net.b"), true);
    EXPECT_EQ(config.getNumberedInteger(lane, 12, "Net.b[2]"), 5);
    EXPECT_EQ(config.getNumberedInteger(lane, 1, "Net.b[2]"), std::nullopt);
    EXPECT_TRUE(config.isSetAnywhere(tracing));
    EXPECT_TRUE(config.isSetAnywhere(lane));
}

TEST_F(Options, AbstractIsNotInherited) {
    constexpr std::string_view text = "[A]\nabstract = true\n[B]\nextends = A";
    EXPECT_EQ(Config::fromString(text, "A").getBool(options::abstract), true);
    EXPECT_EQ(Config::fromString(text, "B").getBool(options::abstract), false);
}

TEST_F(Options, ABadValueIsReportedWhenItIsRead) {
    const Config config = Config::fromString("\ntest-pause = 100\nnetwork = \u201CNet\u201D");
    EXPECT_THAT(errorOf([&] { config.getPicoseconds(pause); }), mentions(":2", "test-pause = 100", "unit"));
    EXPECT_THAT(errorOf([&] { config.getString(options::network); }), mentions(":3", "curly"));
}

TEST_F(Options, KeysAreCheckedInEverySection) {
    EXPECT_THAT(errorOfText("[Other]\ntest-puase = 1s"), mentions(":2", "'test-pause'"));
    EXPECT_THAT(errorOfText("count = 1"), mentions("**.count"));
    EXPECT_THAT(errorOfText("test-tracing = true"), mentions("**.test-tracing"));
    EXPECT_THAT(errorOfText("**.test-pause = 1s"), mentions("not set per object"));
    EXPECT_THAT(errorOfText("**.test-lane-x = 1"), mentions("test-lane-x", "hyphen"));
    EXPECT_NO_THROW(Config::fromString("qtenv-anything = 1\n**.rx-queue.count = 1\nned-path = ."));
}

TEST_F(Options, CanBeDeclaredAfterTheFileIsRead) {
    const auto document = IniDocument::fromString("test-late = 1");
    {
        const Option late{{.name = "test-late", .type = OptionType::Integer}};
        EXPECT_NO_THROW(document.checkOptions());
        EXPECT_THAT(Option::all(), testing::Contains(&late));
    }
    EXPECT_THAT(errorOf([&] { document.checkOptions(); }), mentions("unknown option"));
}

TEST_F(Options, AnUnimplementedOneStopsTheRunOnlyIfItWouldChangeResults) {
    EXPECT_THAT(errorOfText("seed-0-lcg32 = 5"), mentions(":1", "seed-0-lcg32", "not implemented"));
    EXPECT_NO_THROW(Config::fromString("debug-on-errors = true\n**.display-string = a").checkImplemented());
    EXPECT_NO_THROW(Config::fromString("eventlog-file = a\nrecord-eventlog = true\n[A]\nrecord-eventlog = false", "A")
                        .checkImplemented());
    const Option declared{{.name = "seed-%-lcg32", .type = OptionType::Integer}};
    EXPECT_NO_THROW(Config::fromString("seed-0-lcg32 = 5").checkImplemented());
}

TEST_F(Options, AResolutionDownToPicosecondsIsAccepted) {
    for (const std::string resolution : {"s", "ps", "100ms", "1000fs", "-9", "\"us\""}) {
        EXPECT_NO_THROW(Config::fromString("simtime-resolution = " + resolution).checkImplemented()) << resolution;
    }
    for (const std::string line : {"simtime-resolution = fs", "simtime-resolution = -13", "simtime-scale = -15"}) {
        EXPECT_THAT(errorOfText(line), mentions(line, "picoseconds"));
    }
    EXPECT_THAT(errorOfText("simtime-resolution = 3ms"), mentions("power of ten"));
}

}  // namespace
}  // namespace tickwork
