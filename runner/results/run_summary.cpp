#include <tickwork/embedding/results.h>
#include <tickwork/embedding/simulation.h>
#include <tickwork/extension/result_serialization.h>
#include <tickwork/runner/run_summary.h>

#include <algorithm>

#include "results/network_sketch.h"
#include "results/repeated_scalars.h"
#include "results/result_selection.h"

namespace tickwork {
namespace {

constexpr std::size_t mostSummaryScalars = 1000;
constexpr std::size_t mostSummaryPlots = 24;  // of each kind
constexpr std::size_t mostIllustratedRuns = 64;

/// Returns how many were left out.
template <class Result>
std::size_t copySelected(const ResultData& from, ResultData& to, std::vector<Result> ModuleResults::*list,
                         std::size_t room) {
    const auto selection = detail::selectModules(from, room, [&](const ModuleResults& r) { return (r.*list).size(); });
    std::size_t leftOut = selection.leftOut;
    for (const auto* module : selection.modules) {
        const std::vector<Result>& results = module->second.*list;
        const std::size_t count = std::min(results.size(), room);
        (to.modules[module->first].*list).assign(results.begin(), results.begin() + static_cast<std::ptrdiff_t>(count));
        leftOut += results.size() - count;
    }
    return leftOut;
}

void dropIllustrations(RunSummary& run) {
    run.network = {};
    for (auto& module : run.results.modules) module.second = {std::move(module.second.scalars), {}, {}};
}

}  // namespace

template <class Archive>
void serialize(Archive& archive, Variable& variable) {
    archive(variable.name, variable.value);
}

template <class Archive>
void serialize(Archive& archive, NetworkSketch::Node& node) {
    archive(node.path, node.className, node.modules);
}

template <class Archive>
void serialize(Archive& archive, NetworkSketch::Link& link) {
    archive(link.from, link.to, link.connections);
}

template <class Archive>
void serialize(Archive& archive, RunSummary& run) {
    NetworkSketch& network = run.network;
    archive(run.configName, run.description, run.runNumber, run.variables, run.seedSet,
            cereal::binary_data(&run.endTime, sizeof run.endTime), run.results, run.repeatedPaths, run.scalarsLeftOut,
            run.plotsLeftOut, network.name, network.modules, network.connections, network.modulesLeftOut, network.nodes,
            network.links);
}

void RunSummary::prepare(Simulation& simulation, Detail detail) {
    Results& results = simulation.getResults();
    if (detail == Detail::Report && results.getVectorRetention() != VectorRetention::All) {
        results.setVectorRetention(VectorRetention::Thinned);
    }
}

RunSummary RunSummary::of(Simulation& simulation, Detail detail) {
    const Config& config = simulation.getConfig();
    const ResultData& data = simulation.getResults().getData();
    RunSummary run;
    run.configName = config.sectionName();
    run.runNumber = config.runNumber();
    for (const Variable& variable : config.iterationVariables()) {
        if (variable.name != "repetition") run.variables.push_back(variable);
    }
    run.seedSet = config.variable("seedset");
    run.endTime = simulation.getTime();
    run.results.partialReason = data.partialReason;
    const std::optional<ResultData> combined = detail::combineRepeatedScalars(data, run.repeatedPaths);
    run.scalarsLeftOut =
        copySelected(combined ? *combined : data, run.results, &ModuleResults::scalars, mostSummaryScalars);
    std::erase_if(run.repeatedPaths, [&](const auto& path) { return !run.results.modules.contains(path.first); });
    if (detail == Detail::Table) return run;

    run.description = config.getString(options::description).value_or("");
    run.plotsLeftOut = copySelected(data, run.results, &ModuleResults::histograms, mostSummaryPlots) +
                       copySelected(data, run.results, &ModuleResults::vectors, mostSummaryPlots);
    for (auto& module : run.results.modules) {
        for (VectorResult& vector : module.second.vectors) {
            vector.thin();
            vector.samples.shrink_to_fit();
        }
    }
    if (const Module* network = simulation.getNetwork()) run.network = detail::sketchNetwork(*network);
    return run;
}

std::string RunSummary::toBytes() const { return detail::resultsToBytes(*this); }

RunSummary RunSummary::fromBytes(std::string_view bytes) { return detail::resultsFromBytes<RunSummary>(bytes); }

void RunCollection::add(RunSummary run) {
    // Of the repetitions of one setting, a report shows the first that is complete.
    auto rival = std::find_if(illustrated_.begin(), illustrated_.end(),
                              [&](std::size_t i) { return runs_[i].variables == run.variables; });
    const auto isBefore = [this](std::size_t a, std::size_t b) {
        const auto rank = [](const RunSummary& r) {
            return std::pair{r.results.partialReason.has_value(), r.runNumber};
        };
        return rank(runs_[a]) < rank(runs_[b]);
    };
    if (rival == illustrated_.end() && illustrated_.size() == mostIllustratedRuns) {
        rival = std::max_element(illustrated_.begin(), illustrated_.end(), isBefore);
    }
    std::size_t place = runs_.size();
    runs_.push_back(std::move(run));
    if (rival == illustrated_.end()) {
        illustrated_.push_back(place);
        return;
    }
    if (isBefore(place, *rival)) std::swap(place, *rival);
    dropIllustrations(runs_[place]);
}

}  // namespace tickwork
