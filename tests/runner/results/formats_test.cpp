#include <sys/stat.h>
#include <tickwork/runner/event_log.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <random>

#include "fixture.h"

namespace {

using Formats = InScratchFolder;

/// A Probe with files.
struct FiledProbe : support::ProbeRun {
    using ProbeRun::ProbeRun;
    void commit() {
        finish();
        files.commit();
    }
    tw::ResultFiles files{sim};
};

TEST_F(Formats, ScalarFileHoldsTheRunItsParametersAndItsResults) {
    ASSERT_EQ(runNet(configOf("sim-time-limit = 4s\nwarmup-period = 1s\nrepeat = 2\n*.tallies = ${n=1,2}\n"
                              "**.failsAt.param-recording = false\n**.result-recording-modes = +histogram",
                              3)),
              "");
    ASSERT_THAT(listFiles(), ElementsAre("results/General-n=2-#1.sca"));
    const OmnetppFile file{"results/General-n=2-#1.sca"};
    EXPECT_THAT(file.runId, testing::StartsWith("General-3-"));
    EXPECT_THAT(file.attributes, testing::IsSupersetOf({Pair("status", "complete"), Pair("configname", "General"),
                                                        Pair("runnumber", "3"), Pair("iterationvars", "$n=2"),
                                                        Pair("replication", "#1")}));
    EXPECT_THAT(file.variables, ElementsAre(Pair("n", "2")));
    EXPECT_THAT(file.config, testing::Contains(Pair("*.tallies", "2")));

    EXPECT_EQ(file.results.at("par Net tallies").value, "2");
    EXPECT_EQ(file.results.at("par Net.tally[1] label").value, "\"first one\"");
    EXPECT_EQ(file.results.at("par Net.tally[1] pause").value, "exponential(1s)");
    EXPECT_FALSE(file.results.contains("par Net.counter failsAt"));

    // 1 arrives during the warm-up, and 5 after the limit.
    EXPECT_EQ(file.scalar("Net.tally[1] seen:mean"), 3);
    EXPECT_EQ(file.results.at("scalar Net.tally[1] seen:mean").attributes.at("unit"), "pk");
    const readers::Result& histogram = file.results.at("statistic Net.tally[0] seen:histogram");
    EXPECT_THAT(histogram.fields, ElementsAre(Pair("count", 3), Pair("max", 4), Pair("mean", 3), Pair("min", 2),
                                              Pair("sqrsum", 29), Pair("stddev", 1), Pair("sum", 9)));
    EXPECT_THAT(histogram.bins, ElementsAre(Pair(-INFINITY, 0), Pair(2, 1), Pair(3, 1), Pair(4, 1), Pair(5, 0)));
}

TEST_F(Formats, ALevelsHistogramIsWeightedBySeconds) {
    FiledProbe run{"", {.histogram = true}};
    run.at(3).length.set(2);
    run.at(4);
    run.commit();
    const OmnetppFile file{"results/General-#0.sca"};
    EXPECT_THAT(file.results.at("statistic Probe length:histogram").fields,
                testing::IsSupersetOf({Pair("count", 2), Pair("weights", 4), Pair("weightedSum", 2),
                                       Pair("sqrSumWeights", 10), Pair("weightedSqrSum", 4)}));
}

TEST_F(Formats, VectorFileInterleavesVectorsUnderTheSameHeader) {
    ASSERT_EQ(runNet(configOf("sim-time-limit = 3000s\n*.tallies = 3\n**.result-recording-modes = vector\n"
                              "**.tally[1].*.vector-record-eventnumbers = false\n"
                              "**.tally[2].*.vector-recording-intervals = 1d..")),
              "");
    const OmnetppFile vectors{"results/General-#0.vec"};
    const OmnetppFile scalars{"results/General-#0.sca"};
    EXPECT_EQ(std::tie(vectors.runId, vectors.attributes, vectors.config),
              std::tie(scalars.runId, scalars.attributes, scalars.config));

    const readers::Result& first = vectors.results.at("vector Net.tally[0] seen:vector");
    ASSERT_EQ(first.samples.size(), 3000U);
    EXPECT_THAT(first.samples[1], ElementsAre("5", "1.25", "2"));
    EXPECT_EQ(first.attributes.at("unit"), "pk");
    EXPECT_THAT(vectors.results.at("vector Net.tally[1] seen:vector").samples.at(2999), ElementsAre("2999.25", "3000"));
    EXPECT_THAT(vectors.results.at("vector Net.tally[2] seen:vector").samples, ElementsAre());
}

TEST_F(Formats, NumbersReadBackExactly) {
    FiledProbe run{"record-csv-results = true\n**.delay.result-recording-modes = vector"};
    std::vector<double> values{0.1, 1.0 / 3, -1e-310, 1.7976931348623157e308, INFINITY, -INFINITY, 1e16, -0.0};
    std::mt19937_64 random{3};
    while (values.size() < 500) values.push_back(std::bit_cast<double>(random() >> 2));
    for (std::size_t i = 0; i < values.size(); ++i) {
        run.probe.delay.record(values[i]);
        run.probe.recordScalar(std::to_string(i), values[i]);
    }
    run.probe.recordScalar("none", -std::nan(""));
    run.commit();

    const OmnetppFile scalars{"results/General-#0.sca"};
    const OmnetppFile vectors{"results/General-#0.vec"};
    const auto rows = readers::readCsv("results/General-#0.csv");
    for (std::size_t i = 0; i < values.size(); ++i) {
        EXPECT_EQ(scalars.scalar("Probe " + std::to_string(i)), values[i]);
        EXPECT_EQ(readers::toNumber(vectors.results.at("vector Probe delay:vector").samples.at(i)[2]), values[i]);
        EXPECT_EQ(readers::toNumber(rows.at(i).at("value")), values[i]);
    }
    EXPECT_EQ(scalars.results.at("scalar Probe none").value, "nan");
}

TEST_F(Formats, PrecisionCanBeLowered) {
    FiledProbe run{"output-scalar-precision = 3\noutput-vector-precision = 5", {.vector = true}};
    run.probe.delay.record(2.0 / 3);
    run.commit();
    EXPECT_EQ(OmnetppFile{"results/General-#0.sca"}.scalar("Probe delay:mean"), 0.667);
    EXPECT_EQ(OmnetppFile{"results/General-#0.vec"}.results.at("vector Probe delay:vector").samples.at(0)[2],
              "0.66667");
    EXPECT_THAT(runNet(configOf("output-scalar-precision = 0")), mentions(":2", "at least one digit"));
}

TEST_F(Formats, TimesAreExactAsFarAsOmnetppCanReadThem) {
    FiledProbe run{"record-csv-results = true\n**.delay.result-recording-modes = vector"};
    for (const tw::Duration time : {tw::Duration{}, tw::Duration{1'700'000'000s + 123'456'789ns}}) {
        run.sim.runUntil(tw::SimTime{time + tw::Duration::fromTicks(1)});
        run.probe.delay.record(1);
    }
    run.commit();
    const auto samples = OmnetppFile{"results/General-#0.vec"}.results.at("vector Probe delay:vector").samples;
    EXPECT_EQ(samples.at(0)[1], "0.000000000001");
    EXPECT_EQ(samples.at(1)[1], "1700000000.123456789");
    EXPECT_EQ(readers::readCsv("results/General-#0.csv").at(1).at("time"), "1700000000.123456789001");
}

TEST_F(Formats, CsvHasARowForEachValue) {
    ASSERT_EQ(runNet(configOf("sim-time-limit = 2s\nrecord-csv-results = true\n**.label = ${name=\"a,b\"}\n"
                              "*.tallies = ${n=1}\n**.result-recording-modes = mean,vector,histogram")),
              "");
    std::vector<std::string> seen;
    for (const auto& row : readers::readCsv("results/General-name=a,b,n=1-#0.csv")) {
        EXPECT_THAT(row, testing::IsSupersetOf({Pair("config", "General"), Pair("run", "0"), Pair("repetition", "0"),
                                                Pair("name.var", "a,b"), Pair("n", "1")}));
        seen.push_back(fmt::format("{}|{}|{}|{}|{}|{}", row.at("type"), row.at("name"), row.at("time"), row.at("value"),
                                   row.at("lower"), row.at("upper")));
    }
    EXPECT_THAT(seen,
                ElementsAre("vector|seen:vector|0.25|1||", "vector|seen:vector|1.25|2||", "scalar|seen:mean||1.5||",
                            "bin|seen:histogram||0|-inf|1", "bin|seen:histogram||1|1|2", "bin|seen:histogram||1|2|3",
                            "bin|seen:histogram||0|3|inf", "status|complete||||"));
}

TEST_F(Formats, NamesStayText) {
    const Tokens names{"two words", "say \"hi\"", "a\\b\nc\td\r\x01", "", "#hash", "größe", "=cmd()", "-1+1", "-1.5"};
    FiledProbe run{"record-csv-results = true"};
    for (const std::string& name : names) run.probe.recordScalar(name, 1, name);
    run.commit();

    const OmnetppFile file{"results/General-#0.sca"};
    const auto rows = readers::readCsv("results/General-#0.csv");
    for (std::size_t i = 0; i < names.size(); ++i) {
        EXPECT_EQ(file.scalar("Probe " + names[i]), 1);
        const bool isFormula = names[i] == "=cmd()" || names[i] == "-1+1";
        EXPECT_EQ(rows.at(i).at("name"), (isFormula ? "'" : "") + names[i]);
    }
}

/// Each record but the tracks' names and the slices' ends, as "phase track microseconds name-or-id".
Tokens readTrace(const std::string& path, const std::string& status) {
    const auto trace = nlohmann::json::parse(readers::readText(path));
    EXPECT_EQ(trace.at("otherData").at("status"), status);
    std::map<int, std::string> tracks;
    std::map<int, int> depths;
    Tokens records;
    for (const auto& record : trace.at("traceEvents")) {
        if (record.value("name", "") == "thread_name") tracks[record.at("tid")] = record.at("args").at("name");
        if (record.at("ph") == "M") continue;
        // Perfetto drops what is nested deeply, so no slice may lie in another.
        int& depth = depths[record.at("tid")];
        depth += record.at("ph") == "B" ? 1 : record.at("ph") == "E" ? -1 : 0;
        EXPECT_EQ(depth, record.at("ph") == "E" ? 0 : 1);
        if (record.at("ph") == "E") continue;
        records.push_back(fmt::format("{} {} {} {}", record.at("ph").get<std::string>(), tracks.at(record.at("tid")),
                                      record.at("ts").get<double>(), record.value("id", record.at("name")).dump()));
    }
    EXPECT_THAT(depths, testing::Each(Pair(testing::_, 0)));
    return records;
}

TEST_F(Formats, TraceHasATrackForEachModuleAndAnArrowForEachMessage) {
    ASSERT_EQ(runNet(configOf("sim-time-limit = 1.5s\nrecord-trace = true")), "");
    EXPECT_THAT(readTrace("results/General-#0.json", "complete"),
                ElementsAre("B Net.counter 0 \"send\"", "s Net.counter 0 1", "B Net.tally[0] 250000 \"in\"",
                            "f Net.tally[0] 250000 1", "B Net.counter 1000000 \"timer[0]\"", "s Net.counter 1000000 2",
                            "B Net.tally[0] 1250000 \"in\"", "f Net.tally[0] 1250000 2"));
}

TEST_F(Formats, TraceKeepsToItsIntervalAndIsValidAfterAnError) {
    EXPECT_THAT(runNet(configOf("record-trace = true\ntrace-recording-intervals = 2.1s..3s\n**.failsAt = 9")),
                HasSubstr("the counter broke"));
    EXPECT_THAT(readTrace("results/General-#0.json", "partial"),
                ElementsAre("B Net.tally[0] 2250000 \"in\"", "B Net.counter 3000000 \"timer[0]\""));
}

TEST_F(Formats, TraceShowsEveryEventOfACrowdedInstant) {
    tw::Simulation sim{configOf("record-trace = true")};
    tw::ResultFiles files{sim};
    Tally& tally = sim.build<Tally>();
    sim.initialize();
    for (int i = 0; i < 600; ++i) sim.getHandle().scheduleEvent(1s, tally.in, i);
    sim.run();
    sim.finish();
    files.commit();
    EXPECT_THAT(readTrace("results/General-#0.json", "complete"),
                testing::ElementsAreArray(Tokens(600, "B Tally 1000000 \"in\"")));
}

TEST_F(Formats, EveryFileGivesItsRunIdDateAndSeed) {
    const tw::Config config =
        configOf("sim-time-limit = 1s\nrecord-csv-results = true\nrecord-trace = true\nseed-set = 42");
    std::set<std::string> ids;
    for (int i = 0; i < 5; ++i) {
        ASSERT_EQ(runNet(config), "");
        const OmnetppFile file{"results/General-#0.sca"};
        const std::string& date = file.attributes.at("datetime");
        ids.insert(file.runId);
        EXPECT_THAT(readers::readCsv("results/General-#0.csv"),
                    testing::Each(testing::IsSupersetOf({Pair(std::string{"runid"}, file.runId),
                                                         Pair(std::string{"datetime"}, date),
                                                         Pair(std::string{"seedset"}, std::string{"42"})})));
        const auto about = nlohmann::json::parse(readers::readText("results/General-#0.json")).at("otherData");
        EXPECT_EQ(about.at("runid"), file.runId);
        EXPECT_EQ(about.at("datetime"), date);
        EXPECT_EQ(about.at("seedset"), 42);
    }
    EXPECT_EQ(ids.size(), 5U);
}

TEST_F(Formats, AnEmptyVectorGetsAnIndexThatDescribesTheWholeFile) {
    ASSERT_EQ(runNet(configOf("sim-time-limit = 3s\n*.tallies = 3\n**.result-recording-modes = vector\n"
                              "**.tally[1].*.vector-record-eventnumbers = false\n"
                              "**.tally[2].*.vector-recording-intervals = 1d..")),
              "");
    const std::string vectors = readers::readText("results/General-#0.vec");
    const std::string index = readers::readText("results/General-#0.vci");
    struct stat status {};
    ASSERT_EQ(stat("results/General-#0.vec", &status), 0);
    EXPECT_THAT(index,
                testing::StartsWith(fmt::format("file {} {}\nversion 3\nrun ", vectors.size(), status.st_mtime)));
    const std::string first = "0\t1\t0.25\t1\n0\t5\t1.25\t2\n0\t9\t2.25\t3\n";
    const std::string second = "1\t0.25\t1\n1\t1.25\t2\n1\t2.25\t3\n";
    EXPECT_THAT(index, mentions(fmt::format("\n0\t{} {} 1 9 0.25 2.25 3 1 3 6 14\n", vectors.find(first), first.size()),
                                fmt::format("\n1\t{} {} 0.25 2.25 3 1 3 6 14\n", vectors.find(second), second.size()),
                                "\nvector 2 Net.tally[2] seen:vector ETV\n"));
}

TEST_F(Formats, AHugeValueMakesNoLineTooLongForOmnetppAndIsKept) {
    const std::string value = '"' + std::string(300'000, 'x') + "größe\"";
    ASSERT_EQ(runNet(configOf("sim-time-limit = 1s\n**.label = " + value)), "");
    std::istringstream lines{readers::readText("results/General-#0.sca")};
    std::string comments;
    for (std::string line; std::getline(lines, line);) {
        ASSERT_LT(line.size(), 64'000U);
        if (line.starts_with('#') && line != "# no vectors" && line != "# end of file")
            comments += readers::tokenize(line).at(1);
    }
    EXPECT_TRUE(comments == value + value);  // The ini entry, and the parameter.
    const OmnetppFile file{"results/General-#0.sca"};
    EXPECT_THAT(file.results.at("par Net.tally[0] label").value, HasSubstr("300009 bytes"));
    EXPECT_EQ(file.scalar("Net.tally[0] seen:count"), 1);
}

TEST(EventLog, DescribesEventsAndMessages) {
    tw::Simulation sim{configOf("sim-time-limit = 1s")};
    std::string text;
    const tw::EventLog log{sim, [&](std::string_view line) { text += line; }};
    sim.build<Net>();
    sim.run();
    EXPECT_EQ(text,
              "   Net.counter sends int 1 to Net.tally[0].in, due at 0.25s\n"
              "** Event #1  t=0.25s  Net.tally[0] (Tally)  in: int 1\n"
              "** Event #2  t=1s  Net.counter (Counter)  timer[0]\n"
              "   Net.counter sends int 2 to Net.tally[0].in, due at 1.25s\n");
}

}  // namespace
