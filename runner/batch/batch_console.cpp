#include "batch_console.h"

#include <fmt/format.h>
#include <tickwork/config/error.h>

#include "process.h"
#include "run.h"

namespace tickwork::detail {

BatchConsole::BatchConsole(const BatchOptions& options, const RunSelection& selection)
    : options_(options), selection_(selection) {
    if (options.fileList) fileList_.open(*options.fileList);
    if (!fileList_) os::failTo(fmt::format("write '{}'", *options.fileList), errno);
    if (options.isSilent || selection.size() == 1) return;
    showsProgress_ = canShowStatusLine();
    const RunPlanner* planner = selection.getPlanner();
    printText(
        selection.size() == 0
            ? fmt::format("No run of [{}] is selected\n", selection.getSection())
            : fmt::format("Running {} of [{}]{}\n", formatCount(selection.size(), "run"), selection.getSection(),
                          planner != nullptr ? fmt::format(", and more as {} needs", planner->getOptionName()) : ""));
}

void BatchConsole::printOutput(std::size_t position, std::FILE* stream, std::string_view text) {
    if (text.empty()) return;
    if (std::exchange(lastToPrint_, position) != position && !options_.isSilent) {
        printText(fmt::format("\n--- {}\n", selection_.describe(position)));
    }
    stream == stdout ? printText(text) : printAside(text);
    if (stream == stdout) isLineOpen_ = !text.ends_with('\n');
}

void BatchConsole::printOutcome(std::size_t position, const RunOutcome& outcome) {
    if (std::exchange(isLineOpen_, false)) printText("\n");
    const bool isAlone = selection_.size() == 1;
    const bool isNarrated = isAlone && !options_.isSilent;
    for (const std::string& path : outcome.paths) {
        if (fileList_.is_open() && !(fileList_ << path << '\0' << std::flush)) os::failTo("write the file list", errno);
        if (isNarrated)
            printText(fmt::format("Wrote {}{}\n", path, outcome.status == ExitStatus::Success ? "" : " (partial)"));
    }
    for (const std::string& error : outcome.errors) {
        printError(isAlone ? error : fmt::format("{}: {}", selection_.describe(position), error));
    }
    if (outcome.status == ExitStatus::Failure && !isAlone) {
        printAside(fmt::format("  To repeat it alone: {} -r {}\n", options_.commandOfOneRun,
                               selection_.getRunNumbers()[position]));
    } else if (outcome.status != ExitStatus::Failure && outcome.limitReached) {
        printWarning(fmt::format("{} was cut short, so its results are partial: {}", selection_.describe(position),
                                 *outcome.limitReached));
    }
    if (outcome.wasSkipped && isNarrated) printText(selection_.describe(position) + " is complete already\n");
    warnings_.skip(outcome.warnedPlaces);
    if (outcome.status == ExitStatus::Success) warnings_.addRun(outcome.unusedKeys);
}

void BatchConsole::showProgress(std::size_t ended, double underWay, std::size_t failures) {
    os::flushOutput();
    const Seconds elapsed = stopwatch_.read();
    if (isLineOpen_) return;
    if (elapsed >= earlyWarningDelay) warnings_.print(false);
    if (!showsProgress_) return;
    const double fraction = (static_cast<double>(ended) + underWay) / static_cast<double>(selection_.size());
    showStatusLine(fmt::format("{}, {} of {}{}", formatProgress(fraction, elapsed), fmt::group_digits(ended),
                               formatCount(selection_.size(), "run"),
                               failures > 0 ? fmt::format(", {} failed", failures) : ""));
}

}  // namespace tickwork::detail
