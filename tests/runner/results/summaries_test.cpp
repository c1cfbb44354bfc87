#include <tickwork/model/link.h>
#include <tickwork/runner/report.h>
#include <tickwork/runner/result_tables.h>

#include <cmath>
#include <utility>

#include "fixture.h"

namespace {

using Report = InScratchFolder;

tw::RunSummary madeUpRun(std::size_t number, const std::string& load, double delay) {
    tw::RunSummary run;
    run.runNumber = number;
    run.repetition = std::to_string(number);
    run.variables = {{"load", load}};
    run.scalars = {{"Net.sink", "delay:mean", "s", delay}};
    return run;
}

tw::RunCollection collect(std::vector<tw::RunSummary> runs) {
    tw::RunCollection collection;
    for (tw::RunSummary& run : runs) collection.add(std::move(run));
    return collection;
}

template <class Network = Net>
tw::RunSummary summarize(const tw::Config& config) {
    tw::Simulation sim{config};
    tw::RunSummarizer summarizer{sim, tw::RunSummary::Detail::Report};
    sim.build<Network>();
    sim.run();
    sim.finish();
    return tw::RunSummary::fromBytes(summarizer.summarize().toBytes());
}

TEST(StudyTable, GivesMeansAndConfidenceIntervals) {
    std::vector runs{madeUpRun(3, "0.9", 10), madeUpRun(0, "0.5", 1),  madeUpRun(1, "0.5", 2),
                     madeUpRun(2, "0.5", 3),  madeUpRun(4, "0.9", 12), madeUpRun(5, "0.9", NAN),
                     madeUpRun(6, "1", 7),    madeUpRun(7, "1", 1000), madeUpRun(0, "0.5", 1)};
    runs[7].partialReason = "interrupted";
    // Student's t is 4.303 for 2 degrees of freedom and 12.706 for 1: 4.303 * 1 / sqrt(3), and 12.706 * sqrt(2 / 2).
    EXPECT_EQ(tw::formatStudyTable(collect(runs)),
              "Mean ± 95% confidence interval over the repetitions\n"
              "\n"
              "Net.sink\n"
              "  $load  runs  delay:mean (s)\n"
              "  0.5    3     2 ± 2.48\n"
              "  0.9    3     11 ± 12.7 (n=2)\n"
              "  1      1     7\n"
              "\n"
              "Left out: 1 partial run.\n");
    EXPECT_EQ(tw::formatStudyTable(collect({})), "");
}

TEST(StudyTable, FoldsAFamilyInEverySettingIfItIsLargeInOne) {
    const std::string ini = "sim-time-limit = 3s\n*.tallies = ${n=1,9}";
    const std::string table = tw::formatStudyTable(collect({summarize(configOf(ini, 0)), summarize(configOf(ini, 1))}));
    EXPECT_THAT(table, testing::ContainsRegex("\n  1 +1 +3 +6 +2 .*\n  9 +1 +27 +54 +2 "));
    EXPECT_THAT(table, mentions("Net.tally[*]", "seen:count, seen:sum: total of up to 9 modules"));
    EXPECT_THAT(table, Not(HasSubstr("tally[0]")));
}

TEST(StatisticsTable, HasALineForEachStatistic) {
    tw::ResultData results;
    results.modules["Net.tally[0]"].scalars = {{"seen:count", "", 3}, {"seen:mean", "pk", 2}};
    results.modules["Net"].scalars = {{"clear\x1b[2J", "B", 1234567}};
    EXPECT_EQ(tw::formatStatistics(results),
              "  Net           clear?[2J (B)  1234567\n"
              "  Net.tally[0]  seen (pk)      count 3  mean 2\n");
    EXPECT_EQ(tw::formatStatistics({}), "");
}

TEST(StatisticsTable, ARateDoesNotLendItsUnitToTheOtherFigures) {
    tw::ResultData results;
    results.modules["Net"].scalars = {
        {"wait:mean", "ms", 2}, {"wait:rate", "1/s", 5}, {"sent:count", "B", 8}, {"sent:rate", "B/s", 4}};
    EXPECT_EQ(tw::formatStatistics(results),
              "  Net  wait (ms)  mean 2  rate 5/s\n"
              "  Net  sent (B)   count 8  rate 4/s\n");
}

TEST(StatisticsTable, LeadsWithTheTopOfTheTreeAndFoldsNumberedModules) {
    tw::ResultData results;
    for (int i = 0; i < 200; ++i) {
        results.modules[fmt::format("Net.link_{}", i)].scalars = {{"drop:count", "", 0}, {"drop:mean", "", NAN}};
    }
    results.modules["Net.link_0"].scalars = {{"drop:count", "", 3}, {"drop:mean", "", 1}};
    results.modules["Net.link_1"].scalars = {{"drop:count", "", 1}, {"drop:mean", "", 5}};
    results.modules["Net.a.ipv4"].scalars = {{"sent", "", 4}};
    results.modules["Net.a.ipv6"].scalars = {{"sent", "", 6}};
    results.modules["Net.totals"].scalars = {{"goodput", "", 7}};
    EXPECT_THAT(tw::formatStatistics(results), testing::StartsWith("  Net.totals       goodput  7\n"
                                                                   "  Net.link_* ×200  drop     count 4  mean 2\n"
                                                                   "  Net.a.ipv4       sent     4\n"
                                                                   "  Net.a.ipv6       sent     6\n"));
}

TEST(RunSummary, OfALargeNetworkIsSmallAndSaysWhatItLeftOut) {
    const tw::RunSummary run =
        summarize(configOf("sim-time-limit = 1s\n*.tallies = 6000\n**.result-recording-modes = "
                           "+vector\nsummary-results = *.tally[5999].seen:max"));
    EXPECT_LT(run.toBytes().size(), 500'000U);
    EXPECT_EQ(run.scalars.at(0).module, "Net.tally[5999]");
    EXPECT_EQ(run.vectors.at(0).module, "Net.tally[5999]");
    EXPECT_EQ(run.vectorsLeftOut, 6000U - 24);
    EXPECT_EQ(run.network.modules, 6002U);
    EXPECT_EQ(run.network.whole.nodes.size(), 5000U);
    EXPECT_EQ(run.network.whole.modulesLeftOut, 1001U);
    const tw::NetworkGraph& families = run.network.families;
    ASSERT_EQ(families.nodes.size(), 2U);
    EXPECT_EQ(families.nodes[1].path, "tally[*]");
    EXPECT_EQ(families.nodes[1].modules, 6000U);
    EXPECT_EQ(families.links.at(0).connections, 6000U);
}

TEST(RunSummary, HasALinkForEachHostOfASharedBusAndNotForEachPair) {
    struct Wire : tw::Module {
        tw::Input<int> in{this, "in"};
    };
    struct Bus : tw::Module {
        void build() override {
            auto& wire = add<Wire>("wire");
            for (Counter& counter : addVector<Counter>("counter", 30)) connect(counter.out, wire.in);
            for (Tally& tally : addVector<Tally>("tally", 50)) connect(wire.in, tally.in);
        }
    };
    const tw::NetworkSketch sketch = summarize<Bus>(configOf("sim-time-limit = 0s")).network;
    EXPECT_EQ(sketch.whole.links.size(), 80U);
    const tw::NetworkGraph& graph = sketch.families;
    Tokens links;
    for (const auto& [from, to, count] : graph.links) {
        links.push_back(fmt::format("{} {} {}", graph.nodes.at(from).path, graph.nodes.at(to).path, count));
    }
    EXPECT_THAT(links, ElementsAre("wire tally[*] 50", "counter[*] wire 30"));
}

TEST(RunSummary, DrawsALinkWithADataRateAsOneConnection) {
    struct Frame {
        std::int64_t bitLength() const { return 8; }
    };
    struct Station : tw::Module {
        tw::Output<Frame> out{this, "out"};
        tw::Input<Frame> in{this, "in", [](Frame /*frame*/) {}};
    };
    struct Hop : tw::Module {
        void build() override {
            const auto stations = addVector<Station>("station", 2);
            connect(stations[0].out, stations[1].in, tw::Channel{.datarate = 1e6});
        }
    };
    const tw::NetworkGraph graph = summarize<Hop>(configOf("sim-time-limit = 0s")).network.whole;
    EXPECT_EQ(graph.nodes.size(), 2U);
    EXPECT_THAT(graph.links, ElementsAre(testing::FieldsAre(0U, 1U, 1U)));
}

/// A level that takes a random value at random times, until its module is deleted.
class Wanderer : public tw::Module {
    void initialize() override { move(); }
    void move() {
        level_.set(rng().exponential(1.0));
        next_.scheduleAfter(tw::Duration::fromSeconds(rng().bernoulli(0.001) ? 1 : rng().exponential(1e-3)));
    }
    tw::Timer next_{this, &Wanderer::move};
    tw::Level level_{this, "level", {.vector = true}};
};

/// Has a Wanderer from 0 s to 10 s.
class Stage : public tw::Module {
    void build() override { wanderer_ = &add<Wanderer>("wanderer"); }
    void initialize() override { end_.scheduleAfter(10s); }
    Wanderer* wanderer_ = nullptr;
    tw::Timer end_{this, [this] { wanderer_->deleteModule(); }};
};

TEST(RunSummary, KeepsTheMeanAndTheExtremesOfALongLevelForAsLongAsItLived) {
    for (std::size_t seed = 0; seed < 5; ++seed) {
        const tw::RunSummary run = summarize<Stage>(configOf("sim-time-limit = 20s\nrepeat = 5", seed));
        const tw::VectorOutline& outline = run.vectors.at(0);
        ASSERT_GT(outline.width, 0s);
        ASSERT_LE(outline.stretches.size(), tw::VectorOutline::mostStretches);
        tw::SimTime time;
        double integral = 0;
        double peak = 0;
        for (const tw::VectorStretch& stretch : outline.stretches) {
            ASSERT_EQ(std::exchange(time, stretch.end), stretch.begin);
            integral += stretch.mean * (stretch.end - stretch.begin).toSeconds();
            peak = std::max(peak, stretch.max);
        }
        EXPECT_EQ(time, tw::SimTime{10s});
        ASSERT_EQ(run.scalars.at(0).name, "level:timeavg");
        EXPECT_NEAR(integral / 10, run.scalars[0].value, 1e-12);
        EXPECT_EQ(peak, run.scalars.at(2).value);
    }
}

TEST(RunCollection, KeepsPlotsOfTheFirstRepetitionOnly) {
    tw::RunCollection collection;
    for (const std::size_t number : {1U, 2U, 0U, 3U}) {
        collection.add(summarize(configOf(
            "sim-time-limit = 1s\nrepeat = 2\n*.tallies = ${1,2}\n**.result-recording-modes = +vector", number)));
    }
    ASSERT_EQ(collection.getRuns().size(), 4U);
    for (const tw::RunSummary& run : collection.getRuns()) {
        EXPECT_FALSE(run.scalars.empty());
        EXPECT_EQ(run.vectors.empty(), run.runNumber % 2 == 1);
    }
    EXPECT_EQ(collection.getNetworkRun(), 2U);
}

TEST_F(Report, GivesLatenessWithItsToleranceAndTotal) {
    const tw::RunSummary run = summarize(
        configOf("sim-time-limit = 1s\nscheduler-class = RealTimeScheduler\nrealtimescheduler-scaling = 1000\n"
                 "realtimescheduler-lag-tolerance = 100s"));
    EXPECT_THAT(
        tw::renderReport(collect({run})),
        mentions("<th>events</th><th>tolerance (µs)</th><th>events past it</th>", "</td><td>100000000</td><td>0</td>"));
}

TEST_F(Report, KeepsHostileNamesAsTextAndSurvivesExtremeValues) {
    const std::string hostile = "</script><hostile a='x'>&lt;\xff\" -> \"b\\";
    tw::RunCollection runs;
    for (const double value : {0.0, 1e308, -1e308, 5e-324, double{INFINITY}, double{NAN}}) {
        const std::size_t number = runs.getRuns().size();
        tw::RunSummary run = madeUpRun(number, hostile + std::to_string(number), value);
        run.seedSet = run.network.name = hostile;
        run.variables.push_back({hostile, hostile});
        run.network.modules = 1;
        run.network.whole = {{{hostile, hostile, 2}}, {{0, 0, 1}}};
        run.scalars = {{hostile, hostile, hostile, value}};
        run.vectors = {{hostile, hostile, hostile, true, false, {}, {{{}, {}, 1, value, value, value}}}};
        if (number == 0) run.partialReason = hostile;
        runs.add(std::move(run));
    }
    const std::string page = tw::renderReport(runs);
    EXPECT_THAT(page, Not(HasSubstr("<hostile")));
    EXPECT_THAT(page, HasSubstr("1 cut short"));
    // Graphviz, if it is there, has read the name as that of one node.
    if (page.find("cannot start dot") != std::string::npos) return;
    EXPECT_THAT(page, mentions("id=\"node1\"", "&lt;hostile a=&#39;x&#39;&gt;&amp;lt;"));
    EXPECT_THAT(page, Not(HasSubstr("id=\"node2\"")));
}

TEST_F(Report, FileIsCheckedEarlyAndReplacedOnlyWhenWritten) {
    std::ofstream{"report.html"} << "old";
    EXPECT_THAT(errorOf([] { tw::ReportFile{"report.html/below.html"}; }), mentions("below.html", "Not a directory"));
    std::make_unique<tw::ReportFile>("report.html").reset();
    EXPECT_EQ(readers::readText("report.html"), "old");

    const tw::RunCollection runs = collect({madeUpRun(0, "1", 1)});
    tw::ReportFile{"report.html"}.write(runs);
    EXPECT_EQ(readers::readText("report.html"), tw::renderReport(runs));
    EXPECT_THAT(listFiles(), ElementsAre("report.html"));
    EXPECT_THAT(errorOf([&] { tw::ReportFile{"/dev/full"}.write(runs); }), HasSubstr("No space left"));
}

}  // namespace
