#include <tickwork/config/error.h>
#include <tickwork/embedding/results.h>
#include <tickwork/embedding/simulation.h>
#include <tickwork/extension/checkpoints.h>
#include <tickwork/extension/result_serialization.h>
#include <tickwork/runner/run_summary.h>

#include <array>
#include <bit>
#include <filesystem>
#include <map>

#include "activity_outliner.h"
#include "activity_reader.h"
#include "network_sketch.h"
#include "result_selection.h"
#include "vector_outliner.h"

namespace tickwork {
namespace {

constexpr std::size_t mostSummaryScalars = 500;
constexpr std::size_t mostSummaryPlots = 24;  // of each kind

void selectHistograms(const ResultData& data, const detail::StudyGoals& goals, RunSummary& run) {
    std::map<detail::PlotRank, const HistogramResult*> first;
    for (const auto& [path, module] : data.modules) {
        for (const HistogramResult& histogram : module.histograms) {
            // If a module was deleted and another took its path, the first one's histogram is shown. The others count
            // as left out.
            first.try_emplace({goals, path, histogram.name}, &histogram);
            if (first.size() > mostSummaryPlots) first.erase(std::prev(first.end()));
            ++run.histogramsLeftOut;
        }
    }
    for (const auto& [rank, histogram] : first) run.histograms.push_back({rank.module, *histogram});
    run.histogramsLeftOut -= first.size();
}

bool mayHoldSamples(const std::string& checkpoint, SimTime warmupEnd) try {
    return readCheckpointTime(checkpoint) > warmupEnd;
} catch (const Error&) {
    return true;  // It has gone since the run began.
}

template <class Plain>
auto asBytes(Plain& value) {
    return cereal::binary_data(&value, sizeof value);
}

}  // namespace

template <class Archive>
void serialize(Archive& archive, Variable& variable) {
    archive(variable.name, variable.value);
}

template <class Archive>
void serialize(Archive& archive, NetworkGraph::Node& node) {
    archive(node.path, node.className, node.modules);
}

template <class Archive>
void serialize(Archive& archive, NetworkGraph::Link& link) {
    archive(asBytes(link));
}

template <class Archive>
void serialize(Archive& archive, NetworkGraph& graph) {
    archive(graph.nodes, graph.links, graph.modulesLeftOut);
}

template <class Archive>
void serialize(Archive& archive, SummaryScalar& s) {
    // A run has hundreds of these, and one block is much quicker to code than six numbers.
    std::array<std::uint64_t, 6> numbers{std::bit_cast<std::uint64_t>(s.value),
                                         s.records,
                                         static_cast<std::uint64_t>(s.folding),
                                         s.isFamily,
                                         s.familySize,
                                         s.choice};
    archive(s.module, s.name, s.unit, asBytes(numbers));
    if constexpr (Archive::is_loading::value) {
        s.value = std::bit_cast<double>(numbers[0]);
        s.records = numbers[1];
        s.folding = static_cast<Folding>(numbers[2]);
        s.isFamily = numbers[3] != 0;
        s.familySize = numbers[4];
        s.choice = numbers[5];
    }
}

template <class Archive>
void serialize(Archive& archive, SummaryHistogram& summary) {
    archive(summary.module, summary.histogram);
}

template <class Archive>
void serialize(Archive& archive, VectorStretch& s) {
    archive(asBytes(s.begin), asBytes(s.end), s.weight, s.mean, s.min, s.max, s.followsGap);
}

template <class Archive>
void serialize(Archive& archive, VectorOutline& v) {
    archive(v.module, v.name, v.unit, v.holdsValue, v.advisesWarmup, asBytes(v.width), v.stretches);
}

template <class Archive>
void serialize(Archive& archive, ActivitySpan& s) {
    archive(s.started, s.resource, s.unit, s.caseName, s.requested, s.ended, s.outcome);
}

template <class Archive>
void serialize(Archive& archive, ResourceWeek& week) {
    archive(week.resource, week.unitsInUse, week.waits);
}

template <class Archive>
void serialize(Archive& archive, ActivityOutline& a) {
    archive(a.spans, a.spansLeftOut, a.until, a.weeks, a.resourcesLeftOut);
}

template <class Archive>
void serialize(Archive& archive, RunSummary& run) {
    NetworkSketch& network = run.network;
    archive(run.runNumber, run.variables, run.repetition, run.seedSet, run.restoredFrom, run.hasRestoredSamples,
            run.namesLeftOut, asBytes(run.startTime), asBytes(run.warmupEnd), asBytes(run.endTime), run.partialReason,
            run.scalars, run.histograms, run.vectors, run.scalarsLeftOut, run.histogramsLeftOut, run.vectorsLeftOut,
            network.name, network.modules, network.connections, network.whole, network.families, run.startDate,
            run.activities);
}

std::string RunSummary::toBytes() const { return detail::resultsToBytes(*this); }

RunSummary RunSummary::fromBytes(std::string_view bytes) { return detail::resultsFromBytes<RunSummary>(bytes); }

RunSummarizer::RunSummarizer(Simulation& simulation, RunSummary::Detail detail)
    : simulation_(simulation),
      detail_(detail),
      outliner_(std::make_unique<detail::VectorOutliner>(
          simulation.getConfig(),
          detail == RunSummary::Detail::Report ? mostSummaryPlots : detail::VectorOutliner::advisers)) {
    simulation.getResults().addVectorSink(*outliner_);
}

RunSummarizer::~RunSummarizer() { simulation_.getResults().removeVectorSink(*outliner_); }

RunSummary RunSummarizer::summarize() { return summarize(simulation_.getTime()); }

RunSummary RunSummarizer::summarize(SimTime endTime) {
    const Config& config = simulation_.getConfig();
    const ResultData& data = simulation_.getResults().getData();
    const detail::StudyGoals goals{config};
    RunSummary run;
    run.runNumber = config.runNumber();
    for (const Variable& variable : config.iterationVariables()) {
        if (variable.name != "repetition") run.variables.push_back(variable);
    }
    run.repetition = config.variable("repetition");
    run.seedSet = config.variable("seedset");
    if (const auto date = config.getStartDate()) run.startDate = detail::toExactSeconds(*date);
    run.startTime = simulation_.getStartTime();
    run.warmupEnd = simulation_.getWarmupEnd();
    run.endTime = endTime;
    // The simulation's own source may be the checkpoint that --resume has found, which no other run shares.
    run.restoredFrom = config.getString(*Option::find("restore-from")).value_or("");
    run.hasRestoredSamples = !run.restoredFrom.empty() && mayHoldSamples(run.restoredFrom, run.warmupEnd);
    run.partialReason = data.partialReason;
    detail::ScalarSelection selection = detail::selectScalars(data, goals, mostSummaryScalars);
    run.scalars = std::move(selection.scalars);
    run.scalarsLeftOut = selection.leftOut.size();
    outliner_->moveInto(run);
    if (detail_ == RunSummary::Detail::Table) return run;

    run.namesLeftOut = std::move(selection.leftOut);
    selectHistograms(data, goals, run);
    // A log that went to a pipe or a device cannot be read back.
    if (std::filesystem::is_regular_file(activityLog_))
        run.activities = detail::outlineActivities(activityLog_, config.getStartDate(), run);
    if (const Module* network = simulation_.getNetwork()) run.network = detail::sketchNetwork(*network);
    return run;
}

}  // namespace tickwork
