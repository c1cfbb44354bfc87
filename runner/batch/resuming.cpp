#include "resuming.h"

#include <tickwork/extension/checkpoints.h>
#include <tickwork/extension/outside_input.h>
#include <tickwork/extension/partition_group.h>
#include <tickwork/runner/result_files.h>
#include <tickwork/schedulers/process_group.h>

#include "network_sketch.h"
#include "ranks.h"
#include "result_reader.h"
#include "result_set.h"
#include "settings_id.h"

#include <filesystem>

namespace tickwork::detail {

std::string findFileSuffix(const Simulation& simulation, const RunEnvironment& environment) {
    return environment.fileSuffix + std::string{simulation.getOutsideInput().isReplaced() ? replayInfix : ""};
}

bool prepareToResume(Simulation& simulation, const RunEnvironment& environment) {
    const Config& config = simulation.getConfig();
    Checkpoints& checkpoints = simulation.getCheckpoints();
    if (!checkpoints.areOn() && !environment.resumes) return false;
    const std::string suffix = findFileSuffix(simulation, environment);
    const std::string settingsId =
        environment.resultSet != nullptr ? environment.resultSet->getSettingsId() : computeSettingsId(config);
    std::string label = fmt::format("{} {} {}", settingsId, config.variable("seedset"), config.describeIteration());
    if (checkpoints.areOn()) checkpoints.setFile(resolveResultPath(config, options::checkpointFile, suffix));
    for (const InputFile& file : listFilesOfOptions(simulation)) label += ' ' + file.digest;
    checkpoints.setLabel(label);
    if (!environment.resumes) return false;

    constexpr std::string_view complete = "complete";
    std::string verdict;
    failTogether(environment.group, [&] {
        if (!environment.isLeader()) return;
        const ResultPaths paths{config, suffix};
        const StoredRun stored = judgeStoredRun(paths, config, settingsId);
        if (stored == StoredRun::Complete) {
            verdict = complete;
        } else if (checkpoints.areOn() && std::filesystem::exists(checkpoints.getLatestFile())) {
            // The results are outdated because an input file has changed. A checkpoint that is no newer than they are
            // was made from the old file too.
            using std::filesystem::last_write_time;
            if (stored == StoredRun::Outdated &&
                last_write_time(checkpoints.getLatestFile()) <= last_write_time(*paths.scalars))
                return;
            verdict = checkpoints.getLatestFile();
            if (readCheckpointLabel(verdict) == label) return;
            throw Error(
                fmt::format("cannot resume from '{}', which another build, other settings or another run has saved; "
                            "remove it, leave out --resume, or name it in restore-from",
                            verdict));
        }
    });
    if (environment.group != nullptr) verdict = shareFirst(*environment.group, std::move(verdict));
    if (verdict != complete && !verdict.empty()) checkpoints.setSource(verdict);
    return verdict == complete;
}

RunOutcome recallRun(Simulation& simulation, const RunEnvironment& environment) {
    RunOutcome outcome;
    outcome.wasSkipped = true;
    if (!environment.summaryDetail || !environment.isLeader()) return outcome;

    Results& results = simulation.getResults();
    RunSummarizer summarizer{simulation, *environment.summaryDetail};
    const ResultPaths paths{simulation.getConfig(), findFileSuffix(simulation, environment)};
    readScalarFile(*paths.scalars, results);
    const bool hasVectors = paths.vectors && std::filesystem::is_regular_file(*paths.vectors);
    const std::optional<SimTime> lastSample = hasVectors ? readVectorFile(*paths.vectors, results) : std::nullopt;
    if (paths.activities) summarizer.setActivityLog(*paths.activities);
    // The files do not say when a run ended, so no Level is drawn for longer than is certain.
    outcome.summary =
        summarizer.summarize(lastSample.value_or(simulation.getTimeLimit().value_or(simulation.getStartTime())));
    if (environment.summaryDetail == RunSummary::Detail::Report)
        outcome.summary->network = sketchNetwork(simulation.build());
    return outcome;
}

}  // namespace tickwork::detail
