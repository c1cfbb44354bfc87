#include "viewing.h"

#include <fmt/format.h>
#include <tickwork/config/error.h>
#include <tickwork/extension/time_intervals.h>

#include "animation.h"
#include "batch.h"
#include "console.h"
#include "loading.h"
#include "run_selection.h"
#include "view.h"

namespace tickwork::detail {
namespace {

using Entries = std::vector<CommandLineEntry>;

Arguments addEntries(Arguments arguments, const Entries& entries) {
    for (const CommandLineEntry& entry : entries) arguments.overrule(entry);
    arguments.usesMpi = false;
    return arguments;
}

Config loadOneRun(const Arguments& arguments, const Entries& entries) {
    return selectOneRun(arguments, loadDocument(addEntries(arguments, entries)));
}

std::pair<SimTime, SimTime> parseStretch(const std::string& text) try {
    return TimeIntervals::parse(text);
} catch (const Error& error) {
    throw Error(fmt::format("--animate {}: {}", text, error.what()));
}

}  // namespace

ExitStatus showView(const Arguments& arguments) {
    if (arguments.socketToView) return view::viewAttachedRun(*arguments.socketToView, arguments.viewPort);
    const auto loadRun = [&](const Entries& entries) {
        const Arguments changed = addEntries(arguments, entries);
        return [changed, document = loadDocument(changed)] { return runBatch(changed, document); };
    };
    return view::viewRun([&](const Entries& entries) { return loadOneRun(arguments, entries); }, loadRun,
                         arguments.viewPort);
}

ExitStatus animate(const Arguments& arguments) {
    const auto [start, end] = parseStretch(arguments.animation.at(0));
    const std::string& path = arguments.animation.at(1);
    // With the arguments in the wrong order, the page would otherwise overwrite an ini file.
    if (!path.ends_with(".html") && !path.ends_with(".htm")) {
        throw Error(fmt::format("--animate writes a page, so the name '{}' must end in .html", path));
    }
    Entries entries = view::listSequentialEntries(loadOneRun(arguments, {}));
    entries.push_back({"record-input", "false"});
    view::writeAnimation(loadOneRun(arguments, entries), start, end, path);
    if (!arguments.isSilent) printText(fmt::format("Wrote {}\n", path));
    return ExitStatus::Success;
}

}  // namespace tickwork::detail
