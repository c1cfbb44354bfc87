#include "result_paths.h"

#include <fmt/format.h>
#include <tickwork/config/error.h>
#include <tickwork/config/expression.h>
#include <tickwork/config/input_cache.h>
#include <tickwork/runner/result_files.h>
#include <tickwork/schedulers/replay_scheduler.h>

#include <algorithm>
#include <filesystem>
#include <vector>

namespace tickwork {
namespace detail {
namespace {

/// The pair of options that switches one kind of file on and names it.
struct ResultFileOptions {
    ResultFileOptions(std::string_view switchName, bool isOnByDefault, std::string_view switchDoc,
                      std::string_view fileName, std::string_view defaultPath, std::string_view fileDoc)
        : isOn({switchName, OptionType::Bool, isOnByDefault ? "true" : "false", switchDoc}),
          file({fileName, OptionType::Filename, defaultPath, fileDoc}) {}

    std::optional<std::string> resolve(const Config& run, std::string_view suffix) const {
        return *run.getBool(isOn) ? std::optional{resolveResultPath(run, file, suffix)} : std::nullopt;
    }

    bool hasDefaultName(const Config& run) const {
        const Entry* entry = run.find(file);
        return entry == nullptr || entry->value.empty();
    }

    Option isOn;
    Option file;
};

const ResultFileOptions scalarFileOptions{"record-scalar-results",
                                          true,
                                          "Whether the .sca file is written.",
                                          "output-scalar-file",
                                          "${resultdir}/${configname}-${iterationvarsf}#${repetition}.sca",
                                          "The file for scalars, histograms and parameters."};
const ResultFileOptions vectorFileOptions{"record-vector-results",
                                          true,
                                          "Whether the .vec file is written, if there are vectors.",
                                          "output-vector-file",
                                          "${resultdir}/${configname}-${iterationvarsf}#${repetition}.vec",
                                          "The file for vectors."};
const ResultFileOptions csvFileOptions{"record-csv-results",
                                       false,
                                       "Whether all results are also written as CSV.",
                                       "output-csv-file",
                                       "${resultdir}/${configname}-${iterationvarsf}#${repetition}.csv",
                                       "The file for results as CSV."};
const ResultFileOptions traceFileOptions{"record-trace",
                                         false,
                                         "Whether events and messages are written as a trace for Perfetto.",
                                         "output-trace-file",
                                         "${resultdir}/${configname}-${iterationvarsf}#${repetition}.json",
                                         "The file for the trace."};
const ResultFileOptions activityFileOptions{
    "record-activities",
    false,
    "Whether a CSV file tells who waited for which resource, and who held it when.",
    "output-activity-file",
    "${resultdir}/${configname}-${iterationvarsf}#${repetition}.activities.csv",
    "The file for the activities."};
const ResultFileOptions outputFileOptions{"cmdenv-redirect-output",
                                          false,
                                          "Whether a run's standard output, with its log, goes to a file.",
                                          "cmdenv-output-file",
                                          "${resultdir}/${configname}-${iterationvarsf}#${repetition}.out",
                                          "The file for cmdenv-redirect-output."};

/// With every suffix added, a name still fits the 143 bytes of the most limited common file system, eCryptfs.
constexpr std::size_t longestNameStem = 110;

/// Keeps the start and the repetition, and lets a checksum of the whole stand for the rest.
std::string shortenName(std::string_view name) {
    const std::string_view repetition = name.substr(std::min(name.rfind('#'), name.size()));
    return fmt::format("{}~{}{}", startOfDefaultNames(name), formatChecksum(name),
                       repetition.size() <= 10 ? repetition : "");
}

/// Folders that exist keep their names: they are the user's own.
std::string shortenPath(std::string_view stem) {
    if (stem.size() <= longestNameStem) return std::string{stem};
    const std::filesystem::path whole{stem};
    std::filesystem::path result;
    for (const std::filesystem::path& part : whole) {
        std::error_code ignored;
        const bool stays = part.native().size() <= longestNameStem || is_directory(result / part, ignored);
        result /= stays ? part.native() : shortenName(part.native());
    }
    return result;
}

bool climbsOrIsAbsolute(std::string_view text) {
    return text.starts_with('/') || text == ".." || text.starts_with("../") || text.ends_with("/..") ||
           text.find("/../") != std::string::npos;
}

void checkStaysInResultFolder(const Config& run, const Option& option, const std::string& path) {
    const auto variables = run.iterationVariables();
    const auto culprit = std::find_if(variables.begin(), variables.end(), [&](const Variable& variable) {
        const std::string_view value = withoutQuotes(variable.value);
        const bool mayClimb = (value.starts_with('.') || value.ends_with('.')) && path.find("../") != std::string::npos;
        return (mayClimb || climbsOrIsAbsolute(value)) && path.find(value) != std::string::npos;
    });
    if (culprit == variables.end()) return;

    const auto normal = [](const std::string& text) { return std::filesystem::absolute(text).lexically_normal(); };
    const std::string folder = run.getString(options::resultDir).value_or(".");
    const Entry* entry = run.find(option);
    const bool isInside = !climbsOrIsAbsolute(normal(path).lexically_relative(normal(folder)).native());
    if (isInside || (entry != nullptr && !entry->hadVariables)) return;
    throw Error{fmt::format("{} would be '{}': the value {} of ${{{}}} leads out of the result folder '{}'",
                            option.name(), path, culprit->value, culprit->name, folder)};
}

/// Most paths are normal already, and taking one apart is slow.
std::string normalize(const std::string& path) {
    const bool isNormal = path.find("./") == std::string::npos && path.find("//") == std::string::npos;
    return isNormal ? path : std::filesystem::path{path}.lexically_normal().native();
}

std::vector<std::string> listNormalPaths(const ResultPaths& paths) {
    std::vector<std::string> list;
    for (const auto* path : {&paths.scalars, &paths.vectors, &paths.csv, &paths.trace, &paths.activities}) {
        if (!*path || **path == "/dev/null") continue;
        list.push_back(normalize(**path));
    }
    return list;
}

std::optional<std::string> findSetFolder(const Config& run, const std::string& defaultPath) {
    const std::optional<DefaultName> name = DefaultName::parse(defaultPath);
    if (!name || name->isReplay) return std::nullopt;
    std::string folder = normalize(defaultPath);
    const bool isSubdivided = *run.getBool(options::resultDirSubdivision);
    for (std::size_t levels = isSubdivided ? run.iterationVariables().size() : 1; levels > 0; --levels) {
        const std::size_t slash = folder.rfind('/');
        folder = slash == std::string::npos ? "." : folder.substr(0, std::max<std::size_t>(slash, 1));
    }
    return folder;
}

}  // namespace

ResultPaths::ResultPaths(const Config& run, std::string_view suffix)
    : scalars(scalarFileOptions.resolve(run, suffix)),
      vectors(vectorFileOptions.resolve(run, suffix)),
      csv(csvFileOptions.resolve(run, suffix)),
      trace(traceFileOptions.resolve(run, suffix)),
      activities(activityFileOptions.resolve(run, suffix)),
      output(outputFileOptions.resolve(run, suffix)),
      recording(findRecordingPath(run)) {
    for (const auto& [path, kind] : {std::pair{&scalars, &scalarFileOptions},
                                     {&vectors, &vectorFileOptions},
                                     {&csv, &csvFileOptions},
                                     {&trace, &traceFileOptions}}) {
        if (*path && !setFolder && kind->hasDefaultName(run)) setFolder = findSetFolder(run, **path);
    }
    std::vector<std::string> list = listNormalPaths(*this);
    std::sort(list.begin(), list.end());
    if (const auto twice = std::adjacent_find(list.begin(), list.end()); twice != list.end()) {
        throw Error{fmt::format("two output-*-file options name '{}'; each kind of result needs its own file", *twice)};
    }
}

std::vector<std::string> ResultPaths::listAll() const {
    std::vector<std::string> list = listNormalPaths(*this);
    if (output) list.push_back(*output);
    if (recording) list.push_back(*recording);
    return list;
}

std::optional<DefaultName> DefaultName::parse(const std::string& path) {
    std::string_view rest = std::string_view{path}.substr(std::min(path.rfind('#'), path.size()));
    const auto take = [&](std::string_view start) {
        const bool isThere = rest.starts_with(start);
        if (isThere) rest.remove_prefix(start.size());
        return isThere;
    };
    const auto takeNumber = [&] {
        const std::string_view digits = rest.substr(0, rest.find_first_not_of("0123456789"));
        return !digits.empty() && take(digits);
    };
    if (!take("#") || !takeNumber() || (take("-run") && !takeNumber())) return std::nullopt;
    DefaultName name;
    name.stem = path.substr(0, path.size() - rest.size());
    name.isReplay = take(replayInfix);
    name.isAside = take(partialInfix);
    name.extension = rest;
    constexpr std::string_view extensions[] = {".sca",  ".vec", ".vci", ".csv",
                                               ".json", ".out", ".rec", activitiesExtension};
    return std::ranges::count(extensions, rest) > 0 ? std::optional{name} : std::nullopt;
}

bool DefaultName::hasStamp() const {
    return !isReplay && extension != ".vci" && extension != ".out" && extension != ".rec" &&
           extension != activitiesExtension;
}

std::string DefaultName::getSuccessor() const {
    return fmt::format("{}{}{}", stem, isReplay ? replayInfix : "", extension == ".vci" ? ".vec" : extension);
}

std::string_view startOfDefaultNames(std::string_view section) { return startOfText(section, 80); }

std::string_view withoutExtension(std::string_view path) {
    if (path.ends_with(activitiesExtension)) return path.substr(0, path.size() - activitiesExtension.size());
    constexpr std::size_t longestExtension = 8;
    const std::size_t dot = path.find_last_of("./#");
    const bool hasExtension =
        dot != std::string_view::npos && path[dot] == '.' && path.size() - dot <= longestExtension;
    return hasExtension ? path.substr(0, dot) : path;
}

std::string insertBeforeExtension(std::string_view path, std::string_view text) {
    return std::string{path}.insert(withoutExtension(path).size(), text);
}

std::string_view withoutQuotes(std::string_view text) {
    const bool isQuoted = text.size() >= 2 && text.starts_with('"') && text.ends_with('"');
    return isQuoted ? text.substr(1, text.size() - 2) : text;
}

std::string toVariableText(std::string_view value) {
    const std::string_view inner = withoutQuotes(value);
    if (inner.size() == value.size() || inner.find('\\') == std::string_view::npos) return std::string{inner};
    try {
        return Expression::parse(value).evaluate().toString();
    } catch (const Error&) {
        // The value is only a piece of ini text, and need not be an expression.
        return std::string{inner};
    }
}

std::string_view startOfText(std::string_view text, std::size_t bytes) {
    while (bytes > 0 && bytes < text.size() && (text[bytes] & 0xC0) == 0x80) --bytes;
    return text.substr(0, bytes);
}

}  // namespace detail

std::string resolveResultPath(const Config& run, const Option& option, std::string_view suffix) {
    std::string path = run.getString(option).value();
    if (path.starts_with("/dev/") && !std::filesystem::path{path}.has_extension()) return path;
    detail::checkStaysInResultFolder(run, option, path);
    const std::string_view stem = detail::withoutExtension(path);
    return detail::shortenPath(stem).append(suffix).append(path, stem.size());
}

void ResultFileClaims::claim(const Config& run) {
    const detail::ResultPaths paths{run, {}};
    std::vector<std::string> list = detail::listNormalPaths(paths);
    if (paths.recording) list.push_back(*paths.recording);
    for (std::string& path : list) claimPath(run, std::move(path), "result-dir or the output-*-file options");
    if (paths.output && *paths.output != "/dev/null") claimPath(run, *paths.output, "cmdenv-output-file");
}

void ResultFileClaims::claimPath(const Config& run, std::string path, std::string_view options) {
    const auto& [claimed, owner] = *runOfPath_.try_emplace(std::move(path), run.runNumber()).first;
    if (owner == run.runNumber()) return;
    throw Error{fmt::format("runs {} and {} would both write '{}'; put ${{runnumber}} into {}", owner, run.runNumber(),
                            claimed, options)};
}

}  // namespace tickwork
