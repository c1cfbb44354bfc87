#include <fmt/format.h>
#include <tickwork/runner/program.h>
#include <tickwork/schedulers/replay_scheduler.h>

#include "arguments.h"
#include "batch.h"
#include "checking.h"
#include "console.h"
#include "debugging_tools.h"
#include "listings.h"
#include "loading.h"
#include "process.h"
#include "queries.h"
#include "viewing.h"

namespace tickwork {
namespace detail {
namespace {

ExitStatus execute(Arguments& arguments) {
    if (arguments.mergesErrors) os::sendErrorsToOutput();
    if (arguments.help || arguments.showsVersion) {
        fmt::print("{}", arguments.help.value_or("Tickwork " TICKWORK_VERSION "\n"));
        return ExitStatus::Success;
    }
    if (arguments.recordingToList) {
        listRecording(*arguments.recordingToList, printText);
        return ExitStatus::Success;
    }
    compileSources(arguments);
    if (arguments.tool) return useDebuggingTool(arguments);
    loadLibraries(arguments);
    if (arguments.views) return showView(arguments);
    if (!arguments.animation.empty()) return animate(arguments);
    if (arguments.listing) {
        if (hasIniFile(arguments)) loadDocument(arguments);
        printListing(*arguments.listing);
        return ExitStatus::Success;
    }
    if (arguments.checkpointToCheck || arguments.checksParallel) {
        if (arguments.checkpointToCheck) checkCheckpoints(arguments);
        if (arguments.checksParallel) checkParallelSafety(arguments);
        return ExitStatus::Success;
    }
    const IniDocument document = loadDocument(arguments);
    return answerQuery(arguments, document) ? ExitStatus::Success : runBatch(arguments, document);
}

}  // namespace
}  // namespace detail

int runProgram(int argc, const char* const* argv, ProgramOptions options) try {
    detail::Arguments arguments = detail::Arguments::parse(argc, argv);
    arguments.usesMpi &= options.usesMpi;
    const detail::ExitStatus status = detail::execute(arguments);
    if (status == detail::ExitStatus::Success) detail::checkOutput();
    return static_cast<int>(status);
} catch (const std::exception& error) {
    detail::printError(detail::describeError(error));
    return static_cast<int>(detail::ExitStatus::Failure);
}

}  // namespace tickwork
