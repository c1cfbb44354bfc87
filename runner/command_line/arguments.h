#pragma once

#include <tickwork/config/ini_document.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "batch_options.h"

namespace tickwork::detail {

/// One of the flags of docs/debugging.md.
struct DebuggingTool {
    std::string flag;  ///< Without its dashes.
    std::string value;
};

/// What the command line asks for.
struct Arguments : BatchOptions {
    /// Throws for an unknown flag, or a missing or wrong value.
    static Arguments parse(int argc, const char* const* argv);

    /// Adds the entry, in place of any that has its key.
    void overrule(const CommandLineEntry& entry);

    std::vector<std::string> files;  ///< Empty if none is named.
    std::vector<std::string> sources;
    std::vector<std::string> libraries;
    std::vector<CommandLineEntry> entries;
    bool mergesErrors = false;

    // Any of these takes the place of running.
    std::optional<std::string> help;
    std::optional<std::string> listing;
    std::optional<std::string> recordingToList;
    std::optional<std::string> query;
    std::optional<std::string> optionToShow;
    std::optional<std::string> checkpointToCheck;
    std::optional<DebuggingTool> tool;
    bool checksParallel = false;
    std::vector<std::string> animation;  ///< The stretch and the file of `--animate`, or nothing.
    std::optional<std::string> socketToView;
    std::uint16_t viewPort = 0;
    bool views = false;
    bool countsRuns = false;
    bool showsVersion = false;

    /// What follows `--diff`.
    std::vector<std::string> wordsOfOtherRun;
};

}  // namespace tickwork::detail
