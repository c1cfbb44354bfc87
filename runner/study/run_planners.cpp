// The planners of `repeat-until` and `select-best`.

#include <algorithm>
#include <cmath>

#include "precision.h"
#include "ranking.h"
#include "repetitions.h"
#include "run_planner.h"

namespace tickwork::detail {
namespace {

/// Plans the replications of `repeat-until`. Testing after each run would stop at the first confidence interval that is
/// narrow by chance, and such intervals miss the true mean far more often than 5% of the time. So the first round, with
/// half the least number of runs, only measures the variance. Each further round aims well past the number that this
/// variance calls for, and the second round is usually the last.
class PrecisionPlanner final : public RunPlanner {
public:
    PrecisionPlanner(const Study& study, const std::vector<std::size_t>& selected, const Config& first)
        : least_(RepetitionRange{first, usualLeast}.least), queues_(study, selected) {}

    std::string_view getOptionName() const override { return options::repeatUntil.name(); }

    std::vector<std::size_t> takeFirstRound() override {
        queues_.takeFromEachUpTo(std::max(least_ / 2, Precision::fewestValues));
        return queues_.endRound();
    }

    std::vector<std::size_t> takeNextRound(const RunCollection& runs) override {
        const StudyResults study{runs, 0};
        const Entry& entry = *study.config.find(options::repeatUntil);
        if (!study.dependence.empty()) entry.fail(study.dependence);
        for (std::size_t i = 0; i < study.goals.choices.size() && study.goals.choices[i].tolerance; ++i) {
            if (const auto mismatch = describeMismatch(study, i)) entry.fail(*mismatch);
        }
        for (std::size_t i = 0; i < study.settings.size(); ++i) {
            const Precision precision{study, i};
            const std::vector<std::string>& setting = study.settings[i].values;
            if (precision.isTooWide())
                queues_.takeUpTo(setting, project(queues_.countTaken(setting), precision.excess));
        }
        queues_.takeFromEachUpTo(least_);
        return queues_.endRound();
    }

private:
    static constexpr std::size_t usualLeast = 20;

    /// A half-width falls with the root of the count. An estimate from few runs can be wild, so growth is bounded.
    static std::size_t project(std::size_t done, double excess) {
        const double growth = std::isfinite(excess) ? std::min(1.5 * excess * excess, 8.0) : 2;
        return static_cast<std::size_t>(std::ceil(static_cast<double>(done) * growth));
    }

    std::size_t least_;
    RepetitionQueues queues_;
};

class SelectionPlanner final : public RunPlanner {
public:
    SelectionPlanner(const Study& study, const std::vector<std::size_t>& selected, const Config& first)
        : first_(RepetitionRange{first, usualFirstRepetitions}.least), queues_(study, selected) {}

    std::string_view getOptionName() const override { return options::selectBest.name(); }

    std::vector<std::size_t> takeFirstRound() override {
        queues_.takeFromEachUpTo(first_);
        return queues_.endRound();
    }

    std::vector<std::size_t> takeNextRound(const RunCollection& runs) override {
        const StudyResults study{runs, 0};
        if (study.settings.empty()) return {};
        const Ranking ranking{study};
        // Only the settings with the latest repetitions keep their curves, so in a large study the best gets one more.
        const bool isCrowded = study.settings.size() > RunCollection::mostPlottedSettings;
        for (std::size_t i = 0; i < study.settings.size(); ++i) {
            const std::size_t extra = isCrowded && ranking.getBest() == i ? 1 : 0;
            queues_.takeUpTo(study.settings[i].values, ranking.countWantedRuns(i) + extra);
        }
        return queues_.endRound();
    }

    std::string conclude(const RunCollection& runs) override {
        const StudyResults study{runs, 0};
        if (study.settings.empty()) return "Best: undecided, because no run is complete\n";
        std::string text;
        for (const std::string& sentence : Ranking{study}.describeOutcome()) text += withoutControls(sentence) + '\n';
        return text;
    }

private:
    std::size_t first_;
    RepetitionQueues queues_;
};

}  // namespace

std::unique_ptr<RunPlanner> makeRunPlanner(const Study& study, const std::vector<std::size_t>& selected,
                                           const Config& first) {
    const StudyGoals goals{first};
    if (goals.hasTargets()) return std::make_unique<PrecisionPlanner>(study, selected, first);
    if (goals.selectsBest()) return std::make_unique<SelectionPlanner>(study, selected, first);
    return nullptr;
}

}  // namespace tickwork::detail
