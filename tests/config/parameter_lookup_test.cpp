#include "config/reference_matcher.h"
#include "support/errors.h"

#include <tickwork/config/parameter_lookup.h>
#include <tickwork/config/study.h>

#include <fmt/format.h>

#include <random>
#include <thread>

namespace tickwork {
namespace {

using support::errorOf;
using support::mentions;
using testing::ElementsAre;

bool pathMatches(const std::string& pattern, std::string_view path) {
    return ParameterLookup{Config::fromString(pattern + ".x = 1")}.find(path, "x", true) != nullptr;
}

/// The findings after reading `count` in two hosts.
std::vector<std::string> findingsOf(const Config& config) {
    ParameterLookup lookup{config};
    for (const char* path : {"Net.host[0]", "Net.host[1]"}) lookup.find(path, "count", true);
    std::vector<std::string> messages;
    for (const Finding& finding : lookup.findUnused({"count"}))
        messages.push_back((finding.isError ? "error " : "warning ") + finding.message);
    return messages;
}

TEST(Findings, NameARepeatedOptionAndALineThatACommentTakesIn) {
    EXPECT_THAT(findingsOf(Config::fromString("repeat = 2\nrepeat = 5\n# see D:\\sim\\\n**.count = 1")),
                ElementsAre(mentions("warning <string>:2", "shadowed by <string>:1"),
                            mentions("warning <string>:4", "**.count = 1", "backslash")));
    EXPECT_THAT(findingsOf(Config::fromString("repeat = 2\nrepeat = 2\n#**.count = 1 + \\\n  2")), ElementsAre());
}

TEST(Pattern, MatchesWholePaths) {
    EXPECT_TRUE(pathMatches("*.host[*]", "Net.host[12]"));
    EXPECT_FALSE(pathMatches("*", "Net.host"));
    EXPECT_FALSE(pathMatches("a.**.b", "a.b"));
    EXPECT_FALSE(pathMatches("**.host", "Net.host[0]"));
    EXPECT_TRUE(pathMatches("**[3..12]", "Net.host[012]"));
    EXPECT_FALSE(pathMatches("**[3..12]", "Net.host[13]"));
    EXPECT_FALSE(pathMatches("h{1..}0", "h10"));
    EXPECT_TRUE(pathMatches("h*{..5}", "h94"));
    EXPECT_TRUE(pathMatches("{^a-m}{}-}?\\*", "z-b*"));
    EXPECT_THAT(errorOf([] { pathMatches("**.a{b", "a"); }), mentions(":1", "not closed"));
    EXPECT_THAT(errorOf([] { pathMatches(std::string(5000, 'a'), "a"); }), mentions("limit"));
}

TEST(Pattern, ManyStarsDoNotTakeExponentialTime) {
    std::string stars = "b";
    for (int i = 0; i < 100; ++i) stars += i % 2 == 0 ? "**a" : "*?";
    EXPECT_FALSE(pathMatches(stars, std::string(500, 'a')));
    EXPECT_TRUE(pathMatches(stars, "b" + std::string(500, 'a')));
}

TEST(ParameterLookup, FindsTheFirstLineThatAPlainMatcherAccepts) {
    std::mt19937 random{1};
    const auto compose = [&](const std::vector<std::string>& pieces) {
        std::string text;
        for (auto count = 1 + random() % 5; count > 0; --count) text += pieces[random() % pieces.size()];
        return text;
    };
    int hits = 0;
    for (int round = 0; round < 40; ++round) {
        std::string text;
        for (int line = 0; line < 30; ++line) {
            const auto low = random() % 20;
            const std::string range = fmt::format("{}..{}", low, low + random() % 20);
            text += "N" +
                    compose({"a", "b", ".", "1", "*", "**", "?", "{^a}", "{" + range + "}", "[" + range + "]", "[*]"}) +
                    ".x = 1\n";
        }
        const Config config = Config::fromString(text);
        ParameterLookup lookup{config};
        for (int i = 0; i < 30; ++i) {
            const std::string path = "N" + compose({"a", "b", ".", "1", "2", fmt::format("[{}]", random() % 40)});
            const Entry* expected = nullptr;
            for (const Entry& entry : config.entries()) {
                if (expected == nullptr && support::matchesByTheBook(entry.key, path + ".x")) expected = &entry;
            }
            ASSERT_EQ(lookup.find(path, "x", true), expected) << path << '\n' << text;
            hits += expected != nullptr ? 1 : 0;
        }
    }
    EXPECT_GT(hits, 300);
}

TEST(ParameterLookup, KnowsWhichNamesCanBeAssigned) {
    const ParameterLookup lookup{Config::fromString("Net.a.count = 1\n**.b.size* = 2\n**.typename = T\n**weight = 3")};
    EXPECT_TRUE(lookup.mayAssign("count"));
    EXPECT_TRUE(lookup.mayAssign("sizeLimit"));
    for (const char* name : {"ount", "account", "typename", "weight"}) EXPECT_FALSE(lookup.mayAssign(name)) << name;
    EXPECT_FALSE(ParameterLookup{Config{}}.mayAssign("count"));
}

TEST(ParameterLookup, HandlesDefaultEmptyAndAsk) {
    ParameterLookup lookup{Config::fromString("a.x = default\nb.x =\nc.x = ask\n*.x = 5")};
    EXPECT_EQ(lookup.find("a", "x", true), nullptr);
    EXPECT_EQ(lookup.find("a", "x", false)->value, "5");
    EXPECT_EQ(lookup.find("b", "x", true), nullptr);
    EXPECT_THAT(errorOf([&] { lookup.find("c", "x", true); }), mentions(":3", "c.x = ask"));
}

TEST(ParameterLookup, ReportsKeysThatSetNothing) {
    const auto document = IniDocument::fromString("**.cuont = 1\n**.router.count = 2\n**count = 3", {{"**.size", "4"}});
    EXPECT_THAT(
        findingsOf(Study{document}.run(0)),
        ElementsAre(mentions("error command line", "**.size"), mentions("warning", ":1", "did you mean 'count'"),
                    mentions("warning", ":2", "path"), mentions("warning", ":3", "dot")));
}

TEST(ParameterLookup, ReportsShadowedLines) {
    EXPECT_THAT(findingsOf(Config::fromString("**.count = 1\nNet.host[1].count = 2")),
                ElementsAre(mentions("warning <string>:2", "shadowed by <string>:1")));
    const auto sorted = IniDocument::fromString("", {{"Net.host[1].count", "1"}, {"**.count", "2"}});
    EXPECT_THAT(findingsOf(Study{sorted}.run(0)), ElementsAre(mentions("warning", "shadowed", "byte order")));
}

TEST(ParameterLookup, DoesNotReportOverridesAndFallbacks) {
    EXPECT_THAT(findingsOf(Config::fromString("Net.host[0].count = 1\n**.count = 2")), testing::IsEmpty());
    EXPECT_THAT(findingsOf(Config::fromString("Net.host[0..1].count = 1\n**.count = 2")), testing::IsEmpty());
    EXPECT_THAT(findingsOf(Config::fromString("Net.host[0].count = 1\n[A]\n**.count = 2", "A")), testing::IsEmpty());
    EXPECT_THAT(findingsOf(Study{IniDocument::fromString("**.count = 1", {{"**.count", "2"}})}.run(0)),
                testing::IsEmpty());
}

TEST(ParameterLookup, ServesManyThreads) {
    ParameterLookup lookup{Config::fromString("*[0].x = 0\n*[1].x = 1\n*[2..].x = 1 + 1")};
    std::vector<std::int64_t> values(4);
    {
        std::vector<std::jthread> threads;
        for (std::size_t i = 0; i < values.size(); ++i) {
            threads.emplace_back([&, i] {
                values[i] = lookup.find(fmt::format("m[{}]", i), "x", true)->expression().evaluate().toInteger();
            });
        }
    }
    EXPECT_THAT(values, ElementsAre(0, 1, 2, 2));
    EXPECT_THAT(lookup.findUnused({}), testing::IsEmpty());
}

TEST(ParameterLookup, KnowsPatternsForNumberedOptions) {
    for (const std::string key : {"seed-1-mt*", "seed-1?-mt", "seed-{2000..3000}-mt", "seed-*-mt"}) {
        const Config config = Config::fromString(key + " = 5");
        EXPECT_THAT(findingsOf(config), ElementsAre()) << key;
        EXPECT_TRUE(config.isSetAnywhere(*Option::find("seed-0-mt"))) << key;
    }
}

TEST(ParameterLookup, NamesTheRealCauseOfAKeyThatSetsNothing) {
    for (const std::string key : {"sed-*-mt", "*vector-recording"}) {
        EXPECT_THAT(findingsOf(Config::fromString(key + " = 5")), ElementsAre(mentions("fits no option")));
    }
    for (const std::string subscript : {"[0,1]", "[0-1]", "[0..n]"}) {
        EXPECT_THAT(findingsOf(Config::fromString("*.host" + subscript + ".count = 5")),
                    ElementsAre(mentions(subscript + " matches no index")));
    }
}

}  // namespace
}  // namespace tickwork
