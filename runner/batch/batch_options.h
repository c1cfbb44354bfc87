#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace tickwork::detail {

/// The flags of the command line that choose the runs of a batch and say how to do them.
struct BatchOptions {
    std::optional<std::string> section;
    std::optional<std::string> runFilter;
    std::optional<std::string> report;
    std::optional<std::string> fileList;
    std::size_t jobs = 1;
    bool resumes = false;
    bool isSilent = false;
    bool usesMpi = true;
    /// The shell command that, with `-r`, repeats one run alone.
    std::string commandOfOneRun;
};

}  // namespace tickwork::detail
