#include "fresh_process.h"

#include <fmt/format.h>
#include <tickwork/config/error.h>

#include "batch.h"
#include "child.h"
#include "interruption.h"

namespace tickwork::detail {

std::optional<std::string> FreshProcesses::perform(const std::function<std::optional<std::size_t>()>& takeRun,
                                                   const std::function<void()>& endRun) {
    const std::size_t previous = state_.position;
    state_.outcomeSize = 0;
    state_.crashMessage.clear();
    const os::Child::Ending ending = os::Child{[&] { performHere(takeRun, endRun); }}.wait();
    if (state_.position == previous) {
        if (!ending.isSuccess) throw Error(fmt::format("a process that waited for a run {}", ending.description));
        return std::nullopt;
    }
    if (state_.outcomeSize > 0 && ending.isSuccess) return outcome_.readStart(state_.outcomeSize);

    std::string error{state_.crashMessage.view()};
    if (error.empty()) {
        error = fmt::format(state_.outcomeSize > 0 ? fmt::runtime("after the run had saved its results, its process {}")
                                                   : fmt::runtime("the run crashed: its process {}"),
                            ending.description);
    }
    const RunOutcome crash = batch_.makeCrash(state_.position, std::move(error));
    state_.stopsBatch = crash.stopsBatch;
    return crash.toBytes();
}

void FreshProcesses::performHere(const std::function<std::optional<std::size_t>()>& takeRun,
                                 const std::function<void()>& endRun) {
    ignoreRepeatedInterruptions();
    MonitorThread monitorThread;
    const std::optional<std::size_t> position = takeRun();
    if (!position) return;
    state_.progress = 0;
    state_.position = *position;
    RunOutcome outcome = batch_.perform(*position, {.monitorThread = monitorThread,
                                                    .progress = &state_.progress,
                                                    .crashMessage = &state_.crashMessage,
                                                    .console = console_});
    try {
        checkOutput();
    } catch (const Error& error) {
        outcome = batch_.makeFailure(*position, fmt::format("{}, on its way through TMPDIR", error.what()));
    }
    const std::string bytes = outcome.toBytes();
    outcome_.writeStart(bytes);
    state_.stopsBatch = outcome.stopsBatch;
    state_.outcomeSize = bytes.size();
    // The model's static objects get to flush their files, as they would in a run of its own.
    os::exitWithLastAct([&] {
        std::fflush(nullptr);
        if (endRun) endRun();
    });
}

}  // namespace tickwork::detail
