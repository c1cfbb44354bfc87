#include "support/kernel_test.h"

#include <set>

namespace {

struct Tuned : tw::Module {
    tw::Param<bool> on{this, "on", {.defaultValue = true}};
    tw::Param<int> count{this, "count", {.defaultValue = 2, .doc = "how many"}};
    tw::Param<std::uint8_t> small{this, "small", {.defaultValue = 1}};
    tw::Param<std::uint64_t> most{this, "most", {.defaultValue = UINT64_MAX}};
    tw::Param<std::int64_t> size{this, "size", {.defaultValue = 64, .unit = "B"}};
    tw::Param<double> rate{this, "rate", {.defaultValue = 1, .unit = "kbps"}};
    tw::Param<std::string> label{this, "label", {.defaultValue = "plain"}};
    tw::Param<tw::Duration> delay{this, "delay", {.defaultValue = 5ms}};
    tw::Param<int> twice{this, "twice", {.defaultValue = tw::Expr{"2 * count"}}};
    tw::VolatileParam<tw::Duration> gap{this, "gap", {.defaultValue = tw::Expr{"exponential(1s)"}}};
    std::vector<int> sizedByParameter = std::vector<int>(static_cast<std::size_t>(count()));
};

struct Needy : tw::Module {
    tw::Param<int> address{this, "address"};
};

template <class... Assignments>
std::string errorOfTuning(const std::string& lines, Assignments... assignments) {
    tw::Simulation sim{ini(lines)};
    return errorOf([&] { sim.build<Tuned>(assignments...).gap(); });
}

TEST(Parameters, FallBackOnTheirDefaults) {
    tw::Simulation sim;
    auto& tuned = sim.build<Tuned>();
    EXPECT_TRUE(tuned.on());
    EXPECT_EQ(tuned.rate(), 1.0);
    EXPECT_EQ(tuned.label(), "plain");
    EXPECT_EQ(tuned.delay(), 5ms);
    EXPECT_EQ(tuned.twice(), 4);
    EXPECT_EQ(tuned.count.getSource(), "default");
    EXPECT_EQ(tuned.count.getDoc(), "how many");
    EXPECT_EQ(tuned.most(), UINT64_MAX);
    EXPECT_THAT(tuned.most.str(), testing::StartsWith("1"));
}

TEST(Parameters, ComeFromTheIniFileInTheirOwnUnitEvenInsideTheConstructor) {
    tw::Simulation sim{
        ini("*.on = false\n*.count = 7\n*.size = 2KiB\n*.rate = 1.5Mbps\n*.label = \"a b\"\n"
            "*.delay = 123456789.000000000001s")};
    auto& tuned = sim.build<Tuned>();
    EXPECT_FALSE(tuned.on());
    EXPECT_EQ(tuned.size(), 2048);
    EXPECT_EQ(tuned.rate(), 1500.0);
    EXPECT_EQ(tuned.label(), "a b");
    EXPECT_EQ(tuned.delay(), 123'456'789s + tw::Duration::fromTicks(1));
    EXPECT_EQ(tuned.twice(), 14);
    EXPECT_EQ(tuned.sizedByParameter.size(), 7U);
    EXPECT_THAT(tuned.count.getSource(), testing::EndsWith(":3"));
}

TEST(Parameters, ThatTheParentAssignsBeatTheIniFile) {
    Stage stage{"**.count = 7\n**.label = \"ini\""};
    auto& tuned = stage.script.add<Tuned>("tuned", tw::Assign{"count", 3U}, tw::Assign{"label", "mine"},
                                          tw::Assign{"rate", 8}, tw::Assign{"gap", 2s}, tw::Assign{"on", false});
    EXPECT_EQ(tuned.sizedByParameter.size(), 3U);
    EXPECT_EQ(tuned.label(), "mine");
    EXPECT_EQ(tuned.rate(), 8.0);
    EXPECT_EQ(tuned.gap(), 2s);
    EXPECT_FALSE(tuned.on());
    EXPECT_EQ(tuned.count.getSource(), "parent");
}

TEST(Parameters, MayUseTheIndexAndTheParent) {
    tw::Simulation sim{ini("Tuned.count = 10\n**.other[1].address = 1\n**.other[*].address = 0")};
    auto& parent = sim.build<Tuned>();
    const tw::Assign address{"address", tw::Expr{"parent.count + index"}};
    EXPECT_EQ(parent.addVector<Needy>("node", 3, address)[2].address(), 12);
    EXPECT_EQ(parent.appendToVector<Needy>("node", address).address(), 13);
    const auto others = parent.addVector<Needy>("other", 2);
    EXPECT_EQ(others[0].address(), 0);
    EXPECT_EQ(others[1].address(), 1);
}

TEST(Parameters, AreDrawnOnceUnlessVolatile) {
    tw::Simulation sim{ini("*.delay = exponential(1s)")};
    auto& tuned = sim.build<Tuned>();
    std::set<tw::Duration> delays;
    std::set<tw::Duration> gaps;
    for (int i = 0; i < 10; ++i) {
        delays.insert(tuned.delay());
        gaps.insert(tuned.gap());
    }
    EXPECT_EQ(delays.size(), 1U);
    EXPECT_EQ(gaps.size(), 10U);
    EXPECT_EQ(tuned.gap.str(), "exponential(1s)");
}

TEST(Parameters, WithoutAValueSayHowToGiveOne) {
    Stage stage;
    EXPECT_THAT(errorOf([&] { stage.script.add<Needy>("node"); }),
                mentions("Script.node.address has no value", "**.address = "));
}

TEST(Parameters, WithABadValueQuoteTheLine) {
    EXPECT_THAT(errorOfTuning("*.delay = 5kg"), mentions(":2", "5kg", "'delay'", "Tuned"));
    EXPECT_THAT(errorOfTuning("*.delay = 5"), mentions(":2", "'delay'", "unit"));
    EXPECT_THAT(errorOfTuning("*.gap = exponential(5)"), mentions(":2", "'gap'", "unit"));
    EXPECT_THAT(errorOfTuning("*.count = 2.5"), mentions(":2", "'count'", "2.5"));
    EXPECT_THAT(errorOfTuning("*.count = \"two\""), mentions(":2", "'count'", "string"));
    EXPECT_THAT(errorOfTuning("*.small = 256"), mentions(":2", "256 is outside the range from 0 to 255"));
    EXPECT_THAT(errorOfTuning("*.most = -1"), mentions(":2", "-1 is outside the range"));
    EXPECT_THAT(errorOfTuning("*.count = twice"), mentions("Tuned.count depends on itself"));
    EXPECT_THAT(errorOfTuning("*.gap = gap"), mentions("Tuned.gap depends on itself"));
    EXPECT_THAT(errorOfTuning("*.count = index"), mentions(":2", "not in a vector"));
    EXPECT_THAT(errorOfTuning("*.count = smal"), mentions(":2", "did you mean 'small'"));
}

TEST(Parameters, WithABadAssignmentSaySo) {
    EXPECT_THAT(errorOfTuning("", tw::Assign{"cuont", 1}), mentions("no parameter 'cuont'", "'count'"));
    EXPECT_THAT(errorOfTuning("", tw::Assign{"count", "x"}), mentions("Assign", "'count'"));
    EXPECT_THAT(errorOfTuning("", tw::Assign{"delay", 5}), mentions("Assign", "'delay'", "unit"));
    EXPECT_THAT(errorOfTuning("", tw::Assign{"count", tw::Expr{"1 +"}}), mentions("Assign", "'count'"));
}

TEST(Parameters, WithABadDeclarationSaySo) {
    Stage stage;
    const auto declare = [&](const char* name, const auto& value) {
        return errorOf([&] { const tw::Param<std::uint8_t> parameter{&stage.script, name, {.defaultValue = value}}; });
    };
    const tw::Param<int> taken{&stage.script, "taken", {.defaultValue = 1}};
    EXPECT_THAT(declare("taken", 1), mentions("two parameters named 'taken'"));
    EXPECT_THAT(declare("wide", 300), mentions("300 is outside the range"));
    EXPECT_THAT(declare("broken", tw::Expr{"(1"}), mentions("the default \"(1\"", "'broken'"));
}

}  // namespace
