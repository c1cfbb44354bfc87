#include "checking.h"

#include <tickwork/runner/checkpoint_check.h>
#include <tickwork/runner/parallel_check.h>

#include "console.h"
#include "loading.h"
#include "run_selection.h"

namespace tickwork::detail {

void checkCheckpoints(const Arguments& arguments) {
    SimTime at;
    try {
        at = SimTime::fromTicks(Expression::parse(*arguments.checkpointToCheck).evaluate().toPicoseconds());
    } catch (const Error& error) {
        throw Error(fmt::format("--check-checkpoint {}: {}", *arguments.checkpointToCheck, error.what()));
    }
    const Config run = selectOneRun(arguments, loadDocument(arguments));
    if (const std::optional<std::string> difference = checkCheckpoint(run, at)) {
        throw Error(fmt::format("{} changes with a checkpoint at t={}; see whether a TICKWORK_STATE lacks a member: {}",
                                describeRun(run), at, *difference));
    }
    printText(fmt::format("{} is the same with a checkpoint at t={}\n", describeRun(run), at));
}

void checkParallelSafety(const Arguments& arguments) {
    const Config run = selectOneRun(arguments, loadDocument(arguments));
    if (const std::optional<std::string> difference = checkParallel(run)) {
        throw Error(
            fmt::format("{} changes when it runs in parallel; see whether modules share a global, a static or a "
                        "pointer, or call each other: {}",
                        describeRun(run), *difference));
    }
    printText(fmt::format("{} is the same in parallel\n", describeRun(run)));
}

}  // namespace tickwork::detail
