#include <tickwork/runner/run_collection.h>

#include <algorithm>
#include <utility>

#include "goals.h"
#include "stretch_grid.h"
#include "study_results.h"

namespace tickwork {
namespace {

constexpr std::size_t mostIllustratedRuns = 64;

}  // namespace

RunCollection::RunCollection(Config config) : config_(std::move(config)) {
    const detail::StudyGoals refusedIfMalformed{config_};
}

void RunCollection::add(RunSummary run) {
    if (run.partialReason) {
        mishaps_.try_emplace(run.runNumber, RunMishap{RunMishap::Kind::CutShort, *run.partialReason});
    } else {
        addTrends(run);
    }
    NetworkSketch network = std::exchange(run.network, {});
    if (network.modules > network_.modules || (network.modules == network_.modules && run.runNumber < networkRun_)) {
        network_ = std::move(network);
        networkRun_ = run.runNumber;
    }
    runs_.push_back(std::move(run));
    limitIllustrations();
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

/// Of the repetitions of one setting, a report shows the first that is complete.
void RunCollection::limitIllustrations() {
    std::size_t place = runs_.size() - 1;
    const auto isBefore = [this](std::size_t a, std::size_t b) {
        const auto rank = [](const RunSummary& run) { return std::pair{run.partialReason.has_value(), run.runNumber}; };
        return rank(runs_[a]) < rank(runs_[b]);
    };
    auto rival = std::find_if(illustrated_.begin(), illustrated_.end(),
                              [&](std::size_t i) { return runs_[i].variables == runs_[place].variables; });
    if (rival == illustrated_.end()) {
        if (illustrated_.size() < mostIllustratedRuns) return illustrated_.push_back(place);
        rival = std::max_element(illustrated_.begin(), illustrated_.end(), isBefore);
    }
    if (isBefore(place, *rival)) std::swap(place, *rival);
    runs_[place].histograms = std::vector<SummaryHistogram>{};
    runs_[place].vectors = std::vector<VectorOutline>{};
}

std::span<const VectorOutline> RunCollection::getTrends(const RunSummary& run) const {
    const auto trends = trends_.find(detail::listValues(run.variables));
    if (trends == trends_.end()) return {};
    return trends->second;
}

}  // namespace tickwork
