#include <tickwork/runner/run_collection.h>

#include <algorithm>
#include <string>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "derived_results.h"
#include "goals.h"
#include "stretch_grid.h"
#include "study_results.h"

namespace tickwork {

RunCollection::RunCollection(Config config)
    : config_(std::move(config)), plotsLatest_(detail::StudyGoals{config_}.selectsBest()) {
    // These refuse a malformed option now, and not after the runs.
    const detail::Titles titles{config_};
    const detail::DerivedResults derived{config_};
}

void RunCollection::plan(const Study& study, std::span<const std::size_t> runNumbers) {
    study_ = study;
    plannedNumbers_.insert(plannedNumbers_.end(), runNumbers.begin(), runNumbers.end());
    plan(runNumbers.size());
}

void RunCollection::add(RunSummary run) {
    if (run.partialReason) {
        mishaps_.try_emplace(run.runNumber, RunMishap{RunMishap::Kind::CutShort, *run.partialReason});
    } else {
        addTrends(run);
    }
    addNetwork(std::exchange(run.network, {}), run.runNumber);
    runs_.push_back(std::move(run));
    limitPlots();
}

void RunCollection::addNetwork(NetworkSketch network, std::size_t runNumber) {
    if (network.modules > network_.modules || (network.modules == network_.modules && runNumber < networkRun_)) {
        std::swap(network_, network);
        networkRun_ = runNumber;
    }
    for (const auto graph : {&NetworkSketch::whole, &NetworkSketch::families}) {
        std::unordered_map<std::string_view, std::string_view> classOfPath;
        for (const NetworkGraph::Node& node : (network.*graph).nodes) classOfPath.emplace(node.path, node.className);
        for (NetworkGraph::Node& node : (network_.*graph).nodes) {
            const auto other = classOfPath.find(node.path);
            if (other != classOfPath.end() && other->second != node.className) node.className = "various";
        }
    }
}

void RunCollection::addTrends(const RunSummary& run) {
    for (const VectorOutline& vector : run.vectors) {
        if (!vector.advisesWarmup) continue;
        std::vector<VectorOutline>& trends = trends_[detail::listValues(run.variables)];
        auto trend = std::find_if(trends.begin(), trends.end(), [&](const VectorOutline& known) {
            return known.module == vector.module && known.name == vector.name;
        });
        if (trend == trends.end()) trend = trends.insert(trend, {vector.module, vector.name, vector.unit});
        detail::StretchGrid grid{vector.holdsValue};
        grid.add(*trend);
        grid.add(vector);
        grid.writeTo(*trend);
    }
}

/// Of the repetitions of one setting, a report shows the first that is complete. Under `select-best` it shows the
/// latest, because then the settings that stay longest in the contest are those that keep their plots.
void RunCollection::limitPlots() {
    std::size_t place = runs_.size() - 1;
    const auto isBefore = [this](std::size_t a, std::size_t b) {
        const auto rank = [this](const RunSummary& run) {
            return std::tuple{run.partialReason.has_value(), plotsLatest_ ? -std::stol(run.repetition) : 0,
                              run.runNumber};
        };
        return rank(runs_[a]) < rank(runs_[b]);
    };
    auto rival = std::find_if(plotted_.begin(), plotted_.end(),
                              [&](std::size_t i) { return runs_[i].variables == runs_[place].variables; });
    if (rival == plotted_.end()) {
        if (plotted_.size() < mostPlottedSettings) return plotted_.push_back(place);
        rival = std::max_element(plotted_.begin(), plotted_.end(), isBefore);
    }
    if (isBefore(place, *rival)) std::swap(place, *rival);
    runs_[place].activities = {};
    runs_[place].histograms = std::vector<SummaryHistogram>{};
    runs_[place].namesLeftOut = std::vector<std::string>{};
    runs_[place].vectors = std::vector<VectorOutline>{};
}

std::span<const VectorOutline> RunCollection::getTrends(const RunSummary& run) const {
    const auto trends = trends_.find(detail::listValues(run.variables));
    if (trends == trends_.end()) return {};
    return trends->second;
}

}  // namespace tickwork
