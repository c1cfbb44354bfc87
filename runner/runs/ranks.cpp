#include "runs/ranks.h"

#include <tickwork/extension/result_serialization.h>
#include <tickwork/schedulers/process_group.h>

#include <algorithm>

#include "runs/batch.h"
#include "runs/output_spool.h"
#include "system/interruption.h"

namespace tickwork::detail {
namespace {

/// A run that one rank did, on its way to rank 0.
struct RemoteRun {
    template <class Archive>
    void serialize(Archive& archive) {
        archive(outcome, output, errors);
    }

    std::string outcome;
    std::string output;
    std::string errors;
};
using RemoteRuns = std::map<std::size_t, RemoteRun>;

/// Every process gets the first text that is not empty.
std::string shareFirst(ProcessGroup& group, std::string text) {
    const std::vector<std::string> texts = group.gather(std::move(text));
    std::string first;
    if (group.getRank() != 0) {
        group.receive(0, first);
        return first;
    }
    const auto found = std::find_if(texts.begin(), texts.end(), [](const std::string& each) { return !each.empty(); });
    if (found != texts.end()) first = *found;
    for (int rank = 1; rank < group.getSize(); ++rank) {
        std::string copy = first;
        group.send(rank, copy);
    }
    return first;
}

bool isForAllRanks(const Batch& batch, std::size_t position) try {
    const std::optional<Config> config = batch.findConfig(position);
    return config && spansProcesses(*config);
} catch (const Error&) {
    return false;  // The run itself will report it.
}

/// Gives the runs that this rank has to tell of.
RemoteRuns doShareOfRuns(const Batch& batch, ProcessGroup& group) {
    Pulse pulse;
    OutputSpool spool;
    // A lone run has the console to itself.
    std::optional<OutputSpool::Capture> capture;
    if (batch.size() > 1) capture.emplace(spool);

    RemoteRuns runs;
    bool isStopped = false;
    for (std::size_t position = 0; position < batch.size(); ++position) {
        isStopped = isStopped || isInterrupted();
        const bool isShared = isForAllRanks(batch, position);
        if (isShared && !shareFirst(group, isStopped ? "stop" : "").empty()) break;
        if (!isShared && (isStopped || position % group.getSize() != static_cast<std::size_t>(group.getRank())))
            continue;

        const RunOutcome outcome = batch.perform(position, {.pulse = pulse, .group = isShared ? &group : nullptr});
        isStopped = outcome.stopsBatch;
        RemoteRun& run = runs[position];
        if (!isShared || group.getRank() == 0) run.outcome = outcome.toBytes();
        os::flushOutput();
        spool.takeUpTo(spool.getEnd(), [&](std::FILE* stream, std::string_view text) {
            (stream == stdout ? run.output : run.errors) += text;
        });
    }
    return runs;
}

void giveAccount(Batch& batch, const std::vector<std::string>& shares) {
    RemoteRuns runs;
    for (const std::string& share : shares) {
        for (const auto& [position, part] : resultsFromBytes<RemoteRuns>(share)) {
            RemoteRun& run = runs[position];
            run.outcome += part.outcome;
            run.output += part.output;
            run.errors += part.errors;
        }
    }
    for (const auto& [position, run] : runs) {
        batch.printOutput(position, stdout, run.output);
        batch.printOutput(position, stderr, run.errors);
        batch.accept(position, RunOutcome::fromBytes(run.outcome));
    }
}

}  // namespace

ExitStatus runOnRanks(Batch& batch, ProcessGroup& group) {
    // The others end with success whatever happens: mpirun would answer a failure by killing rank 0 in mid-sentence.
    const bool isFirst = group.getRank() == 0;
    try {
        failTogether(&group, [&] {
            if (batch.repeatsARun()) throw Error("under mpirun, -r cannot list a run twice");
            if (isFirst) batch.begin();
        });
    } catch (const Error&) {
        if (isFirst) throw;
        return ExitStatus::Success;
    }
    const std::vector<std::string> shares = group.gather(resultsToBytes(doShareOfRuns(batch, group)));
    if (!isFirst) return ExitStatus::Success;
    giveAccount(batch, shares);
    return batch.conclude();
}

void failTogether(ProcessGroup* group, const std::function<void()>& step) {
    if (group == nullptr) return step();
    std::string failure;
    try {
        step();
    } catch (const std::exception& error) {
        failure = error.what();
    }
    failure = shareFirst(*group, std::move(failure));
    if (!failure.empty()) throw Error(failure);
}

}  // namespace tickwork::detail
