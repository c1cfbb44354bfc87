#include "build_step.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <tickwork/config/error.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <set>
#include <sstream>
#include <thread>

#include "filter.h"
#include "process.h"

namespace tickwork::detail {
namespace {

using namespace std::chrono_literals;

std::string readWholeFile(const std::string& path) {
    std::ostringstream text;
    text << std::ifstream{path}.rdbuf();
    return std::move(text).str();
}

/// The files after the colon of the first rule, in make's syntax.
std::vector<std::string> listPrerequisites(std::string_view rule) {
    std::vector<std::string> files(1);
    for (std::size_t at = std::min(rule.find(": "), rule.size()) + 1; at < rule.size() && rule[at] != '\n'; ++at) {
        const std::string_view pair = rule.substr(at, 2);
        if (pair == "\\ " || pair == "\\#" || pair == "$$") {
            files.back() += rule[++at];
        } else if (pair == "\\\n" || rule[at] == ' ') {
            at += rule[at] == ' ' ? 0 : 1;
            files.emplace_back();
        } else {
            files.back() += rule[at];
        }
    }
    std::erase(files, "");
    return files;
}

/// The names that follow `#include` or `__has_include(` in this source text, each with its opening `"` or `<`. It also
/// finds those in comments and in branches that are switched off, which does no harm.
std::vector<std::string_view> listIncludedNames(std::string_view text) {
    constexpr std::string_view keyword = "include";
    std::vector<std::string_view> names;
    for (std::size_t at = text.find(keyword); at != std::string_view::npos; at = text.find(keyword, at + 1)) {
        const std::size_t start = text.find_first_not_of(" \t(", at + keyword.size());
        if (start == std::string_view::npos || (text[start] != '"' && text[start] != '<')) continue;
        names.push_back(text.substr(start, text.find_first_of("\">\n", start + 1) - start));
    }
    return names;
}

/// The paths at which a new file would change what the command reads: it might hide a file that was found in a later
/// folder, or make a `__has_include` true.
std::vector<std::string> listVacantPaths(const std::vector<std::string>& filesRead, const BuildStep::Recipe& recipe) {
    std::set<std::string> names;
    std::set<std::string> paths;
    for (const std::filesystem::path file : filesRead) {
        // The file's own name covers an include that a macro has spelled, or a library that a flag such as -l has
        // named.
        names.insert(file.filename());
        if (recipe.tool != BuildStep::Tool::Compiler || file.extension() == ".gch") continue;
        const std::string text = readWholeFile(file);
        for (const std::string_view name : listIncludedNames(text)) {
            names.emplace(name.substr(1));
            if (name.starts_with('"')) paths.insert(file.parent_path() / name.substr(1));
        }
    }
    for (const std::filesystem::path folder : recipe.searchFolders) {
        for (const std::string& name : names) paths.insert(folder / name);
    }
    // A missing folder stands for all the paths in it, which keeps the list short.
    const auto isMissing = [](const std::filesystem::path& path) { return ::access(path.c_str(), F_OK) != 0; };
    std::set<std::string> vacant;
    for (std::filesystem::path path : paths) {
        if (!isMissing(path)) continue;
        while (path.has_parent_path() && isMissing(path.parent_path())) path = path.parent_path();
        vacant.insert(path);
    }
    return {vacant.begin(), vacant.end()};
}

/// What the inputs of a command are like now.
struct InputState {
    InputState(const std::vector<std::string>& files, std::chrono::nanoseconds commandStart) {
        std::string facts;
        for (const std::string& file : files) {
            struct stat status {};
            ::stat(file.c_str(), &status);
            const auto changed = status.st_ctim.tv_sec * 1s + status.st_ctim.tv_nsec * 1ns;
            facts += fmt::format("{} {} {}\n", status.st_ino, status.st_size, changed.count());
            // Some file systems count time in whole seconds, and so could hide a second edit of a recent file.
            if (changed > commandStart - 2s) facts += readWholeFile(file);
            hasChangedSinceStart |= changed >= commandStart;
        }
        hash = std::hash<std::string>{}(facts);
    }

