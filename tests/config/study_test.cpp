#include "support/errors.h"

#include <tickwork/config/study.h>

namespace tickwork {
namespace {

using support::errorOf;
using support::mentions;
using testing::ElementsAre;

Study studyOf(std::string_view text) { return Study{IniDocument::fromString(text)}; }

/// For each run, the values of its variables in loop order, less a last repetition 0.
std::vector<std::string> runsOf(std::string_view text) {
    const Study study = studyOf(text);
    std::vector<std::string> runs;
    for (std::size_t number = 0; number < study.runCount(); ++number) {
        const Config config = study.run(number);
        std::string values;
        for (const Variable& variable : config.iterationVariables()) {
            if (&variable == &config.iterationVariables().back() && variable == Variable{"repetition", "0"}) break;
            values += (values.empty() ? "" : " ") + variable.value;
        }
        runs.push_back(values);
    }
    return runs;
}

std::string studyError(std::string_view text) {
    return errorOf([&] { runsOf(text); });
}

TEST(Study, NestsLoopsInScanOrder) {
    EXPECT_THAT(runsOf("a.x = ${1,2} + ${n = 3,4}"), ElementsAre("1 3", "1 4", "2 3", "2 4"));
    EXPECT_THAT(runsOf("repeat = 2\na.x = ${1,2}"), ElementsAre("1", "1 1", "2", "2 1"));
    EXPECT_THAT(runsOf("repeat = 2\niteration-nesting-order = repetition, *, a\na.x = ${a=1,2}${b=5}"),
                ElementsAre("0 5 1", "0 5 2", "1 5 1", "1 5 2"));
}

TEST(Study, SplitsItemsOutsideQuotesAndBrackets) {
    EXPECT_THAT(runsOf(R"(a.x = ${"a,}", min(1, 2), , {b: [1, 2]}})"),
                ElementsAre(R"("a,}")", "min(1, 2)", "{b: [1, 2]}"));
}

TEST(Study, KeepsRangeValuesRight) {
    EXPECT_THAT(runsOf("a.x = ${0.1..0.3 step 0.1, 7, 5..4, 3..1 step -2}"),
                ElementsAre("0.1", "0.2", "0.3", "7", "3", "1"));
    EXPECT_THAT(runsOf("a.x = ${1e6..1000001, 1.23456789..2}"), ElementsAre("1000000", "1000001", "1.23456789"));
    EXPECT_THAT(runsOf("a.x = ${-0.3..0.1 step 0.1}"), ElementsAre("-0.3", "-0.2", "-0.1", "0", "0.1"));
    EXPECT_EQ(studyOf("a.x = ${x = -10..0 step 0.01}").run(999).variable("x"), "-0.01");
}

TEST(Study, AFractionalStepReachesTheEndOfItsRange) {
    for (const auto& [range, count, last] :
         {std::tuple{"2..5 step 0.2", 16U, "5"}, {"0..0.3 step 0.1", 4U, "0.3"}, {"1..4 step 0.2", 16U, "4"}}) {
        const auto values = runsOf(std::string{"a.x = ${"} + range + "}");
        ASSERT_EQ(values.size(), count);
        EXPECT_EQ(values.back(), last);
    }
}

TEST(Study, MovesWhatOthersDependOnOutwards) {
    EXPECT_THAT(runsOf("a.x = ${i = 1..${n}-1} ${n = 1..3}"), ElementsAre("2 1", "3 1", "3 2"));
    EXPECT_THAT(runsOf("a.x = ${i = $n * 2, 0} ${n = 5, 6}"), ElementsAre("5 5 * 2", "5 0", "6 6 * 2", "6 0"));
}

TEST(Study, StepsFollowersWithTheirLeader) {
    EXPECT_THAT(runsOf("a.x = ${c = 7..9 ! b} ${b = x, y, z ! a} ${a = 1, 2}"), ElementsAre("1 x 7", "2 y 8"));
    EXPECT_THAT(runsOf("repeat = 2\nseed-set = ${10, 20 ! repetition}"), ElementsAre("0 10", "1 20"));
    EXPECT_THAT(runsOf("a.x = ${n = 1, 2} ${i = 1..$n} ${x, y ! i}"), ElementsAre("1 1 x", "2 1 x", "2 2 y"));
    EXPECT_THAT(studyError("a.x = ${n = 1..3} ${1, 2 ! n}"), mentions("fewer", "'n'"));
    EXPECT_THAT(studyError("a.x = ${n = 1..3} ${i = 1..$n} ${x, y ! i}"), mentions("fewer", "'i'"));
}

TEST(Study, NumbersTheRunsThatMeetTheConstraint) {
    EXPECT_THAT(runsOf("constraint = $a + ${b} = 3\na.x = ${a = 0..2} ${b = 1..2} ${8, 9}"),
                ElementsAre("1 2 8", "1 2 9", "2 1 8", "2 1 9"));
    EXPECT_THAT(runsOf("constraint = false"), testing::IsEmpty());
    EXPECT_THAT(studyError("constraint = min($a, 1) > 0\na.x = ${a = 1}"), mentions(":1", "min()"));
    EXPECT_THAT(studyError("constraint = $runnumber > 0"), mentions("runnumber", "not an iteration variable"));
}

