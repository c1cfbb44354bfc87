#include "fresh_process.h"

#include <fmt/format.h>
#include <tickwork/config/error.h>

#include "batch.h"
#include "child.h"
#include "interruption.h"

namespace tickwork::detail {

std::optional<std::string> FreshProcesses::perform(const std::function<std::optional<std::size_t>()>& takeRun,
                                                   const std::function<void()>& endRun) {
    const std::size_t previous = board_.position;
    board_.outcomeSize = 0;
    board_.lastWords.clear();
    const os::Child::Ending ending = os::Child{[&] { performHere(takeRun, endRun); }}.wait();
    if (board_.position == previous) {
        if (!ending.isSuccess) throw Error(fmt::format("a process that waited for a run {}", ending.description));
        return std::nullopt;
    }
    if (board_.outcomeSize > 0 && ending.isSuccess) return outcome_.readStart(board_.outcomeSize);

    std::string error{board_.lastWords.view()};
    if (error.empty()) {
        error = fmt::format(board_.outcomeSize > 0 ? fmt::runtime("after the run had saved its results, its process {}")
                                                   : fmt::runtime("the run crashed: its process {}"),
                            ending.description);
    }
    const RunOutcome crash = batch_.makeCrash(board_.position, std::move(error));
    board_.stopsBatch = crash.stopsBatch;
    return crash.toBytes();
}

void FreshProcesses::performHere(const std::function<std::optional<std::size_t>()>& takeRun,
                                 const std::function<void()>& endRun) {
    ignoreRepeatedInterruptions();
    Pulse pulse;
    const std::optional<std::size_t> position = takeRun();
    if (!position) return;
    board_.progress = 0;
    board_.position = *position;
    RunOutcome outcome = batch_.perform(
        *position, {.pulse = pulse, .progress = &board_.progress, .lastWords = &board_.lastWords, .console = console_});
    try {
        checkOutput();
    } catch (const Error& error) {
        outcome = batch_.makeFailure(*position, fmt::format("{}, on its way through TMPDIR", error.what()));
    }
    const std::string bytes = outcome.toBytes();
    outcome_.writeStart(bytes);
    board_.stopsBatch = outcome.stopsBatch;
    board_.outcomeSize = bytes.size();
    // The model's static objects get to flush their files, as they would in a run of its own.
    os::exitWithLastAct([&] {
        std::fflush(nullptr);
        if (endRun) endRun();
    });
}

}  // namespace tickwork::detail
