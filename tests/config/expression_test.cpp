#include "support/errors.h"

#include <tickwork/config/expression.h>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <initializer_list>
#include <utility>
#include <vector>

namespace tickwork {
namespace {

using support::errorOf;
using support::mentions;

/// Answers with what it was asked.
class EchoContext : public ExpressionContext {
public:
    Value readParameter(std::span<const std::string> path) override {
        return Value{fmt::to_string(fmt::join(path, "/"))};
    }
    std::int64_t getIndex(int ancestor) override { return 10 + ancestor; }
    std::string getFullPath() override { return "Net.app"; }
    std::string getFullName() override { return "app"; }
    Picoseconds getSimTimePicoseconds() override { return 2'500'000'000'000; }
    double draw(Distribution distribution, std::span<const double> arguments, int generator) override {
        drawn.push_back(distribution);
        lastCall = fmt::format("{} from {}", fmt::join(arguments, " "), generator);
        return 7;
    }
    std::int64_t drawInteger(std::int64_t low, std::int64_t high, int generator) override {
        lastCall = fmt::format("{} to {} from {}", low, high, generator);
        return high;
    }

    std::vector<Distribution> drawn;
    std::string lastCall;
};

using Examples = std::initializer_list<std::pair<std::string_view, std::string_view>>;

std::string resultOf(std::string_view text) {
    EchoContext context;
    return Expression::parse(text).evaluate(context).str();
}

void expectResults(Examples examples) {
    for (const auto& [text, result] : examples) EXPECT_EQ(resultOf(text), result) << text;
}

void expectErrors(Examples examples) {
    for (const auto& example : examples) {
        EXPECT_THAT(errorOf([&] { resultOf(example.first); }), mentions(std::string{example.second})) << example.first;
    }
}

TEST(Expression, ReadsLiterals) {
    expectResults({{"010", "10"},
                   {"0x1F", "31"},
                   {".5", "0.5"},
                   {"-inf", "-inf"},
                   {"1min 30s", "90s"},
                   {"1h30min", "90min"},
                   {"1.5e3B % 7B", "2B"},
                   {"1.5min 30s % 50s", "20s"},
                   {"3 minutes", "3min"},
                   {"1eV", "1eV"},
                   {"5m2", "5m2"},
                   {"1min2.5s", "62.5s"},
                   {R"('it\'s\x41\t"')", R"("it'sA\t\"")"}});
    expectErrors({{"1.", "digit"},
                  {"30s 1min", "smaller unit"},
                  {"1s 5", "smaller unit"},
                  {"1s 5B", "convert"},
                  {"(1+2)s", "syntax"},
                  {R"("\q")", "escape"},
                  {"'open", "closing quote"},
                  {"9223372036854775808", "64-bit"},
                  {"1e999", "range"},
                  {"", "a value"}});
}

TEST(Expression, FollowsPrecedence) {
    expectResults({{"-2^2", "4"},
                   {"2^3^2", "512"},
                   {"2.0^-1", "0.5"},
                   {"1+2*3", "7"},
                   {"10-3-2", "5"},
                   {"7/2", "3.5"},
                   {"-7%3", "-1"},
                   {"1<<2+1", "8"},
                   {"-16>>2", "-4"},
                   {"1|6&3", "3"},
                   {"~0", "-1"},
                   {"1<2 == 2<3", "true"},
                   {"5<=>9", "-1"},
                   {"true || false && false", "true"},
                   {"false ? 1 : false ? 2 : 3", "3"},
                   {"'a' + 'b' < 'b'", "true"},
                   {"'host[3]' =~ '*[1..4]'", "true"},
                   {"nan == nan", "false"}});
}

TEST(Expression, ConvertsUnitsInArithmetic) {
    expectResults({{"1s + 5ms", "1005ms"},
                   {"1.5km + 500m", "2km"},
                   {"1KiB % 1000B", "24B"},
                   {"2 * 3B", "6B"},
                   {"1s / 250ms", "4"},
                   {"1000ms == 1s", "true"},
                   {"-85dBm < 1mW", "true"},
                   {"9007199254740993 > 9007199254740992", "true"}});
    expectErrors({{"1s + 1", "units"},
                  {"1s * 1s", "no unit is known"},
                  {"1 / 1m", "no unit is known"},
                  {"1dBm + 1dBm", "logarithmic"},
                  {"1s < 1B", "compare"}});
}

TEST(Expression, RefusesWhatHasNoValue) {
    expectErrors({{"1 % 0", "zero"},
                  {"1.5 % 2", "integers"},
                  {"2^-1", "negative"},
                  {"2^63", "overflow"},
                  {"1 << 64", "overflow"},
                  {"4000000000 * 4000000000", "overflow"},
                  {"9223372036854775807 + 1", "overflow"},
                  {"'a' + 1", "two strings"},
                  {"1 && true", "true or false"},
                  {"true && 1", "true or false"},
                  {"+1", "syntax"},
                  {"1 = 1", "=="},
                  {"round(1)", "no function"},
                  {"exponental(1)", "'exponential'"},
                  {"pow(1)", "2 arguments"},
                  {"[1, 2", "']'"},
                  {"{a: 1}", "object"},
                  {"xmldoc('a.xml')", "xmldoc()"}});
}

TEST(Expression, NamesTheCauseOfNearMisses) {
    expectErrors({{"3 // three", "#"},
                  {"3 ; three", "#"},
                  {"0,5", "dot"},
                  {"\u201Ca\u201D", "curly"},
                  {"5\u00A0s", "no-break space"},
                  {"5\u00B5s", "5us"},
                  {"\u22125", "dash"},
                  {"1 + \\ \n 2", "backslash"}});
}

TEST(Expression, EvaluatesOnlyTheBranchThatItTakes) {
    expectResults({{"false && 1 % 0 == 0", "false"},
                   {"index == 10 || 1 % 0 == 0", "true"},
                   {"index > 0 ? 1 : uniform(1s, 1B)", "1"}});
}

TEST(Expression, HasNumberFunctions) {
    expectResults({{"hypot(3, 4)", "5"},
                   {"fabs(-2B)", "2B"},
                   {"fmod(7km, 2000m)", "1km"},
                   {"min(2s, 300ms)", "300ms"},
                   {"max(2s, 300ms)", "2s"},
                   {"convertUnit(2s, 'ms')", "2000ms"},
                   {"dropUnit(5ms)", "5"},
                   {"replaceUnit(5s, 'B')", "5B"},
                   {"unitOf(1kB)", R"("kB")"},
                   {"int(1KiB/2)", "0KiB"},
                   {"int(-2.5)", "-3"},
                   {"intWithUnit(2.5B)", "2B"},
                   {"int(' -12')", "-12"},
                   {"double('2.5km')", "2.5km"},
                   {"bool(2)", "true"},
                   {"bool('false')", "false"},
                   {"string(1/3)", R"("0.333333")"},
                   {"select(4, 0, 1, 2, 3, 'e')", R"("e")"}});
    expectErrors({{"sqrt(4s)", "plain number"},
                  {"int('x')", "not a number"},
                  {"select(2, 0, 1)", "out of range"},
                  {"min('a', 'b')", "number"}});
}

TEST(Expression, HasTextFunctions) {
    expectResults(
        {{"length('abc')", "3"},
         {"indexOf('abc', 'x')", "-1"},
         {"contains('abc', 'b') && startsWith('abc', 'a') && endsWith('abc', 'c')", "true"},
         {"substring('abcd', 1, 2) + substring('abcd', 3)", R"("bcd")"},
         {"tail('abc', 2) + tail('x', 5)", R"("bcx")"},
         {"substringBefore('a.b.c', '.') + substringAfterLast('a.b.c', '.')", R"("ac")"},
         {"substringBeforeLast('a.b.c', '.') + substringAfter('a.b.c', '.') + substringAfter('a', '.')", R"("a.bb.c")"},
         {"replace('aba', 'a', 'aa')", R"("aabaa")"},
         {"replaceFirst('aba', 'a', '')", R"("ba")"},
         {"toUpper(trim(' a ')) + toLower('B')", R"("Ab")"},
         {"choose(1, 'a  b c')", R"("b")"}});
    expectErrors(
        {{"substring('a', 2)", "out of range"}, {"choose(-1, 'a')", "negative"}, {"replace('a', '', 'b')", "empty"}});
}

TEST(Expression, AsksItsContextForNames) {
    expectResults({{"count", R"("count")"},
                   {"this.count", R"("this/count")"},
                   {"parent.host[index - 8].x", R"("parent/host[2]/x")"},
                   {"index + this.index", "20"},
                   {"parent.index", "11"},
                   {"parentIndex()", "11"},
                   {"ancestorIndex(2)", "12"},
                   {"fullPath() + fullName()", R"("Net.appapp")"},
                   {"simTime()", "2.5s"},
                   {"info", R"("info")"}});
    EXPECT_THAT(errorOf([] { Expression::parse("gateway").evaluate(); }), mentions("gateway", "not available here"));
    EXPECT_TRUE(Expression::parse("sqrt(4) > 1 ? 2s : 3s").isConstant());
    EXPECT_FALSE(Expression::parse("uniform(1, 2)").isConstant());
}

TEST(Expression, PassesDistributionsPlainNumbersInTheResultsUnit) {
    EchoContext context;
    const auto call = [&](std::string_view text) {
        const std::string result = Expression::parse(text).evaluate(context).str();
        return context.lastCall + " gives " + result;
    };
    EXPECT_EQ(call("uniform(1ms, 2s)"), "1 2000 from 0 gives 7ms");
    EXPECT_EQ(call("normal(index * 1s, 500ms, 3)"), "10 0.5 from 3 gives 7s");
    EXPECT_EQ(call("erlang_k(3, 2us)"), "3 2 from 0 gives 7us");
    EXPECT_EQ(call("pareto_shifted(2, 1kB, 500B)"), "2 1 0.5 from 0 gives 7kB");
    EXPECT_EQ(call("weibull(2ms, 1.5)"), "2 1.5 from 0 gives 7ms");
    EXPECT_EQ(call("poisson(4) % 5"), "4 from 0 gives 2");
    EXPECT_EQ(call("intuniformexcl(1B, 9B, 2)"), "1 to 8 from 2 gives 8B");
    expectErrors({{"intuniform(2, 1)", "no value"},
                  {"intuniform(1s, 2000ms)", "same unit"},
                  {"uniform(0, 1s)", "plain number"},
                  {"exponential(1, -1)", "generator"},
                  {"binomial(2.5, 0.5)", "whole"}});
}

TEST(Expression, DrawsFromLeftToRight) {
    EchoContext context;
    Expression::parse("uniform(0, 1) + pow(exponential(1), normal(0, 1))").evaluate(context);
    EXPECT_THAT(context.drawn,
                testing::ElementsAre(Distribution::Uniform, Distribution::Exponential, Distribution::Normal));
}

TEST(Expression, RefusesInputPastItsLimits) {
    std::string sum = "index";
    std::string constantSum = "0";
    for (int i = 0; i < 2000; ++i) {
        sum += "+1";
        constantSum += "+1";
    }
    std::string doubling = "'aaaa'";
    for (int i = 0; i < 40; ++i) doubling = fmt::format("replace({}, 'a', 'aaaa')", doubling);
    expectResults({{constantSum, "2000"}, {std::string(400, '(') + "1" + std::string(400, ')'), "1"}});
    expectErrors({{sum, "limit"},
                  {std::string(100'000, '('), "limit"},
                  {std::string(100'000, '-'), "limit"},
                  {doubling, "limit"}});
}

TEST(Expression, MultipliesAndDividesRates) {
    expectResults({{"8000b / 1Mbps", "0.008s"},
                   {"(8000b / 1Mbps) / 1ms", "8"},
                   {"1500B / 2.5Gbps + 1d", "86400.0000048s"},
                   {"0.7s * 3Mbps", "2100000b"},
                   {"1Mbps * 8ms == 1000B", "true"},
                   {"1kB / 2ms", "4000000bps"},
                   {"100km / 200000kmps", "0.0005s"},
                   {"90kmph * 2min", "3000m"},
                   {"36km / 1h", "10mps"},
                   {"2kW * 30min == 1kWh", "true"},
                   {"2000mAh / 500mA", "14400s"},
                   {"5V / 2kOhm", "0.0025A"},
                   {"1 / 50Hz", "0.02s"},
                   {"30 / 1min", "0.5Hz"},
                   {"2kHz * 3ms", "6"},
                   {"-8b / 4bps", "-2s"},
                   {"1b / 0bps", "inf s"}});
    EXPECT_EQ(Expression::parse("1TB / 3bps").evaluate().toPicoseconds() % 1000, 667);
    expectErrors({{"1m / 1bps", "quotient"}, {"1dBm * 1s", "logarithmic"}});
}

TEST(Expression, RefusesDecibelsThatCouldMeanTwoThings) {
    expectErrors({{"20dB > 50x", "amplitudes"},
                  {"convertUnit(20dB, 'x')", "amplitudes"},
                  {"uniform(1x, 20dB)", "amplitudes"},
                  {"normal(10dBm, 1mW)", "write them in dBm"},
                  {"normal(0dBW, 3dBm)", "write them in dBW"}});
}

}  // namespace
}  // namespace tickwork
