#include <sys/resource.h>

#include <csignal>
#include <functional>

#include "fixture.h"

namespace {

using Safety = InScratchFolder;

const std::string withVectors = "sim-time-limit = 5000s\n**.result-recording-modes = +vector\n";
const std::string scalarPath = "results/General-#0.sca";
const std::string vectorPath = "results/General-#0.vec";

/// The number of samples, which must be 1, 2, 3 and so on without a gap.
std::size_t countSamples(const OmnetppFile& file) {
    const auto& samples = file.results.at("vector Net.tally[0] seen:vector").samples;
    for (std::size_t i = 0; i < samples.size(); ++i) readers::require(samples[i][2] == std::to_string(i + 1), "a gap");
    return samples.size();
}

TEST_F(Safety, AnEmbeddedSimulationWritesNothing) {
    support::ProbeRun run{"", {.vector = true}};
    run.probe.delay.record(1);
    EXPECT_EQ(run.scalar("delay:count"), 1);
    EXPECT_TRUE(std::filesystem::is_empty("."));
}

TEST_F(Safety, AFailedRunLeavesEverySampleMarkedAsPartial) {
    EXPECT_THAT(runNet(configOf(withVectors + "**.failsAt = 2501\nrecord-csv-results = true")), HasSubstr("broke"));
    const OmnetppFile scalars{scalarPath};
    const OmnetppFile vectors{vectorPath};
    EXPECT_EQ(scalars.attributes.at("status"), "partial");
    EXPECT_THAT(scalars.attributes.at("reason"), HasSubstr("the counter broke"));
    EXPECT_EQ(scalars.scalar("Net.tally[0] seen:count"), 2500);
    EXPECT_EQ(vectors.attributes.at("status"), "partial");
    EXPECT_EQ(countSamples(vectors), 2500U);
    EXPECT_EQ(readers::readCsv("results/General-#0.csv").back().at("name"), "partial");
}

TEST_F(Safety, PartialFilesReplacePartialOnesButNeverCompleteOnes) {
    const std::string everything = withVectors + "record-csv-results = true\nrecord-trace = true\n";
    runNet(configOf(everything + "**.failsAt = 5"));
    runNet(configOf(everything + "**.failsAt = 7"));
    const std::set<std::string> usual = listFiles();
    EXPECT_EQ(usual.size(), 4U);
    EXPECT_EQ(countSamples(OmnetppFile{vectorPath}), 6U);

    ASSERT_EQ(runNet(configOf(everything)), "");
    const std::string good = readers::readText(scalarPath);
    runNet(configOf(everything + "**.failsAt = 3"));
    EXPECT_EQ(countSamples(OmnetppFile{"results/General-#0.partial.vec"}), 2U);
    EXPECT_EQ(OmnetppFile{"results/General-#0.partial.sca"}.attributes.at("status"), "partial");
    EXPECT_EQ(readers::readText(scalarPath), good);
    EXPECT_EQ(countSamples(OmnetppFile{vectorPath}), 5000U);

    ASSERT_EQ(runNet(configOf(everything)), "");
    EXPECT_EQ(listFiles(), usual);
}

TEST_F(Safety, ARunRemovesTheVectorsAndTheIndexThatItSupersedes) {
    ASSERT_EQ(runNet(configOf(withVectors)), "");
    std::ofstream{"results/General-#0.vci"} << "stale";
    ASSERT_EQ(runNet(configOf("sim-time-limit = 1s")), "");
    EXPECT_THAT(listFiles(), ElementsAre(scalarPath));
}

TEST_F(Safety, AKilledRunLeavesNothingThatPassesForComplete) {
    ASSERT_EQ(runNet(configOf(withVectors)), "");
    const auto dieMidway = [] {
        tw::Simulation sim{configOf("**.result-recording-modes = +vector")};
        const tw::ResultFiles files{sim};
        sim.build<Net>();
        sim.runUntil(tw::SimTime{20'000s});
        std::raise(SIGKILL);
    };
    EXPECT_EXIT(dieMidway(), testing::KilledBySignal(SIGKILL), "");
    EXPECT_THAT(listFiles(), ElementsAre("results/.General.lock.tmp", scalarPath, scalarPath + ".tmp", vectorPath,
                                         vectorPath + ".tmp"));
    EXPECT_EQ(OmnetppFile{vectorPath + ".tmp"}.attributes.at("status"), "running");
    EXPECT_EQ(countSamples(OmnetppFile{vectorPath}), 5000U);

    ASSERT_EQ(runNet(configOf(withVectors)), "");
    EXPECT_THAT(listFiles(), ElementsAre(scalarPath, vectorPath));
    EXPECT_EQ(countSamples(OmnetppFile{vectorPath}), 5000U);
}

TEST_F(Safety, AFullDeviceOrABadFolderIsAnErrorBeforeTheRun) {
    std::ofstream{"file"} << "in the way";
    std::filesystem::create_directory("folder");
    const auto errorBeforeRun = [](const std::string& ini) {
        tw::Simulation sim{configOf(ini)};
        return errorOf([&] { tw::ResultFiles{sim}; });
    };
    EXPECT_THAT(errorBeforeRun("output-scalar-file = /dev/full"), mentions("/dev/full", "No space left"));
    EXPECT_THAT(errorBeforeRun("output-vector-file = /dev/full"), mentions("/dev/full", "No space left"));
    EXPECT_THAT(errorBeforeRun("result-dir = file/below"), mentions("file/below", "Not a directory"));
    EXPECT_THAT(errorBeforeRun("output-vector-file = folder"), mentions("folder", "Is a directory"));
    EXPECT_THAT(errorBeforeRun("output-vector-file = a\noutput-scalar-file = ./a"), mentions("two output", "'a'"));
    EXPECT_THAT(listFiles(), ElementsAre("file"));
    EXPECT_TRUE(std::filesystem::is_character_file("/dev/full"));
}

TEST_F(Safety, AWriteErrorStopsTheRunAndLeavesValidPartialFiles) {
    // A small vector meets the limit at the commit, and an endless one during the run.
    for (const auto& [ini, bytes] : {std::pair{"sim-time-limit = 1000s", rlim_t{5000}}, {"", 200'000}}) {
        rlimit before{};
        getrlimit(RLIMIT_FSIZE, &before);
        const rlimit small{bytes, before.rlim_max};
        const auto handler = std::signal(SIGXFSZ, SIG_IGN);
        setrlimit(RLIMIT_FSIZE, &small);
        const std::string errors = runNet(configOf(std::string{"**.result-recording-modes = +vector\n"} + ini));
        setrlimit(RLIMIT_FSIZE, &before);
        std::signal(SIGXFSZ, handler);

        EXPECT_THAT(errors, mentions(vectorPath, "File too large"));
        EXPECT_EQ(OmnetppFile{vectorPath}.attributes.at("status"), "partial");
        EXPECT_THAT(OmnetppFile{scalarPath}.attributes.at("reason"), HasSubstr("File too large"));
    }
    EXPECT_GT(countSamples(OmnetppFile{vectorPath}), 5000U);
}

TEST_F(Safety, TwoRunsNeverWriteOneFile) {
    tw::Simulation first{configOf("")};
    tw::ResultFiles files{first};
    EXPECT_THAT(runNet(configOf(withVectors)), mentions(scalarPath, "another run"));
    EXPECT_EQ(runNet(configOf("sim-time-limit = 1s"), "-replay"), "");
    files.commit();
    EXPECT_THAT(files.getPaths(), ElementsAre(scalarPath));
    EXPECT_THAT(listFiles(), ElementsAre("results/General-#0-replay.sca", scalarPath));

    const auto claimAll = [](const std::string& ini) {
        tw::ResultFileClaims claims;
        for (const std::size_t run : {0U, 0U, 1U}) claims.claim(configOf(ini, run));
    };
    EXPECT_NO_THROW(claimAll("repeat = 2"));
    EXPECT_THAT(errorOf([&] { claimAll("repeat = 2\noutput-scalar-file = out.sca"); }),
                mentions("runs 0 and 1", "out.sca"));
    EXPECT_THAT(errorOf([&] { claimAll("*.x = ${1,1}"); }), mentions("runs 0 and 1", "${runnumber}"));
}

TEST_F(Safety, NamesFromValuesAreShortDistinctAndInsideTheFolder) {
    const std::string longText = "/a/b c/" + std::string(400, 'x');
    const std::string ini = withVectors + "**.label = ${\"" + longText + "1\", \"" + longText + "2\"}\n";
    for (const std::size_t run : {0U, 1U}) {
        ASSERT_EQ(runNet(configOf(ini, run)), "");
        ASSERT_EQ(runNet(configOf(ini + "resultdir-subdivision = true", run)), "");
    }
    EXPECT_EQ(listFiles().size(), 8U);
    for (const std::filesystem::path path : listFiles()) {
        EXPECT_EQ(*path.begin(), "results");
        EXPECT_THAT(path.stem().string(), testing::EndsWith("#0"));
        for (const auto& part : path) EXPECT_LE(part.string().size(), 120U);
    }

    const std::string outside = std::filesystem::absolute("outside");
    EXPECT_THAT(runNet(configOf(withVectors + "output-scalar-file = ${x=" + outside + "}.sca")),
                HasSubstr("leads out"));
    // Two dots in one value would make it a range, but two values can bring one each.
    EXPECT_THAT(runNet(configOf(withVectors + "output-scalar-file = ${resultdir}/${a=.}${b=./out}.sca")),
                HasSubstr("leads out"));
    EXPECT_EQ(listFiles().size(), 8U);
}

TEST_F(Safety, ASymbolicLinkIsWrittenThrough) {
    std::ofstream{"real.sca"} << "old";
    std::filesystem::create_symlink("real.sca", "link.sca");
    ASSERT_EQ(runNet(configOf("sim-time-limit = 1s\noutput-scalar-file = link.sca")), "");
    EXPECT_TRUE(std::filesystem::is_symlink("link.sca"));
    EXPECT_EQ(OmnetppFile{"real.sca"}.scalar("Net.tally[0] seen:count"), 1);
}

TEST_F(Safety, FilesOfARunThatHasNotFinishedArePartial) {
    tw::Simulation sim{configOf(withVectors)};
    tw::ResultFiles files{sim};
    sim.build<Net>();
    sim.runUntil(tw::SimTime{10s});
    files.commit();
    EXPECT_THAT(OmnetppFile{scalarPath}.attributes.at("reason"), HasSubstr("before Simulation::finish()"));
}

TEST_F(Safety, ARunThatFailsBeforeItsFirstEventReplacesNothing) {
    runNet(configOf(withVectors + "**.failsAt = 7"));
    const std::set<std::string> files = listFiles();
    EXPECT_THAT(runNet(configOf(withVectors + "**.failsAt = 1")), HasSubstr("broke"));
    EXPECT_EQ(listFiles(), files);
    EXPECT_EQ(countSamples(OmnetppFile{vectorPath}), 6U);
}

TEST_F(Safety, NothingIsLostWhenTheFolderGoesOrTheWorkingFolderChanges) {
    namespace fs = std::filesystem;
    const fs::path home = fs::current_path();
    const std::function<void()> mishaps[] = {[] { fs::remove_all("results"); }, [] { fs::rename("results", "moved"); },
                                             [] { fs::current_path("results"); }};
    for (const auto& mishap : mishaps) {
        fs::remove_all("results");
        tw::Simulation sim{configOf(withVectors)};
        tw::ResultFiles files{sim};
        sim.build<Net>();
        sim.runUntil(tw::SimTime{4900s});
        mishap();
        sim.run();
        sim.finish();
        files.commit();
        fs::current_path(home);
        EXPECT_EQ(OmnetppFile{scalarPath}.attributes.at("status"), "complete");
        EXPECT_EQ(countSamples(OmnetppFile{vectorPath}), 5000U);
    }
}

TEST_F(Safety, AnEmbeddingProgramKeepsOneExperimentInAFolder) {
    for (const std::size_t run : {0U, 1U}) ASSERT_EQ(runNet(configOf("sim-time-limit = 1s\nrepeat = 2", run)), "");
    ASSERT_EQ(runNet(configOf("sim-time-limit = 2s\nrepeat = 2")), "");
    EXPECT_THAT(listFiles(), ElementsAre(scalarPath, testing::MatchesRegex("results/earlier/.*/General-#0.sca"),
                                         testing::MatchesRegex("results/earlier/.*/General-#1.sca")));
}

TEST_F(Safety, FilesThatAreSwitchedOffOrNotCommittedDoNotAppear) {
    ASSERT_EQ(runNet(configOf(withVectors + "record-scalar-results = false\nrecord-vector-results = false")), "");
    EXPECT_TRUE(std::filesystem::is_empty("."));
    tw::Simulation sim{configOf("record-csv-results = true")};
    std::make_unique<tw::ResultFiles>(sim).reset();
    EXPECT_THAT(listFiles(), ElementsAre());
}

}  // namespace
