#include "support/errors.h"

#include <tickwork/config/expression.h>

#include <fmt/format.h>

#include <cmath>

namespace tickwork {
namespace {

using support::errorOf;
using support::mentions;

Value valueOf(std::string_view text) { return Expression::parse(text).evaluate(); }
std::string picosecondsOf(std::string_view text) { return fmt::to_string(valueOf(text).toPicoseconds()); }

TEST(Unit, ConvertsWithinAMeasure) {
    EXPECT_EQ(valueOf("9ms").toDouble(Unit{"s"}), 0.009);
    EXPECT_EQ(valueOf("1d").toDouble(Unit{"min"}), 1440);
    EXPECT_EQ(valueOf("2MiB").toDouble(Unit{"Kib"}), 16384);
    EXPECT_DOUBLE_EQ(valueOf("36kmph").toDouble(Unit{"mps"}), 10);
    EXPECT_DOUBLE_EQ(valueOf("180deg").toDouble(Unit{"rad"}), std::acos(-1.0));
    EXPECT_DOUBLE_EQ(valueOf("2mAh").toDouble(Unit{"C"}), 7.2);
    EXPECT_DOUBLE_EQ(valueOf("1kWh").toDouble(Unit{"MJ"}), 3.6);
}

TEST(Unit, ConvertsDecibels) {
    EXPECT_DOUBLE_EQ(valueOf("20dBm").toDouble(Unit{"mW"}), 100);
    EXPECT_DOUBLE_EQ(valueOf("1W").toDouble(Unit{"dBm"}), 30);
    EXPECT_DOUBLE_EQ(valueOf("-10dBW").toDouble(Unit{"dBm"}), 20);
    EXPECT_THAT(errorOf([] { valueOf("20dB").toDouble(Unit{"x"}); }), mentions("100x", "powers", "10x", "amplitudes"));
    EXPECT_THAT(errorOf([] { valueOf("100x").toDouble(Unit{"dB"}); }), mentions("20dB", "40dB"));
    EXPECT_DOUBLE_EQ(valueOf("pow(10, 20 / 10) * 1x").toDouble(Unit{"x"}), 100);
    EXPECT_DOUBLE_EQ(valueOf("replaceUnit(10 * log10(100), 'dB')").toDouble(Unit{"dB"}), 20);
    EXPECT_THAT(errorOf([] { valueOf("-1W").toDouble(Unit{"dBm"}); }), mentions("negative"));
}

TEST(Unit, TakesEnglishNamesAndUnknownWords) {
    EXPECT_EQ(Unit{"Minutes"}, Unit{"min"});
    EXPECT_EQ(Unit{"Byte"}, Unit{"B"});
    EXPECT_EQ(valueOf("3ppm").toDouble(Unit{"ppm"}), 3);
    EXPECT_FALSE(Unit{"ppm"}.convertsTo(Unit{"tti"}));
    EXPECT_THAT(errorOf([] { valueOf("1KB").toDouble(Unit{"B"}); }), mentions("unknown unit KB", "kB", "KiB"));
}

TEST(Value, AssignsStrictly) {
    EXPECT_THAT(errorOf([] { valueOf("1").toBool(); }), mentions("true or false"));
    EXPECT_THAT(errorOf([] { valueOf("1").toString(); }), mentions("string in quotes"));
    EXPECT_THAT(errorOf([] { valueOf("'1'").toDouble(); }), mentions("a number"));
    EXPECT_THAT(errorOf([] { valueOf("0").toPicoseconds(); }), mentions("needs a unit", "0s"));
    EXPECT_THAT(errorOf([] { valueOf("2.5").toPicoseconds(); }), mentions("needs a unit"));
    EXPECT_THAT(errorOf([] { valueOf("1s").toInteger(); }), mentions("plain number"));
    EXPECT_THAT(errorOf([] { valueOf("5m").toPicoseconds(); }), mentions("unit m", "min"));
}

TEST(Value, AnIntegerTakesAnyWholeValue) {
    EXPECT_EQ(valueOf("10/2").toInteger(), 5);
    EXPECT_EQ(valueOf("1e3").toInteger(), 1000);
    EXPECT_EQ(valueOf("1.5KiB").toInteger(Unit{"B"}), 1536);
    EXPECT_EQ(valueOf("1.1kB").toInteger(Unit{"B"}), 1100);
    EXPECT_EQ(valueOf("800b").toInteger(Unit{"B"}), 100);
    EXPECT_EQ(valueOf("0.007s").toInteger(Unit{"us"}), 7000);
    EXPECT_EQ(valueOf("9007199254740993B").toInteger(Unit{"b"}), 72057594037927944);
    EXPECT_THAT(errorOf([] { valueOf("7/2").toInteger(); }), mentions("3.5", "whole"));
    EXPECT_THAT(errorOf([] { valueOf("801b").toInteger(Unit{"B"}); }), mentions("801b", "whole"));
    EXPECT_THAT(errorOf([] { valueOf("1e19").toInteger(); }), mentions("64-bit"));
    EXPECT_THAT(errorOf([] { valueOf("nan").toInteger(); }), mentions("whole"));
}

TEST(Value, TimesAreExact) {
    EXPECT_EQ(picosecondsOf("1234567890.123456789012s"), "1234567890123456789012");
    EXPECT_EQ(picosecondsOf("36500d + 1ps"), "3153600000000000000001");
    EXPECT_EQ(picosecondsOf("365d 1ps"), "31536000000000000001");
    EXPECT_EQ(picosecondsOf("1000000.1s * 3 - 0.000000000001s"), "3000000299999999999");
    EXPECT_EQ(picosecondsOf("-1e9 * 0.100000000001s"), "-100000000001000000000");
    EXPECT_EQ(picosecondsOf("max(1s, 1e8s + 1ps)"), "100000000000000000001");
    EXPECT_EQ(picosecondsOf("1e9s / 3"), "333333333333333333333");
    EXPECT_EQ(Value::fromPicoseconds(-1'500).str(), "-0.0000000015s");
}

TEST(Value, OtherTimesRoundToNearest) {
    EXPECT_EQ(picosecondsOf("1499fs"), "1");
    EXPECT_EQ(picosecondsOf("1.5ps"), "2");
    EXPECT_EQ(picosecondsOf("0.4ps * 1000"), "400");
    EXPECT_EQ(Value(2.5, "ms").toPicoseconds(), 2'500'000'000);
    EXPECT_EQ(fmt::to_string(Value(-1e10 - 0.25, "s").toPicoseconds()), "-10000000000250000000000");
    EXPECT_THAT(errorOf([] { valueOf("nan s").toPicoseconds(); }), mentions("NaN"));
    EXPECT_THAT(errorOf([] { valueOf("1s / 0").toPicoseconds(); }), mentions("infinite"));
    EXPECT_THAT(errorOf([] { valueOf("1e40s").toPicoseconds(); }), mentions("too long"));
}

}  // namespace
}  // namespace tickwork
