#include <tickwork/runner/report.h>
#include <tickwork/runner/result_tables.h>

#include <boost/property_tree/ptree.hpp>
#include <boost/property_tree/xml_parser.hpp>
#include <cmath>

#include "fixture.h"

namespace {

using Report = InScratchFolder;
using Markup = boost::property_tree::ptree;

tw::RunSummary madeUpRun(std::size_t number, const std::string& load, double delay) {
    tw::RunSummary run;
    run.configName = "Sweep";
    run.runNumber = number;
    run.variables = {{"load", load}};
    run.results.modules["Net.sink"].scalars = {{"delay:mean", "s", delay}};
    return run;
}

tw::RunSummary summarizeNet(const tw::Config& config) {
    tw::Simulation sim{config};
    tw::RunSummary::prepare(sim, tw::RunSummary::Detail::Report);
    sim.build<Net>();
    sim.run();
    sim.finish();
    return tw::RunSummary::fromBytes(tw::RunSummary::of(sim, tw::RunSummary::Detail::Report).toBytes());
}

/// The report read as XML, which is stricter than HTML.
class Page {
public:
    explicit Page(std::span<const tw::RunSummary> runs) {
        std::istringstream in{tw::renderReport(runs)};
        Markup root;
        read_xml(in, root, boost::property_tree::xml_parser::no_comments);
        collect(root);
    }

    /// The text of each element or attribute of that name.
    Tokens operator[](const std::string& name) const { return texts_.contains(name) ? texts_.at(name) : Tokens{}; }

private:
    void collect(const Markup& parent) {
        for (const auto& [name, child] : parent) {
            texts_[name].push_back(child.data());
            collect(child);
        }
    }

