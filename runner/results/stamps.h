#pragma once

#include <tickwork/config/config.h>

#include <optional>
#include <string>
#include <string_view>

// What each result file says of the run that wrote it.

namespace tickwork::detail {

/// The last line of a .sca or .vec file.
inline constexpr std::string_view endOfFileMark = "# end of file\n";
/// Starts the line that gives the settings id in a .sca file whose header has none.
inline constexpr std::string_view settingsMark = "# settings ";

struct RunStamp {
    /// `settings` is empty for a run whose files belong to no ResultSet.
    RunStamp(const Config& run, std::string settings);

    std::string runId;  ///< Differs between all simulations, also those of one process and one second.
    std::string dateTime;
    std::string seedSet;
    std::string settingsId;
};

/// The same, as read from a file's start and end.
struct FileStamp {
    /// Nothing if the file cannot be read, or is in none of Tickwork's formats.
    static std::optional<FileStamp> read(const std::string& path);

    std::string section;
    std::optional<std::string> settingsId;  ///< Nothing if the file was written by OMNeT++ or by Tickwork 0.1.
    std::string dateTime;                   ///< Like "20270104-103849", or empty.
    bool isPartial = false;
    bool isComplete = false;  ///< It says so, and has its last line. A crash of the machine can cut a file anywhere.
};

}  // namespace tickwork::detail
