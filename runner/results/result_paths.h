#pragma once

#include <tickwork/config/config.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tickwork::detail {

/// The files that a run's configuration asks for.
struct ResultPaths {
    /// Throws if two of them are the same.
    ResultPaths(const Config& run, std::string_view suffix);

    /// The paths of all result files, of the standard output and of the recording.
    std::vector<std::string> listAll() const;

    std::optional<std::string> scalars;
    std::optional<std::string> vectors;
    std::optional<std::string> csv;
    std::optional<std::string> trace;
    std::optional<std::string> activities;
    std::optional<std::string> output;  ///< For the run's standard output.
    std::optional<std::string> recording;
    /// The folder of the ResultSet that the run belongs to, if any of its results has its default name.
    std::optional<std::string> setFolder;
};

/// These go before the extension: one for the files of a replay, and one for partial files that must not replace
/// complete ones. Such partial files are said to go aside.
inline constexpr std::string_view replayInfix = "-replay";
inline constexpr std::string_view partialInfix = ".partial";
inline constexpr std::string_view activitiesExtension = ".activities.csv";

/// The parts of a path that ends as default names do, such as "Load-n=2-#0.partial.vec".
struct DefaultName {
    static std::optional<DefaultName> parse(const std::string& path);

    /// True if this kind of file holds a settings id. A file without one belongs with the others of its stem.
    bool hasStamp() const;
    /// The path whose writing supersedes this file.
    std::string getSuccessor() const;

    std::string stem;  ///< "Load-n=2-#0": the same for all files of a run.
    bool isReplay = false;
    bool isAside = false;
    std::string extension;
};

/// As much of a section's name as even a shortened default name starts with.
std::string_view startOfDefaultNames(std::string_view section);

/// Everything before the last dot of the file's name.
std::string_view withoutExtension(std::string_view path);
std::string insertBeforeExtension(std::string_view path, std::string_view text);

/// The text of an iteration variable without the quotes of a string.
std::string_view withoutQuotes(std::string_view text);
/// The value of an iteration variable. A string loses its quotes and escapes, as it does for the model.
std::string toVariableText(std::string_view value);
/// The longest start of the text that has at most `bytes` bytes and splits no UTF-8 character.
std::string_view startOfText(std::string_view text, std::size_t bytes);

}  // namespace tickwork::detail
