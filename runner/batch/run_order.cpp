#include "run_order.h"

#include <tickwork/config/error.h>
#include <tickwork/schedulers/process_group.h>

#include "file_plan.h"

namespace tickwork::detail {
namespace {

const Option stopBatchOption{{.name = "cmdenv-stop-batch-on-error",
                              .type = OptionType::Bool,
                              .defaultValue = "true",
                              .doc = "Whether a run that fails or crashes keeps further runs from starting."}};

}  // namespace

RunOutcome performOrder(const RunOrder& order, const Study& study, const BatchOptions& options,
                        RunEnvironment environment) try {
    environment.isAlone = order.isOnlyRun && environment.isLeader();
    environment.warnsEarly = order.isFirstRun && environment.isLeader();
    if (order.isTwin) environment.fileSuffix = FilePlan::formatTwinSuffix(order.runNumber);
    environment.resumes = order.resumes;
    environment.hashesResults = order.hashesResults;
    environment.summaryDetail = order.summaryDetail;
    environment.command = options.commandOfOneRun;
    environment.isSilent = options.isSilent;

    const Config config = study.run(order.runNumber);
    const bool stopsOnError = *config.getBool(stopBatchOption);
    RunOutcome outcome = performRun(config, environment);
    outcome.stopsBatch = outcome.status == ExitStatus::Failure
                             ? stopsOnError
                             : outcome.status != ExitStatus::Success && !outcome.limitReached;
    return outcome;
} catch (const std::exception& error) {
    return makeFailure(study, order.runNumber, describeError(error));
}

RunOutcome makeFailure(const Study& study, std::size_t runNumber, std::string error) {
    RunOutcome outcome;
    outcome.status = ExitStatus::Failure;
    outcome.errors.push_back(std::move(error));
    try {
        outcome.stopsBatch = *study.run(runNumber).getBool(stopBatchOption);
    } catch (const Error&) {
        outcome.stopsBatch = true;
    }
    return outcome;
}

}  // namespace tickwork::detail
