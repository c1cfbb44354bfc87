#include "arguments.h"

#include <fmt/format.h>
#include <tickwork/config/error.h>
#include <tickwork/extension/processor.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/lexical_cast.hpp>
#include <boost/program_options.hpp>

#include "model_compiler.h"

namespace tickwork::detail {
namespace {

namespace po = boost::program_options;
using Words = std::vector<std::string>;

constexpr int mostJobs = 1024;

/// The value of a flag that takes two words.
struct TwoWords final : po::typed_value<Words> {
    TwoWords() : typed_value(nullptr) {}
    unsigned min_tokens() const override { return 2; }
    unsigned max_tokens() const override { return 2; }
};

po::options_description describeFlags() {
    const auto one = [](const char* name) { return po::value<std::string>()->value_name(name); };
    const auto many = [](const char* name) { return po::value<Words>()->value_name(name); };
    po::options_description flags{"Flags", 110};
    po::options_description_easy_init add = flags.add_options();
    add(",f", many("FILE"), "read this ini file, before those that stand alone");
    add(",c", one("SECTION"), "the section to run (default: General)");
    add(",r", one("FILTER"), "the runs to take: a list such as 0,3..5 or a condition such as '$n > 2'");
    add(",l", many("LIBRARY"), "load a model or a scheduler; 'dir/name' also finds dir/libname.so");
    add("jobs,j", po::value<int>()->value_name("N"), "do N runs at a time; 0 is one for each core");
    add("report", one("FILE"), "write an HTML report of the runs");
    add("file-list", one("FILE"), "write the names of the runs' files, each ended by a zero byte");
    add("resume", "skip the runs that are complete, and take up the others at their checkpoints");
    add("no-mpi", "under mpirun or srun, work alone and leave MPI untouched");
    add(",s", "print only the model's output, fingerprints, warnings and errors");
    add(",m", "print errors and warnings to standard output");
    add(",a", "print the number of runs of each section");
    add(",q", one("QUERY"),
        "print numruns, runnumbers, runs, rundetails, runconfig, sectioninheritance, params or topology");
    add(",e", one("OPTION"), "print an option's value in the selected run");
    add("list", one("TOPIC")->implicit_value("all"),
        "print the registered networks, schedulers, event-sets or options");
    add("list-recording", one("FILE"), "print the input and output that a recording holds");
    add("view", "show the run in a browser, where it can be stepped forwards and back");
    add("view-port", po::value<int>()->value_name("PORT"), "with --view: listen on this port, and not on any free one");
    add("attach", one("SOCKET"), "with --view: show the run that has this control socket");
    add("animate", (new TwoWords)->value_name("FROM..TO FILE"), "write that stretch of the run as one page");
    add("why", one("EVENT"), "print the chain of events that caused this one");
    add("state-at", one("TIME"), "print each module's state, waiting processes and pending events");
    add("state-before", one("EVENT"), "the same, just before an event");
    add("gdb", one("EVENT"), "start gdb, and stop in this event's handler");
    add("check-checkpoint", one("TIME"), "name the first module that a checkpoint at this time changes");
    add("check-parallel", "name the first module and event that a parallel run changes");
    add("list-events", "print each event with its whole message");
    add("diff", "print the first event that differs in another run; its program and flags follow, where they differ");
    add(",u", one("Cmdenv"), "accepted for OMNeT++'s scripts");
    add(",n", many("PATH"), "accepted for OMNeT++'s scripts, and ignored");
    add("help,h", "print this text");
    add("version,v", "print the version");
    return flags;
}

std::string formatHelp(std::string_view program, const po::options_description& flags) {
    return fmt::format(
        "Usage: {} [FLAGS] [--KEY=VALUE]... [FILE]...\n\n"
        "Runs the simulations that the ini files describe (default: omnetpp.ini).\n"
        "A FILE that ends in .cpp, .cc or .cxx is the model's source, and is compiled first.\n"
        "--KEY=VALUE or --KEY VALUE beats the files: --sim-time-limit=10s '--**.interval=5ms'\n\n"
        "{}\nExit status: 0 success, 1 error, 2 interrupted.\n",
        program, boost::lexical_cast<std::string>(flags));
}

bool looksLikeFlag(const std::string& word) {
    return word.starts_with("--") || (word.size() == 2 && word[0] == '-' && std::isalpha(word[1] & 0xFF) != 0);
}

/// Takes a leading `--key=value` or `--key value`, unless the key is one of the flags.
std::vector<po::option> takeEntry(Words& words, const po::options_description& flags) {
    const std::string& word = words.front();
    if (!word.starts_with("--") || word == "--") return {};
    const std::size_t equals = word.find('=');
    const std::string key = word.substr(2, equals - 2);
    if (key.empty()) throw Error(fmt::format("'{}' lacks a key; write --KEY=VALUE", word));

    const auto isNamed = [&](const auto& flag) { return flag->long_name() == key; };
    if (std::any_of(flags.options().begin(), flags.options().end(), isNamed)) return {};

    const bool isJoined = equals != std::string::npos;
    if (!isJoined && (words.size() < 2 || looksLikeFlag(words[1]))) {
        Words names;
        for (const auto& flag : flags.options()) names.push_back(flag->long_name());
        throw Error(fmt::format("'{0}' is no flag, and as an ini entry it needs a value, as in {0}=VALUE{1}", word,
                                suggestNames(key, names)));
    }
    po::option entry{"entry", {isJoined ? word.substr(2) : key + '=' + words[1]}};
    entry.original_tokens.assign(words.begin(), words.begin() + (isJoined ? 1 : 2));
    words.erase(words.begin(), words.begin() + (isJoined ? 1 : 2));
    return {entry};
}

po::parsed_options parseWords(const Words& words, const po::options_description& all,
                              const po::options_description& flags) {
    namespace style = po::command_line_style;
    return po::command_line_parser{words}
        .options(all)
        .positional(po::positional_options_description{}.add("file", -1))
        .style(style::unix_style & ~style::allow_guessing & ~style::allow_sticky)
        .extra_style_parser([&](Words& rest) { return takeEntry(rest, flags); })
        .run();
}

std::size_t readJobs(int jobs) {
    if (jobs < 0 || jobs > mostJobs) {
        throw Error(fmt::format("-j {}: the number of jobs is from 1 to {}, or 0 for one a core", jobs, mostJobs));
    }
    return jobs > 0 ? jobs : cpu::countUsableCores();
}

std::uint16_t readPort(int port) {
    if (port < 0 || port > UINT16_MAX) throw Error(fmt::format("--view-port {}: a port is from 0 to 65535", port));
    return static_cast<std::uint16_t>(port);
}

void readValues(const po::variables_map& values, Arguments& arguments) {
    const auto has = [&](const char* name) { return values.contains(name); };
    const auto one = [&](const char* name) {
        return has(name) ? std::optional{values[name].as<std::string>()} : std::nullopt;
    };
    const auto many = [&](const char* name) { return has(name) ? values[name].as<Words>() : Words{}; };

    arguments.files = many("-f");
    for (const std::string& file : many("file"))
        (isModelSource(file) ? arguments.sources : arguments.files).push_back(file);
    for (const std::string& entry : many("entry")) {
        const std::size_t equals = entry.find('=');
        arguments.entries.push_back({entry.substr(0, equals), entry.substr(equals + 1)});
    }
    arguments.libraries = many("-l");
    arguments.section = one("-c");
    arguments.runFilter = one("-r");
    arguments.report = one("report");
    arguments.fileList = one("file-list");
    if (has("jobs")) arguments.jobs = readJobs(values["jobs"].as<int>());
    arguments.resumes = has("resume");
    arguments.checkpointToCheck = one("check-checkpoint");
    arguments.checksParallel = has("check-parallel");
    arguments.isSilent = has("-s");
    arguments.mergesErrors = has("-m");
    arguments.usesMpi = !has("no-mpi");
    arguments.listing = one("list");
    arguments.recordingToList = one("list-recording");
    arguments.query = one("-q");
    arguments.optionToShow = one("-e");
    for (const char* flag : {"why", "state-at", "state-before", "gdb", "list-events", "diff"}) {
        if (!has(flag)) continue;
        if (arguments.tool)
            throw Error(fmt::format("--{} cannot be used together with --{}", arguments.tool->flag, flag));
        arguments.tool = {flag, *one(flag)};
    }
    arguments.views = has("view");
    arguments.socketToView = one("attach");
    arguments.animation = many("animate");
    if (has("view-port")) arguments.viewPort = readPort(values["view-port"].as<int>());
    if (!arguments.views && (has("attach") || has("view-port"))) throw Error("--attach and --view-port need --view");
    if (int{arguments.views} + int{has("animate")} + int{arguments.tool.has_value()} > 1) {
        throw Error("--view, --animate and the debugging tools cannot be used together");
    }
    arguments.countsRuns = has("-a");
    arguments.showsVersion = has("version");
    if (const auto interface = one("-u"); interface && *interface != "Cmdenv") {
        throw Error(fmt::format("-u {}: the only user interface is Cmdenv, the command line", *interface));
    }
}

std::string quoteForShell(const std::string& word) {
    const auto isPlain = [](unsigned char letter) {
        return std::isalnum(letter) != 0 ||
               std::string_view{"%+,-./:=@_"}.find(static_cast<char>(letter)) != std::string::npos;
    };
    if (!word.empty() && std::all_of(word.begin(), word.end(), isPlain)) return word;
    return '\'' + boost::replace_all_copy(word, "'", R"('\'')") + '\'';
}

}  // namespace

Arguments Arguments::parse(int argc, const char* const* argv) try {
    const po::options_description flags = describeFlags();
    po::options_description all;
    all.add(flags).add_options()("file", po::value<Words>())("entry", po::value<Words>());
    const char* const* const end = argv + argc;
    const char* const* const diff = std::find(argv + 1, end, std::string_view{"--diff"});
    const char* const* const otherRun = diff == end ? end : diff + 1;
    const po::parsed_options parsed = parseWords({argv + 1, otherRun}, all, flags);
    po::variables_map values;
    po::store(parsed, values);

    Arguments arguments;
    readValues(values, arguments);
    if (values.contains("help")) arguments.help = formatHelp(argv[0], flags);
    arguments.wordsOfOtherRun.assign(otherRun, end);
    arguments.commandOfOneRun = quoteForShell(argv[0]);
    for (const po::option& option : parsed.options) {
        if (option.string_key == "-r" || option.string_key == "jobs" || option.string_key == "report") continue;
        if (option.string_key == "file-list" || option.original_tokens.front().starts_with("--control-")) continue;
        for (const std::string& word : option.original_tokens) arguments.commandOfOneRun += ' ' + quoteForShell(word);
    }
    return arguments;
} catch (po::error_with_option_name& error) {
    // Boost writes a flag that has no long form with two dashes.
    if (const std::string name = error.get_option_name(); name.size() == 3) {
        error.set_prefix(po::command_line_style::allow_dash_for_short);
    }
    throw Error(fmt::format("{}; --help lists the flags", error.what()));
}

void Arguments::overrule(const CommandLineEntry& entry) {
    std::erase_if(entries, [&](const CommandLineEntry& other) { return other.key == entry.key; });
    entries.push_back(entry);
}

}  // namespace tickwork::detail
