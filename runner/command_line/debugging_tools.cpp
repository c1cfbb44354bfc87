#include "debugging_tools.h"

#include <fmt/format.h>
#include <tickwork/config/error.h>
#include <tickwork/config/expression.h>

#include <filesystem>

#include "causes.h"
#include "filter.h"
#include "gdb_script.h"
#include "json_string.h"
#include "loading.h"
#include "model_compiler.h"
#include "model_state.h"
#include "number_text.h"
#include "run_diff.h"
#include "run_selection.h"

namespace tickwork::detail {
namespace {

using Command = std::vector<std::string>;

void switchFilesOff(Arguments& arguments) {
    for (const char* key : {"record-input", "record-scalar-results", "record-vector-results", "record-csv-results",
                            "record-trace", "record-activities", "cmdenv-redirect-output"}) {
        arguments.overrule({key, "false"});
    }
}

std::string findThisProgram() { return std::filesystem::read_symlink("/proc/self/exe"); }

/// Makes a program select the same run as the arguments do.
Command spellCommand(std::string program, const Arguments& arguments) {
    Command words{std::move(program), "--no-mpi"};
    for (const std::string& file : arguments.files) words.insert(words.end(), {"-f", file});
    for (const std::string& library : arguments.libraries) words.insert(words.end(), {"-l", library});
    if (arguments.section) words.insert(words.end(), {"-c", *arguments.section});
    if (arguments.runFilter) words.insert(words.end(), {"-r", *arguments.runFilter});
    for (const auto& [key, value] : arguments.entries) words.push_back(fmt::format("--{}={}", key, value));
    return words;
}

ExitStatus diffRuns(const Arguments& first) {
    std::span<const std::string> words = first.wordsOfOtherRun;
    const bool namesProgram = !words.empty() && !words.front().starts_with('-') && !isModelSource(words.front());
    const std::string program = namesProgram ? words.front() : findThisProgram();
    std::vector<const char*> argv{program.c_str()};
    for (const std::string& word : words.subspan(namesProgram ? 1 : 0)) argv.push_back(word.c_str());
    Arguments changes = Arguments::parse(static_cast<int>(argv.size()), argv.data());
    if (changes.tool) throw Error(fmt::format("--{} cannot be used together with --diff", changes.tool->flag));
    compileSources(changes);

    Arguments second = first;
    if (!changes.files.empty()) second.files = changes.files;
    if (!changes.libraries.empty()) second.libraries = changes.libraries;
    if (changes.section) second.section = changes.section;
    if (changes.runFilter) second.runFilter = changes.runFilter;
    for (const CommandLineEntry& entry : changes.entries) second.overrule(entry);

    const auto listing = [](Command command) {
        command.emplace_back("--list-events");
        return command;
    };
    return diffEventLists(listing(spellCommand(findThisProgram(), first)), listing(spellCommand(program, second)));
}

[[noreturn]] void startDebugger(Arguments arguments, std::uint64_t event) {
    arguments.overrule({"debug-at-event", std::to_string(event)});
    // A JSON string is one of Python's too.
    Command command{"gdb", "-q", "-ex", fmt::format("python exec({})", jsonString(enterHandlerScript)), "--args"};
    for (std::string& word : spellCommand(findThisProgram(), arguments)) command.push_back(std::move(word));
    os::replaceProcess(std::move(command));
}

std::uint64_t readEventOf(const DebuggingTool& tool) {
    std::string_view text = tool.value;
    if (text.starts_with('#')) text.remove_prefix(1);
    if (const auto event = parseNumberText<std::uint64_t>(text); event && *event > 0) return *event;
    throw Error(fmt::format("--{} {}: this takes the number of an event, from 1", tool.flag, tool.value));
}

SimTime readTimeOf(const DebuggingTool& tool) try {
    return SimTime::fromTicks(Expression::parse(tool.value).evaluate().toPicoseconds());
} catch (const Error& error) {
    throw Error(fmt::format("--{} {}: this takes a time, such as 1.5s: {}", tool.flag, tool.value, error.what()));
}

}  // namespace

ExitStatus useDebuggingTool(Arguments arguments) {
    const DebuggingTool tool = *arguments.tool;
    if (tool.flag == "diff") return diffRuns(arguments);

    switchFilesOff(arguments);
    if (tool.flag != "gdb") arguments.overrule({"cmdenv-express-mode", "true"});
    loadLibraries(arguments);
    const Config config = selectOneRun(arguments, loadDocument(arguments));
    if (tool.flag == "list-events") return listEvents(config);
    if (tool.flag == "gdb") startDebugger(arguments, readEventOf(tool));
    if (tool.flag == "why") printCauses(config, readEventOf(tool));
    if (tool.flag == "state-at") printStateAt(config, readTimeOf(tool));
    if (tool.flag == "state-before") printStateBefore(config, readEventOf(tool));
    return ExitStatus::Success;
}

}  // namespace tickwork::detail
