#include "run_process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <tickwork/config/error.h>
#include <tickwork/config/input_cache.h>

#include <cstdlib>
#include <sstream>

#include "interruption.h"
#include "memory_reserve.h"
#include "settings_id.h"

namespace tickwork::detail {
namespace {

/// Gives a restarted program the descriptors of its RestartedRun, of its outcome and of the console.
constexpr const char* restartVariable = "TICKWORK_RESTARTED_RUN";

/// What a restarted program shares with the process that has started it.
struct RestartedRun {
    RunOrder order;
    std::size_t identity;  ///< From identifyRun(), in the program that has started the study.
    SharedRunState state = {};
    std::atomic<Urgency> urgency = Urgency::None;
};

/// A restarted program loads the model and reads the ini files anew, and the user may have edited them in between.
std::size_t identifyRun(const Study& study, std::size_t runNumber) try {
    const Config run = study.run(runNumber);
    return std::hash<std::string>{}(
        fmt::format("{} {} {}", computeSettingsId(run), run.variable("seedset"), run.describeIteration()));
} catch (const Error&) {
    return 0;  // The run itself reports the error.
}

RunEnvironment makeEnvironment(MonitorThread& monitorThread, SharedRunState& state, int console) {
    return {.monitorThread = monitorThread,
            .progress = &state.progress,
            .crashMessage = &state.crashMessage,
            .console = console};
}

void failIfOutputIsLost(RunOutcome& outcome, const Study& study, std::size_t runNumber) try {
    checkOutput();
} catch (const Error& error) {
    outcome = makeFailure(study, runNumber, fmt::format("{}, on its way through TMPDIR", error.what()));
}

void storeOutcome(const RunOutcome& outcome, SharedRunState& state, const os::File& file) {
    const std::string bytes = outcome.toBytes();
    file.writeStart(bytes);
    state.stopsBatch = outcome.stopsBatch;
    state.hasCacheMisses = !outcome.cacheMisses.empty();
    state.outcomeSize = bytes.size();
}

/// Nothing if the process has stored its outcome and ended well.
std::optional<std::string> describeCrash(const SharedRunState& state, const os::Child::Ending& ending) {
    if (state.outcomeSize > 0 && ending.isSuccess) return std::nullopt;
    if (!state.crashMessage.view().empty()) return std::string{state.crashMessage.view()};
    return (state.outcomeSize > 0 ? "after the run had saved its results, its process "
                                  : "the run crashed: its process ") +
           ending.description;
}

}  // namespace

std::optional<std::string> RunProcesses::perform(const RunSource& source) {
    const std::size_t previous = state_.position;
    state_.outcomeSize = 0;
    state_.crashMessage.clear();
    const os::Child::Ending ending = os::Child{[&] { performInCopy(source); }}.wait();
    if (state_.position == previous) {
        if (!ending.isSuccess) throw Error(fmt::format("a process that waited for a run {}", ending.description));
        return std::nullopt;
    }
    if (std::optional<std::string> error = describeCrash(state_, ending)) {
        const RunOutcome crash = batch_.makeCrash(state_.position, std::move(*error));
        state_.stopsBatch = crash.stopsBatch;
        return crash.toBytes();
    }
    std::string outcome = outcome_.readStart(state_.outcomeSize);
    if (state_.hasCacheMisses) InputCache::preload(RunOutcome::fromBytes(outcome).cacheMisses);
    return outcome;
}

void RunProcesses::performInCopy(const RunSource& source) {
    ignoreRepeatedInterruptions();
    MonitorThread monitorThread;
    std::optional<std::size_t> position = source.takeFirst();
    if (!position) return;
    batch_.getForkSurvey().reopenInputFiles();
    for (bool isFirst = true; position; isFirst = false) {
        state_.progress = 0;
        state_.position = *position;
        // The model's static destructors must not run here: they might wait for a thread that this copy lacks.
        if (batch_.restartsProgram())
            return storeOutcome(performInNewProgram(*position, monitorThread), state_, outcome_);

        const RunOrder order = batch_.makeOrder(*position);
        RunOutcome outcome = batch_.perform(order, makeEnvironment(monitorThread, state_, console_));
        failIfOutputIsLost(outcome, batch_.getSelection().getStudy(), order.runNumber);
        outcome.followsOtherRuns = !isFirst;
        outcome.cacheMisses = InputCache::takeMisses();
        // A run that has ended early may have left anything half done, so it is the last of its process.
        const bool goesOn = batch_.sharesProcesses() && source.takeNext && outcome.status == ExitStatus::Success;
        position = goesOn ? source.takeNext() : std::nullopt;
        position ? source.send(outcome.toBytes()) : storeOutcome(outcome, state_, outcome_);
    }
    // Exit normally, so that the model's static objects flush their files as they would after a single run.
    os::exitWithLastAct([&] {
        std::fflush(nullptr);
        if (source.endTurn) source.endTurn();
    });
}

RunOutcome RunProcesses::performInNewProgram(std::size_t position, MonitorThread& monitorThread) {
    const os::File memoryFile = os::File::createInMemory();
    memoryFile.write(std::string(sizeof(RestartedRun), '\0'));
    const std::shared_ptr<void> memory = os::allocateShared(sizeof(RestartedRun), memoryFile.getDescriptor());
    const RunOrder order = batch_.makeOrder(position);
    RestartedRun& run =
        *new (memory.get()) RestartedRun{order, identifyRun(batch_.getSelection().getStudy(), order.runNumber)};
    os::Child program{[&] {
        std::string descriptors;
        for (const int descriptor : {memoryFile.getDescriptor(), outcome_.getDescriptor(), console_}) {
            ::fcntl(descriptor, F_SETFD, 0);
            descriptors += std::to_string(descriptor) + ' ';
        }
        ::setenv(restartVariable, descriptors.c_str(), 1);
        os::restartProgram();
    }};
    monitorThread.setAction([this, memory, &run] {
        state_.progress = run.state.progress.load();
        run.urgency = std::max(run.urgency.load(), getUrgency());
    });
    std::optional<std::string> error = describeCrash(run.state, program.wait());
    return error ? batch_.makeCrash(position, std::move(*error))
                 : RunOutcome::fromBytes(outcome_.readStart(run.state.outcomeSize));
}

void performOrderIfRestarted(const BatchOptions& options, const IniDocument& document) {
    const char* variable = std::getenv(restartVariable);
    if (variable == nullptr) return;
    std::istringstream descriptors{variable};
    ::unsetenv(restartVariable);
    const auto takeFile = [&] {
        int descriptor = -1;
        descriptors >> descriptor;
        os::attemptTo("take up a study's run", [&] { return ::fcntl(descriptor, F_SETFD, FD_CLOEXEC); });
        return os::File{descriptor};
    };
    const std::shared_ptr<void> memory = os::allocateShared(sizeof(RestartedRun), takeFile().getDescriptor());
    const os::File outcomeFile = takeFile();
    const os::File console = takeFile();
    RestartedRun& run = *static_cast<RestartedRun*>(memory.get());
    catchInterruptions(&run.urgency);
    ignoreRepeatedInterruptions();
    catchCrashes();
    keepMemoryReserve();

    const Study study{document, chooseSection(options, document)};
    MonitorThread monitorThread;
    RunOutcome outcome = identifyRun(study, run.order.runNumber) != run.identity
                             ? makeFailure(study, run.order.runNumber,
                                           "the model or its settings have changed since the study began. Each run "
                                           "loads them anew, as the model "
                                           "sets up a thread, socket or the like when it is loaded. Start the study "
                                           "again, with --resume if you undo the change")
                             : performOrder(run.order, study, options,
                                            makeEnvironment(monitorThread, run.state, console.getDescriptor()));
    failIfOutputIsLost(outcome, study, run.order.runNumber);
    storeOutcome(outcome, run.state, outcomeFile);
    std::exit(EXIT_SUCCESS);
}

}  // namespace tickwork::detail
