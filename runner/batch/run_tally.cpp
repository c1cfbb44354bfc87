#include "run_tally.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <tickwork/config/error.h>

#include <algorithm>

#include "interruption.h"

namespace tickwork::detail {
namespace {

/// The longest folder that holds both, with its final slash.
std::string findCommonFolder(std::string_view a, std::string_view b) {
    const std::string_view common{a.begin(), std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first};
    return std::string{common.substr(0, common.rfind('/') + 1)};
}

}  // namespace

void RunTally::add(std::size_t runNumber, const RunOutcome& outcome) {
    if (outcome.status == ExitStatus::Success) {
        ++succeeded_;
    } else if (outcome.status == ExitStatus::Failure) {
        failedRuns_.push_back(runNumber);
    } else if (outcome.limitReached) {
        runsCutShort_.push_back(runNumber);
    } else {
        ++interrupted_;
    }
    skipped_ += outcome.wasSkipped ? 1 : 0;
    events_ += outcome.events;
    for (const std::string& path : outcome.paths) {
        commonFolder_ = findCommonFolder(fileCount_++ == 0 ? path : commonFolder_, path);
    }
}

std::string RunTally::format(std::size_t planned, Seconds elapsed) const {
    std::string text =
        fmt::format("{} of {} finished in {}: {}, {}\n", fmt::group_digits(succeeded_), formatCount(planned, "run"),
                    formatWallTime(elapsed), formatCount(events_, "event"), formatEventRate(events_, elapsed));
    if (skipped_ > 0) text += fmt::format("Complete already: {}\n", formatCount(skipped_, "run"));
    if (!failedRuns_.empty()) text += fmt::format("Failed: -r {}\n", fmt::join(failedRuns_, ","));
    if (!runsCutShort_.empty()) text += fmt::format("Cut short by a limit: -r {}\n", fmt::join(runsCutShort_, ","));
    if (interrupted_ > 0) text += fmt::format("Interrupted: {}\n", formatCount(interrupted_, "run"));
    if (const std::size_t rest = planned - succeeded_ - interrupted_ - failedRuns_.size() - runsCutShort_.size()) {
        const bool isForError = !failedRuns_.empty() && !isInterrupted();
        text += fmt::format("Not started: {}{}\n", formatCount(rest, "run"),
                            isForError ? "; --cmdenv-stop-batch-on-error=false goes on after a failure" : "");
    }
    if (fileCount_ == 0) return text;
    return text + fmt::format("Wrote {}{}{}\n", formatCount(fileCount_, "file"), commonFolder_.empty() ? "" : " in ",
                              commonFolder_);
}

ExitStatus RunTally::getStatus(std::size_t planned) const {
    if (succeeded_ == planned) return ExitStatus::Success;
    const bool isOnlyCutShort = failedRuns_.empty() && (interrupted_ > 0 || !runsCutShort_.empty());
    return isInterrupted() || isOnlyCutShort ? ExitStatus::Interrupted : ExitStatus::Failure;
}

}  // namespace tickwork::detail