TEST(Study, NamesThePlaceOfAMistake) {
    EXPECT_THAT(studyError("a.x = ${n = 1}\na.y = ${n = 2}"), mentions(":2", ":1", "'n'"));
    EXPECT_THAT(studyError("a.x = ${network = 1}"), mentions("predefined"));
    EXPECT_THAT(studyError("a.x = ${load = 1}\na.y = ${laod}"), mentions(":2", "${laod}", "'load'"));
    EXPECT_THAT(studyError("a.x = ${1, 2"), mentions("not closed"));
    EXPECT_THAT(studyError("a.x = ${1..2 step 0}"), mentions("step is zero"));
    EXPECT_THAT(studyError("a.x = ${exp(0)}"), mentions("${exp"));
    EXPECT_THAT(studyError("a.x = ${c = $a}\na.y = ${a = $b} ${b = $a}"), mentions(":2", "cycle"));
    EXPECT_THAT(studyError("repeat = ${1, 2}"), mentions("repeat cannot"));
    EXPECT_THAT(studyError("network = ${resultdir}"), mentions("resultdir", "after"));
    EXPECT_THAT(errorOf([] {
                    Study{IniDocument::fromString("", {{"a.x", "${1,2}"}})};
                }),
                mentions("command line", "define"));
}

TEST(Study, ReachesAnyOfAMillionRunsAndRefusesMore) {
    const Study study = studyOf("repeat = 100\na.x = ${a = 0..99} ${b = 0..99}");
    EXPECT_EQ(study.runCount(), 1'000'000);
    EXPECT_EQ(study.run(987'654).describeIteration(), "$a=98, $b=76, $repetition=54");
    EXPECT_THAT(studyError("repeat = 101\na.x = ${0..99} ${0..99}"), mentions(":1", "limit"));
    EXPECT_THAT(studyError("a.x = ${0..1e300}"), mentions("limit"));
    EXPECT_THAT(studyError("constraint = $a < $b\na.x = ${a = 0..1e6} ${b = 0..1e6}"), mentions("limit"));
}

TEST(Study, SelectsRunsByListOrCondition) {
    const Study study = studyOf("repeat = 2\na.x = ${n = 1..3}");
    EXPECT_THAT(study.select(" "), ElementsAre(0, 1, 2, 3, 4, 5));
    EXPECT_THAT(study.select("5, 1..2,2 - 3"), ElementsAre(5, 1, 2, 2, 3));
    EXPECT_THAT(study.select("$n > 1 && $repetition = 0 || ${runnumber} == 1"), ElementsAre(1, 2, 4));
    EXPECT_THAT(study.select("$n > 9"), testing::IsEmpty());
    EXPECT_THAT(errorOf([&] { study.select("0,30"); }), mentions("30", "0 to 5"));
    EXPECT_THAT(errorOf([&] { study.select("1.5"); }), mentions("1.5", "not a run number"));
    EXPECT_THAT(errorOf([&] { study.select("n > 1"); }), mentions("$n"));
}

TEST(Study, GivesPredefinedVariables) {
    const Config config = Config::fromString(
        "[Sweep]\nmeasurement-label = ${resultdir}@${seedset}\nseed-set = ${runnumber} + 10\nrunnumber-width = 3\n"
        "resultdir-subdivision = true\nnetwork = \"Net\"\na.x = ${mode = \"a b_/\"} ${1, 2}\na.y = \"${network} "
        "$mode\"",
        "Sweep", 1);
    EXPECT_EQ(config.variable("iterationvars"), "$mode=\"a b_/\", $0=2");
    EXPECT_EQ(config.variable("iterationvarsf"), "mode=a_b#_#2f,2-");
    EXPECT_EQ(config.variable("measurement"), "results/Sweep/mode=a_b#_#2f/2@11");
    EXPECT_THAT(config.variable("runid"), testing::MatchesRegex("Sweep-001-[0-9]{8}-[0-9:]{8}-[0-9]+"));
    EXPECT_EQ(config.entries().back().value, "\"Net $mode\"");
    EXPECT_EQ(Config{}.variable("iterationvarsf"), "");
}

TEST(Study, ReadsStartupOptionsWithoutExpandingGeneral) {
    const auto document = IniDocument::fromString("cmdenv-config-name = A\na.x = ${1..$n}\n[A]\na.y = ${n = 2}");
    EXPECT_EQ(Study::startupConfig(document).getOptionText("cmdenv-config-name"), "A");
    EXPECT_EQ(Study(document, "A").runCount(), 2);
}

TEST(Study, TakesDotsInStringsAndPathsForText) {
    EXPECT_THAT(runsOf(R"(a.x = ${f = "../a.txt", '1..2', trim("../b"), 1..2})"),
                ElementsAre(R"("../a.txt")", "'1..2'", R"(trim("../b"))", "1", "2"));
    EXPECT_THAT(runsOf("result-dir = ${../a, b/../c, d/.., ..}"), ElementsAre("../a", "b/../c", "d/..", ".."));
}

TEST(Study, RefusesARangeThatMixesUnits) {
    EXPECT_THAT(studyError("a.x = ${1s..5s step 500ms}s"), mentions("mixes s and ms"));
    EXPECT_THAT(runsOf("a.x = ${0..2ms step 1ms}ms"), ElementsAre("0", "1", "2"));
}

TEST(Study, RefusesVariablesOutsideValues) {
    for (const char* line : {"*.node[0..${k}].x = 7", "*.node[$k].x = 7", "*.node[${j=0,1}].x = 7", "seed-${k}-mt = 1",
                             "include ${k}.ini", "[A]\nextends = ${k}"}) {
        EXPECT_THAT(errorOf([&] { Config::fromString(std::string{"*.n = ${k=2,3}\n"} + line); }),
                    mentions("<string>:", "cannot use", "variable"));
    }
    EXPECT_EQ(Config::fromString("*.port$o[3].x = 1").entries().size(), 1U);
}

}  // namespace
}  // namespace tickwork