    std::map<std::string, Tokens> texts_;
};

TEST(StudyTable, GivesMeansAndConfidenceIntervals) {
    std::vector runs{madeUpRun(3, "0.9", 10), madeUpRun(0, "0.5", 1),  madeUpRun(1, "0.5", 2),
                     madeUpRun(2, "0.5", 3),  madeUpRun(4, "0.9", 12), madeUpRun(5, "0.9", NAN),
                     madeUpRun(6, "1", 7),    madeUpRun(7, "1", 1000), madeUpRun(0, "0.5", 1)};
    runs[7].results.partialReason = "interrupted";
    // Student's t is 4.303 for 2 degrees of freedom and 12.706 for 1: 4.303 * 1 / sqrt(3), and 12.706 * sqrt(2 / 2).
    EXPECT_EQ(tw::formatStudyTable(runs),
              "Mean ± 95% confidence interval over the repetitions\n"
              "\n"
              "Net.sink\n"
              "  $load  runs  delay:mean (s)\n"
              "  0.5    3     2 ± 2.48\n"
              "  0.9    3     11 ± 12.7 (n=2)\n"
              "  1      1     7\n"
              "\n"
              "Left out: 1 partial run.\n");
    EXPECT_EQ(tw::formatStudyTable({}), "");
}

TEST(StatisticsTable, HasALineForEachStatistic) {
    tw::ResultData results = summarizeNet(configOf("sim-time-limit = 3s")).results;
    results.modules["Net"].scalars = {{"clear\x1b[2J", "B", 1234567}};
    EXPECT_EQ(tw::formatStatistics(results),
              "  Net           clear?[2J (B)  1234567\n"
              "  Net.tally[0]  seen (pk)      count 3  sum 6  mean 2  stddev 1  min 1  max 3\n");
    EXPECT_EQ(tw::formatStatistics({}), "");
}

TEST(RunSummary, CountsTheRoutesOverASharedBus) {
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
    tw::Simulation sim;
    sim.build<Bus>();
    const tw::NetworkSketch sketch = tw::RunSummary::of(sim, tw::RunSummary::Detail::Report).network;
    EXPECT_EQ(sketch.connections, 1500U);
    ASSERT_EQ(sketch.links.size(), 1U);
    EXPECT_EQ(sketch.nodes.at(sketch.links[0].from).path, "counter[*]");
    EXPECT_EQ(sketch.nodes.at(sketch.links[0].to).path, "tally[*]");
    EXPECT_EQ(sketch.links[0].connections, 1500U);
}

TEST(RunSummary, OfALargeNetworkIsSmallAndSaysWhatItLeftOut) {
    tw::RunSummary run =
        summarizeNet(configOf("sim-time-limit = 1s\n*.tallies = 3000\n**.result-recording-modes = +vector"));
    EXPECT_LT(run.toBytes().size(), 100'000U);
    EXPECT_EQ(run.plotsLeftOut, 3000U - 24);
    EXPECT_EQ(run.network.modules, 3002U);
    ASSERT_EQ(run.network.nodes.size(), 2U);
    EXPECT_EQ(run.network.nodes[1].path, "tally[*]");
    EXPECT_EQ(run.network.nodes[1].modules, 3000U);
    EXPECT_EQ(run.network.links.at(0).connections, 3000U);

    run.results.modules["Net.zulu"].scalars = {{"lonely", "", 1}};
    EXPECT_THAT(tw::formatStudyTable({&run, 1}),
                mentions("lonely", "Net.tally[19]", "Not shown: 17,880 further scalars"));
}

TEST(RunCollection, KeepsPlotsOfTheFirstRepetitionOnly) {
    tw::RunCollection collection;
    for (const std::size_t number : {1U, 2U, 0U, 3U}) {
        collection.add(summarizeNet(configOf(
            "sim-time-limit = 1s\nrepeat = 2\n*.tallies = ${1,2}\n**.result-recording-modes = +vector", number)));
    }
    ASSERT_EQ(collection.getRuns().size(), 4U);
    for (const tw::RunSummary& run : collection.getRuns()) {
        const tw::ModuleResults& results = run.results.modules.at("Net.tally[0]");
        EXPECT_EQ(results.scalars.size(), 6U);
        EXPECT_EQ(results.vectors.size(), run.runNumber % 2 == 0 ? 1U : 0U);
    }
}

TEST_F(Report, ShowsTheNetworkAndEveryKindOfResult) {
    std::vector<tw::RunSummary> runs;
    for (std::size_t number = 0; number < 4; ++number) {
        runs.push_back(summarizeNet(configOf(
            "sim-time-limit = ${limit=3s,5s}\nrepeat = 2\n**.result-recording-modes = +vector,+histogram", number)));
        runs.back().results.modules["Net"].scalars = {{"lateness:p99", "s", 25e-6}, {"lateness:late", "", 4}};
    }
    const Page page{runs};
    EXPECT_THAT(page["h2"], ElementsAre("Network", "Lateness", "Results", "Histograms", "Vectors", "Runs"));
    EXPECT_THAT(page["title"], testing::IsSupersetOf({"counter to tally[0]: 1 connection", "limit = 3s: 2 ± 0 pk",
                                                      "limit = 5s: 3 ± 0 pk"}));
    EXPECT_THAT(page["th"], testing::Contains("p99 (µs)"));
    EXPECT_THAT(page["td"], testing::Contains("25 ± 0"));
    EXPECT_THAT(page["href"], testing::Each(testing::StartsWith("#")));
    EXPECT_THAT(page["src"], ElementsAre());
}

TEST_F(Report, KeepsHostileNamesAsTextAndSurvivesExtremeValues) {
    const std::string hostile = "</title><script>alert('x')</script>&\"";
    std::vector<tw::RunSummary> runs;
    for (const double value : {0.0, 1e308, -1e308, 5e-324, 1e-200, double{INFINITY}, double{NAN}}) {
        tw::RunSummary& run = runs.emplace_back(madeUpRun(runs.size(), hostile + std::to_string(runs.size()), value));
        run.configName = run.description = run.seedSet = run.network.name = hostile;
        run.variables.push_back({hostile, hostile});
        run.network.nodes = {{hostile, hostile, 2}};
        run.network.links = {{0, 0, 1}};
        run.results.modules[hostile] = {
            {{hostile, hostile, value}}, {}, {{hostile, hostile, true, true, 1, {{{}, value}}}}};
    }
    runs.front().results.partialReason = hostile;
    for (std::size_t count = 1; count <= runs.size(); ++count) {
        const Page page{std::span{runs}.first(count)};
        EXPECT_THAT(page["script"], ElementsAre());
        EXPECT_THAT(page["h1"], ElementsAre(hostile));
        EXPECT_THAT(page["b"], testing::Contains("1 run did not reach the end"));
        EXPECT_THAT(page["d"], testing::Each(Not(testing::AnyOf(HasSubstr("nan"), HasSubstr("inf")))));
    }
}

TEST_F(Report, FileIsCheckedEarlyAndReplacedOnlyWhenWritten) {
    std::ofstream{"report.html"} << "old";
    EXPECT_THAT(errorOf([] { tw::ReportFile{"report.html/below.html"}; }), mentions("below.html", "Not a directory"));
    std::make_unique<tw::ReportFile>("report.html").reset();
    EXPECT_EQ(readers::readText("report.html"), "old");

    const std::vector runs{madeUpRun(0, "1", 1)};
    tw::ReportFile{"report.html"}.write(runs);
    EXPECT_EQ(readers::readText("report.html"), tw::renderReport(runs));
    EXPECT_THAT(listFiles(), ElementsAre("report.html"));
    EXPECT_THAT(errorOf([&] { tw::ReportFile{"/dev/full"}.write(runs); }), HasSubstr("No space left"));
}

}  // namespace
