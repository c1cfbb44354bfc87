#pragma once

#include <tickwork/config/ini_document.h>

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace tickwork::detail {

/// One of the flags of docs/debugging.md.
struct DebuggingTool {
    std::string flag;  ///< Without its dashes.
    std::string value;
};

/// What the command line asks for.
struct Arguments {
    /// Throws for an unknown flag, or a missing or wrong value.
    static Arguments parse(int argc, const char* const* argv);

    /// The shell command that, with `-r`, repeats one run alone.
    std::string formatCommandOfOneRun() const;
    /// Adds the entry, in place of any that has its key.
    void overrule(const CommandLineEntry& entry);

    std::vector<std::string> files;  ///< Empty if none is named.
    std::vector<std::string> libraries;
    std::vector<CommandLineEntry> entries;
    std::optional<std::string> section;
    std::optional<std::string> runFilter;
    std::optional<std::string> report;
    std::optional<std::string> fileList;
    std::size_t jobs = 1;
    bool resumes = false;
    bool isSilent = false;
    bool mergesErrors = false;
    bool usesMpi = true;

    // Any of these takes the place of running.
    std::optional<std::string> help;
    std::optional<std::string> listing;
    std::optional<std::string> recordingToList;
    std::optional<std::string> query;
    std::optional<std::string> optionToShow;
    std::optional<std::string> checkpointToCheck;
    std::optional<DebuggingTool> tool;
    bool countsRuns = false;
    bool showsVersion = false;

    /// The program and its arguments, without those that concern a study as a whole.
    std::vector<std::string> wordsOfOneRun;
    /// What follows `--diff`.
    std::vector<std::string> wordsOfOtherRun;
};

}  // namespace tickwork::detail
