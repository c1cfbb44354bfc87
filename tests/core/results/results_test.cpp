#include <gmock/gmock.h>
#include <tickwork/config/error.h>

#include <algorithm>
#include <thread>

#include "support/errors.h"
#include "support/recording_probe.h"

namespace {

namespace tw = tickwork;
using support::errorOf;
using support::mentions;
using support::ProbeRun;
using testing::ElementsAre;

struct CollectingSink : tw::VectorSink {
    void write(const tw::VectorBatch& batch) override { batches.push_back(batch.toBytes()); }
    std::vector<std::string> batches;
};

void recordRamp(ProbeRun& run, int count) {
    for (int i = 0; i < count; ++i) run.at(i).delay.record(i == 3333 ? 1e6 : i == 7777 ? -1e6 : i % 97);
}

TEST(Results, SuggestTheNearestName) {
    ProbeRun run;
    const tw::Results& results = run.finish();
    EXPECT_FALSE(results.hasScalar("Probe", "delay:maen"));
    EXPECT_THAT(errorOf([&] { results.getScalar("Probe", "delay:maen"); }), mentions("did you mean", "'delay:mean'"));
    EXPECT_THAT(errorOf([&] { results.getScalar("Prob", "delay:mean"); }), mentions("did you mean 'Probe'"));
    EXPECT_THAT(errorOf([&] { results.getVector("Probe", "delay:vector"); }), mentions("no vector 'delay:vector'"));
}

TEST(Results, AreInNaturalOrderHoweverTheyWereSplitAndMerged) {
    const std::vector<std::string> paths{"N", "N.a", "N.h[2]", "N.h[2].x", "N.h[9]", "N.h[10]", "N.h[19]", "N.h[100]"};
    tw::Results whole{{}};
    tw::Results even{{}};
    tw::Results odd{{}};
    for (std::size_t i = paths.size(); i-- > 0;) {
        whole.recordScalar(paths[i], "x", 0.1 * static_cast<double>(i), "s");
        (i % 2 == 0 ? even : odd).recordScalar(paths[i], "x", 0.1 * static_cast<double>(i), "s");
    }
    odd.merge(tw::ResultData::fromBytes(even.getData().toBytes()));
    EXPECT_EQ(odd.getData(), whole.getData());

    std::vector<std::string> order;
    for (const auto& module : whole.getData().modules) order.push_back(module.first);
    EXPECT_EQ(order, paths);
}

TEST(Results, CrossToAnotherProcessWholeOrInBatches) {
    ProbeRun run{"**.result-recording-modes = default,vector,histogram"};
    CollectingSink sink;
    run.sim.getResults().addVectorSink(sink);
    run.sim.getResults().setVectorRetention(tw::VectorRetention::All);
    run.sim.getResults().markPartial("first");
    run.sim.getResults().markPartial("second");
    recordRamp(run, 3000);
    const tw::Results& original = run.finish();

    const std::string bytes = original.getData().toBytes();
    tw::Results merged{{}};
    merged.merge(tw::ResultData::fromBytes(bytes));
    EXPECT_EQ(merged.getData().toBytes(), bytes);
    EXPECT_EQ(merged.getData().partialReason, "first");
    EXPECT_THAT(errorOf([&] { tw::ResultData::fromBytes(bytes.substr(0, 100)); }), mentions("cut short"));

    tw::Results streamed{{}};
    for (const std::string& batch : sink.batches) streamed.recordVector(tw::VectorBatch::fromBytes(batch));
    EXPECT_EQ(streamed.getVector("Probe", "delay:vector"), original.getVector("Probe", "delay:vector"));
    EXPECT_EQ(streamed.getVector("Probe", "delay:vector").count, 3000);
}

TEST(Results, HandVectorsToASinkWithinTheMemoryLimit) {
    ProbeRun run{"output-vectors-memory-limit = 1KiB\n**.delay.result-recording-modes = vector"};
    CollectingSink sink;
    run.sim.getResults().addVectorSink(sink);
    recordRamp(run, 1000);
    run.finish();
    std::size_t total = 0;
    for (const std::string& batch : sink.batches) {
        const std::size_t size = tw::VectorBatch::fromBytes(batch).vector.samples.size();
        EXPECT_LE(size * sizeof(tw::VectorSample), 1024U);
        total += size;
    }
    EXPECT_EQ(total, 1000U);
    EXPECT_THAT(errorOf([&] { run.finish().getVector("Probe", "delay:vector"); }), mentions("setVectorRetention"));
}

TEST(Results, ThinAVectorSoThatPeaksAndEndsSurvive) {
    ProbeRun thinned{"", {.vector = true}};
    thinned.sim.getResults().setVectorRetention(tw::VectorRetention::Thinned);
    recordRamp(thinned, 20'000);
    tw::VectorResult vector = thinned.finish().getVector("Probe", "delay:vector");
    EXPECT_EQ(vector.count, 20'000);
    EXPECT_LE(vector.samples.size(), tw::VectorResult::thinnedSize);
    EXPECT_EQ(vector.samples.front().time.toSeconds(), 0);
    EXPECT_EQ(vector.samples.back().time.toSeconds(), 19'999);
    std::vector<double> peakTimes;
    for (const tw::VectorSample& sample : vector.samples) {
        if (std::abs(sample.value) == 1e6) peakTimes.push_back(sample.time.toSeconds());
    }
    EXPECT_THAT(peakTimes, ElementsAre(3333, 7777));

    ProbeRun whole{"", {.vector = true}};
    recordRamp(whole, 20'000);
    tw::VectorResult atOnce = whole.finish().getVector("Probe", "delay:vector");
    atOnce.thin();
    vector.thin();
    EXPECT_EQ(atOnce, vector);
}

TEST(ResultsThreads, RecordAtTheSameTime) {
    tw::Results results{{}};
    const auto record = [&](const std::string& path) {
        for (int i = 0; i < 1000; ++i) {
            results.recordScalar(path, std::to_string(i), i);
            results.recordVector({path, {"v", "", false, false, 1, {{}}}});
        }
    };
    std::thread other{record, "a"};
    record("b");
    other.join();
    for (const char* path : {"a", "b"}) {
        EXPECT_EQ(results.getData().modules.at(path).scalars.size(), 1000U);
        EXPECT_EQ(results.getVector(path, "v").samples.size(), 1000U);
    }
}

}  // namespace