    std::size_t hash = 0;
    bool hasChangedSinceStart = false;
};

std::string nameStep(const BuildStep::Recipe& recipe) {
    const std::string key = fmt::format("{}\n{}", fmt::join(recipe.command, "\n"), recipe.context);
    return fmt::format("{:016x}", std::hash<std::string>{}(key));
}

}  // namespace

std::filesystem::path openBuildCache() {
    const auto readVariable = [](const char* name) -> std::filesystem::path {
        const char* value = std::getenv(name);
        return value != nullptr ? value : "";
    };
    std::filesystem::path folder = readVariable("XDG_CACHE_HOME");
    if (!folder.is_absolute()) folder = readVariable("HOME") / ".cache";
    const auto refuse = [&folder](std::string_view cause) {
        throw Error(
            fmt::format("compiled models cannot be kept in '{}': {}; set XDG_CACHE_HOME to a folder of your own",
                        folder.native(), cause));
    };
    if (!folder.is_absolute()) refuse("HOME is not set");
    std::error_code ignored;
    create_directories(folder, ignored);
    folder /= fmt::format("tickwork-{}", ::geteuid());
    if (::mkdir(folder.c_str(), S_IRWXU) != 0 && errno != EEXIST) refuse(std::generic_category().message(errno));

    struct stat status {};
    ::lstat(folder.c_str(), &status);
    if (!S_ISDIR(status.st_mode) || status.st_uid != ::geteuid() || (status.st_mode & (S_IWGRP | S_IWOTH)) != 0) {
        refuse("it is not a folder that only you can write to");
    }
    return folder;
}

void pruneBuildCache(const std::filesystem::path& cache) {
    const auto oldest = std::filesystem::file_time_type::clock::now() - std::chrono::weeks{2};
    std::error_code error;
    for (const auto& file : std::filesystem::directory_iterator{cache}) {
        if (file.last_write_time(error) < oldest && !error) remove(file, error);
    }
}

BuildStep::Lock::Lock(const std::filesystem::path& file)
    : descriptor_(os::attemptTo("open " + file.native(),
                                [&] { return ::open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR); }),
                  "open") {
    os::attemptTo("lock " + file.native(), [this] { return ::flock(descriptor_.get(), LOCK_EX); });
}

BuildStep::BuildStep(const std::filesystem::path& cache, const Recipe& recipe)
    : stem_(cache / nameStep(recipe)), recipe_(recipe), lock_(stem_ + ".inputs") {
    if (isUpToDate()) return;
    start_ = std::chrono::system_clock::now().time_since_epoch();
    // The clock that stamps files lags by up to 10 ms. After this wait, any edit gets a time after the start.
    std::this_thread::sleep_for(10ms);

    std::vector<std::string> command = recipe.command;
    command.insert(command.end(), {"-o", getOutput()});
    if (recipe.tool == Tool::Compiler) {
        command.insert(command.end(), {"-MD", "-MT", "output", "-MF", stem_ + ".d"});
    } else {
        command.insert(command.end(), {"-Xlinker", "--dependency-file=" + stem_ + ".d"});
    }
    command_.emplace([&command] { os::replaceProcess(command); });
}

std::string BuildStep::getOutput() const { return fmt::format("{}-{}{}", stem_, start_.count(), recipe_.extension); }

/// The file ".inputs" has the start of the last good command and the hash of its inputs, and then their paths.
bool BuildStep::isUpToDate() {
    std::ifstream record{stem_ + ".inputs"};
    std::int64_t start = 0;
    std::size_t hash = 0;
    if (!(record >> start >> hash).ignore()) return false;
    start_ = std::chrono::nanoseconds{start};
    std::vector<std::string> files;
    for (std::string file; std::getline(record, file);) files.push_back(file);
    return InputState{files, start_}.hash == hash && std::filesystem::exists(getOutput());
}

std::filesystem::path BuildStep::finish() {
    if (!command_) return getOutput();
    if (!command_->wait().isSuccess) throw Error(fmt::format("cannot {}", recipe_.purpose));
    std::vector<std::string> files = listPrerequisites(readWholeFile(stem_ + ".d"));
    if (files.empty()) return getOutput();
    std::ranges::copy(listVacantPaths(files, recipe_), std::back_inserter(files));
    // The compiler reads more arguments from a file that is named as @FILE, and does not list it.
    for (const std::string& word : recipe_.command) {
        if (word.starts_with('@')) files.push_back(word.substr(1));
    }
    const InputState inputs{files, start_};
    // After an edit during the command, nobody can tell which version the command has read.
    if (!inputs.hasChangedSinceStart) {
        std::ofstream{stem_ + ".inputs"} << fmt::format("{} {}\n{}\n", start_.count(), inputs.hash,
                                                        fmt::join(files, "\n"));
    }
    return getOutput();
}

}  // namespace tickwork::detail
