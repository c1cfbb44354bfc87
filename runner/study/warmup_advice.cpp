#include "warmup_advice.h"

#include <tickwork/detail/accumulators.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <tuple>

#include "stretch_grid.h"

namespace tickwork::detail {
namespace {

constexpr std::size_t stretchesInBatch = 5;
constexpr std::size_t fewestBatches = 20;
/// In standard errors. MSER seeks out the most unusual start, so the usual 2 would raise many false alarms.
constexpr double clearDifference = 4;

struct Truncation {
    enum class Verdict { Enough, TooShort, Unsettled };

    Verdict verdict = Verdict::Enough;
    SimTime end;  ///< Of the part to drop.
    bool dropsAny = false;
};

std::vector<VectorStretch> formBatches(const VectorOutline& trend) {
    std::vector<VectorStretch> batches;
    for (std::size_t i = 0; i < trend.stretches.size() - trend.stretches.size() % stretchesInBatch; ++i) {
        i % stretchesInBatch == 0 ? batches.push_back(trend.stretches[i])
                                  : mergeStretch(batches.back(), trend.stretches[i]);
    }
    return batches;
}

/// How many batches to drop, at most half, so that the mean of the others has the least squared error.
std::size_t minimiseError(std::span<const VectorStretch> batches) {
    Moments kept;
    std::size_t best = 0;
    double leastError = INFINITY;
    for (std::size_t dropped = batches.size(); dropped-- > 0;) {
        kept.add(batches[dropped].mean);
        const double error = kept.getPopulationStddev() / std::sqrt(kept.getWeight());
        if (dropped > batches.size() / 2 || !(error <= leastError)) continue;
        best = dropped;
        leastError = error;
    }
    return best;
}

double averageBatches(std::span<const VectorStretch> batches) {
    Moments moments;
    for (const VectorStretch& batch : batches) moments.add(batch.mean);
    return moments.getMean();
}

/// Whether the start differs from the rest by more than chance. Neighbouring batches are correlated, so the spread is
/// taken between tenths of the rest.
bool differsClearly(std::span<const VectorStretch> start, std::span<const VectorStretch> rest) {
    constexpr std::size_t parts = 10;
    const std::size_t length = rest.size() / parts;
    Moments means;
    for (std::size_t i = 0; i < parts; ++i) means.add(averageBatches(rest.subspan(i * rest.size() / parts, length)));
    const double share = static_cast<double>(length) / static_cast<double>(start.size()) + 1.0 / parts;
    const double level = averageBatches(rest);
    const double error = std::max(means.getSampleStddev() * std::sqrt(share), 1e-12 * std::abs(level));
    return std::abs(averageBatches(start) - level) > clearDifference * error;
}

std::optional<Truncation> findTruncation(const VectorOutline& trend) {
    const std::vector<VectorStretch> all = formBatches(trend);
    if (all.size() < fewestBatches) return std::nullopt;
    const std::span batches{all};
    const std::size_t dropped = minimiseError(batches);
    Truncation truncation{Truncation::Verdict::Enough, batches[dropped].begin, dropped > 0};
    if (dropped > 0 && differsClearly(batches.first(dropped), batches.subspan(dropped))) {
        // A vector that never settles has its least error at the half, or with noise a little before it.
        const bool isAtHalf = dropped >= batches.size() * 9 / 20;
        truncation.verdict = isAtHalf ? Truncation::Verdict::Unsettled : Truncation::Verdict::TooShort;
    }
    return truncation;
}

std::string describeTruncation(const Truncation& truncation, const RunSummary& run) {
    const std::string set = formatSpan(run.warmupEnd - run.startTime);
    const std::string suggested = formatSpan(truncation.end - run.startTime, 3);
    if (truncation.verdict == Truncation::Verdict::Unsettled) {
        return fmt::format(
            "it still drifts halfway through its record, so the warm-up of {} looks too short. The run "
            "may be too short as well, or the system may have no steady state",
            set);
    }
    if (truncation.verdict == Truncation::Verdict::TooShort) {
        return fmt::format("the warm-up of {} looks too short; try warmup-period = {}", set, suggested);
    }
    return fmt::format("no sign that the warm-up of {} is too short{}", set,
                       truncation.dropsAny
                           ? fmt::format("; the rule suggests {}, but what that drops is within chance", suggested)
                           : "");
}

}  // namespace

std::vector<WarmupAdvice> adviseWarmup(const RunCollection& runs, const StudyResults& study) {
    struct Worst {
        std::string statistic;
        Truncation truncation;
        const StudySetting* setting;
    };
    const auto rankOf = [](const Truncation& t) { return std::tuple{t.verdict, t.dropsAny, t.end}; };
    std::vector<Worst> all;
    for (const StudySetting& setting : study.settings) {
        for (const VectorOutline& trend : runs.getTrends(*setting.runs.front())) {
            const std::optional<Truncation> truncation = findTruncation(trend);
            if (!truncation) continue;
            const Worst next{fmt::format("{}.{}", trend.module, statisticOf(trend.name)), *truncation, &setting};
            const auto known =
                std::find_if(all.begin(), all.end(), [&](auto& w) { return w.statistic == next.statistic; });
            if (known == all.end()) {
                all.push_back(next);
            } else if (rankOf(next.truncation) > rankOf(known->truncation)) {
                *known = next;
            }
        }
    }
    std::vector<WarmupAdvice> advice;
    advice.reserve(all.size());
    for (const auto& [statistic, truncation, setting] : all) {
        const std::string place = truncation.dropsAny ? study.describePlace(*setting) : "";
        advice.push_back(
            {fmt::format("{}{}: {}.", statistic, place, describeTruncation(truncation, *setting->runs.front())),
             truncation.verdict != Truncation::Verdict::Enough});
    }
    return advice;
}

}  // namespace tickwork::detail
