#include "file_plan.h"

#include <fmt/format.h>
#include <tickwork/config/error.h>
#include <tickwork/extension/checkpoints.h>
#include <tickwork/runner/result_files.h>
#include <tickwork/schedulers/replay_scheduler.h>

#include <unordered_map>

namespace tickwork::detail {
namespace {

/// Runs that are not selected are searched for twins too, so that a run has the same files alone as in its study.
/// This bounds the time that it takes to start one late run of a huge study.
constexpr std::size_t mostUnselectedRunsSearched = 10'000;

bool wouldShareAFile(const Config& a, const Config& b) try {
    ResultFileClaims claims;
    claims.claim(a);
    claims.claim(b);
    return false;
} catch (const Error&) {
    return true;
}

}  // namespace

FilePlan::FilePlan(const RunSelection& selection) : selection_(selection) {
    const Study& study = selection.getStudy();
    const std::vector<std::size_t>& runNumbers = selection.getCandidates();
    if (runNumbers.empty()) return;
    const std::set<std::size_t> selected{runNumbers.begin(), runNumbers.end()};
    std::set<std::size_t> searched = selected;
    for (std::size_t number = 0; number < std::min(*selected.rbegin(), mostUnselectedRunsSearched); ++number) {
        searched.insert(number);
    }

    ResultFileClaims claims;
    std::unordered_map<std::string, std::size_t> firstRunWithValues;
    for (const std::size_t number : searched) {
        const std::optional<Config> run = findRun(study, number);
        if (!run) continue;
        const std::size_t first = firstRunWithValues.try_emplace(run->describeIteration(), number).first->second;
        if (!selected.contains(number)) continue;
        // A twin's recording gets no suffix, so its path is claimed for twins too.
        if (const auto recording = findRecordingPath(*run); recording && *recording != "/dev/null") {
            claims.claimPath(*run, *recording, "input-recording-file");
        }
        if (first != number && wouldShareAFile(study.run(first), *run)) {
            twins_.insert(number);
        } else {
            claims.claim(*run);
            if (asksForCheckpoints(*run))
                claims.claimPath(*run, *run->getString(options::checkpointFile), "checkpoint-file");
        }
    }
}

std::string FilePlan::formatTwinSuffix(std::size_t runNumber) { return fmt::format("-run{}", runNumber); }

std::optional<ResultPaths> FilePlan::findPaths(std::size_t runNumber) const try {
    return ResultPaths{selection_.getStudy().run(runNumber), isTwin(runNumber) ? formatTwinSuffix(runNumber) : ""};
} catch (const Error&) {
    return std::nullopt;  // The run itself will report it.
}

void FilePlan::lock() {
    const std::vector<std::size_t>& runNumbers = selection_.getRunNumbers();
    const std::optional<ResultPaths> first = runNumbers.size() > 1 ? findPaths(runNumbers.front()) : std::nullopt;
    if (!first || !first->setFolder) return;
    resultSet_.emplace(selection_.getStudy().run(runNumbers.front()), *first, [&] {
        std::vector<ResultPaths> all;
        for (const std::size_t number : runNumbers) {
            if (std::optional<ResultPaths> paths = findPaths(number)) all.push_back(std::move(*paths));
        }
        return all;
    });
}

}  // namespace tickwork::detail
