#include "ranks.h"

#include <fmt/ranges.h>
#include <tickwork/config/input_cache.h>
#include <tickwork/extension/result_serialization.h>
#include <tickwork/schedulers/process_group.h>

#include <algorithm>
#include <array>
#include <set>

#include "batch.h"
#include "child.h"
#include "interruption.h"
#include "output_spool.h"
#include "run_process.h"
#include "settings_id.h"

namespace tickwork::detail {
namespace {

/// An error that every rank throws at the same point, so that none is left waiting for another.
struct SharedFailure : Error {
    using Error::Error;
};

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

/// Lines that are all the same in two programs exactly if they have the same flags and ini entries.
std::vector<std::string> describeWork(const RunSelection& selection, const BatchOptions& options) {
    std::vector<std::string> lines{"the section " + selection.getSection(),
                                   fmt::format("-r {}", fmt::join(selection.getRunNumbers(), ",")),
                                   options.report ? "--report" : "no --report", options.isSilent ? "-s" : "no -s",
                                   options.resumes ? "--resume" : "no --resume"};
    const std::optional<Config>& first = selection.getFirst();
    if (!first) return lines;
    for (const Entry& entry : first->entries()) {
        // These options may differ between ranks, as when one runs in a debugger or writes to a local disk.
        const auto isOwn = [&](std::string_view start) { return entry.key.starts_with(start); };
        if (std::ranges::any_of(std::array{"cmdenv-", "debug-", "load-libs", "result-dir"}, isOwn)) continue;
        lines.push_back(fmt::format("{} = {}", entry.key, first->getCommonValue(entry)));
    }
    return lines;
}

std::vector<std::string> listChecksums(const RunSelection& selection) {
    if (!selection.getFirst()) return {};
    std::string values;
    for (std::size_t position = 0; position < selection.size(); ++position) values += selection.describe(position);
    return {"iteration values with the checksum " + formatChecksum(values),
            "settings, data and code with the checksum " + computeSettingsId(*selection.getFirst())};
}

/// Every process calls it. Throws on those whose lines are not rank 0's.
void requireSameLines(const std::vector<std::string>& own, ProcessGroup& group) {
    const auto first =
        resultsFromBytes<std::vector<std::string>>(shareFirst(group, group.getRank() == 0 ? resultsToBytes(own) : ""));
    if (own == first) return;
    if (std::set(own.begin(), own.end()) == std::set(first.begin(), first.end())) {
        throw Error(fmt::format("MPI rank {} has the ini entries of rank 0 in another order", group.getRank()));
    }
    const auto nameSurplus = [](const std::vector<std::string>& lines, const std::vector<std::string>& others) {
        const std::set<std::string> known{others.begin(), others.end()};
        const auto found = std::ranges::find_if(lines, [&](const std::string& line) { return !known.contains(line); });
        return found != lines.end() ? fmt::format("\"{:.200}\"", *found) : "no such line";
    };
    throw Error(
        fmt::format("MPI rank {} has {} where rank 0 has {}. The ranks share out one study, so all need the same "
                    "program, ini files and arguments; with --no-mpi, each works alone",
                    group.getRank(), nameSurplus(own, first), nameSurplus(first, own)));
}

/// Does this rank's runs of the current round, and gives their outcomes and output.
RemoteRuns doShareOfRuns(const Batch& batch, ProcessGroup& group) {
    const os::File console = os::File::duplicate(stderr);
    const std::shared_ptr<SharedRunState[]> state = os::makeShared<SharedRunState>();
    RunProcesses processes{batch, state[0], console.getDescriptor()};
    // A forked process cannot use MPI, so a run of all ranks stays in this one.
    const auto performHere = [&](std::size_t position, bool isShared) {
        MonitorThread monitorThread;
        return batch.perform(
            batch.makeOrder(position),
            {.monitorThread = monitorThread, .console = console.getDescriptor(), .group = isShared ? &group : nullptr});
    };
    OutputSpool spool;
    // A lone run has the console to itself.
    std::optional<OutputSpool::Capture> capture;
    if (batch.size() > 1) capture.emplace(spool);

    RemoteRuns runs;
    bool isStopped = false;
    for (std::size_t position = batch.getRoundStart(); position < batch.size(); ++position) {
        isStopped = isStopped || isInterrupted();
        const bool isShared = isForAllRanks(batch.getSelection(), position);
        if (isShared && !shareFirst(group, isStopped ? "stop" : "").empty()) break;
        if (!isShared && (isStopped || position % group.getSize() != static_cast<std::size_t>(group.getRank())))
            continue;

        const RunOutcome outcome = isShared || batch.size() == 1
                                       ? performHere(position, isShared)
                                       : RunOutcome::fromBytes(*processes.perform({[=] { return position; }}));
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

void acceptShares(Batch& batch, const std::vector<std::string>& shares) {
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

/// Every process calls it. Gives the runs of the next round, which rank 0 chooses.
std::vector<std::size_t> doRound(Batch& batch, ProcessGroup& group) {
    const std::vector<std::string> shares = group.gather(resultsToBytes(doShareOfRuns(batch, group)));
    std::string next;
    // No rank goes on, or exits, before rank 0 has taken in all outcomes.
    failTogether(&group, [&] {
        if (group.getRank() != 0) return;
        acceptShares(batch, shares);
        next = resultsToBytes(batch.planRound());
    });
    return resultsFromBytes<std::vector<std::size_t>>(shareFirst(group, std::move(next)));
}

}  // namespace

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

bool isForAllRanks(const RunSelection& selection, std::size_t position) try {
    const std::optional<Config> config = findRun(selection.getStudy(), selection.getRunNumbers()[position]);
    return config && spansProcesses(*config);
} catch (const Error&) {
    return false;  // The run itself will report it.
}

ExitStatus runOnRanks(Batch& batch, ProcessGroup& group) {
    // The other ranks always exit with success. Otherwise mpirun would kill rank 0 before it has printed the error.
    const bool isFirst = group.getRank() == 0;
    try {
        // Compare the lines first. The checksums would differ too, but cannot name the setting.
        failTogether(&group, [&] { requireSameLines(describeWork(batch.getSelection(), batch.getOptions()), group); });
        failTogether(&group, [&] { requireSameLines(listChecksums(batch.getSelection()), group); });
        failTogether(&group, [&] {
            if (batch.getSelection().repeatsARun()) throw Error("under mpirun, -r cannot list a run twice");
            batch.lockFiles();
            if (isFirst) batch.begin();
        });
        while (batch.addRound(doRound(batch, group))) continue;
    } catch (const SharedFailure&) {
        group.disband();
        if (isFirst) throw;
        return ExitStatus::Success;
    }
    group.disband();
    return isFirst ? batch.conclude() : ExitStatus::Success;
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
    if (!failure.empty()) throw SharedFailure{failure};
}

}  // namespace tickwork::detail
