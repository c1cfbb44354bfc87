#include "batch_results.h"

#include <fmt/format.h>

#include <set>

#include "console.h"

namespace tickwork::detail {

BatchResults::BatchResults(const BatchOptions& options, const RunSelection& selection)
    : options_(options), runs_(selection.getFirst().value_or(Config{})), isAdded_(selection.getStudy().runCount()) {
    const std::set<std::size_t> distinct{selection.getRunNumbers().begin(), selection.getRunNumbers().end()};
    plan(selection.getStudy(), {distinct.begin(), distinct.end()});
    if (!options.report) return;
    // Check the description now. Only the report reads it, and an error at that point would lose the whole report.
    runs_.getConfig().getString(options::description);
    report_.emplace(*options.report);
}

void BatchResults::add(std::size_t runNumber, RunOutcome outcome) {
    hasAnyRunBegun_ |= outcome.status == ExitStatus::Success || outcome.events > 0 || outcome.hasCrashed;
    // The same run twice would pass for two repetitions, and narrow the confidence interval.
    if (isAdded_[runNumber]) return;
    isAdded_[runNumber] = true;
    if (outcome.status == ExitStatus::Failure) {
        const auto kind = outcome.hasCrashed ? RunMishap::Kind::Crashed : RunMishap::Kind::Failed;
        runs_.addMishap(runNumber, {kind, outcome.errors.front()});
    }
    if (outcome.summary) runs_.add(std::move(*outcome.summary));
}

void BatchResults::writeReport() {
    if (!report_ || !hasAnyRunBegun_) return;
    report_->write(runs_);
    if (!options_.isSilent) printText(fmt::format("Wrote the report {}\n", *options_.report));
}

}  // namespace tickwork::detail
