#pragma once

#include <tickwork/extension/descriptor.h>

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "child.h"

namespace tickwork::detail {

/// The folder for compiled models, which only this user can write to. It is made if it does not exist.
std::filesystem::path openBuildCache();
/// Deletes what was compiled long ago. A model that still needs it compiles it again.
void pruneBuildCache(const std::filesystem::path& cache);

/// One call of the compiler. It is skipped if the cache holds its output, no file that it read has changed, and no file
/// has appeared where it looked for one.
///
/// An output is never written again, so it stays whole while other jobs compile later versions of the source.
class BuildStep {
public:
    enum class Tool : std::uint8_t { Compiler, Linker };

    struct Recipe {
        Tool tool;
        std::vector<std::string> command;  ///< Without the flags that name the output.
        std::string context;               ///< Whatever else shapes the output, such as the compiler's version.
        std::string extension;
        std::string purpose;                     ///< Completes "cannot ...".
        std::vector<std::string> searchFolders;  ///< Where the command looks for headers or libraries.
    };

    /// Waits for any other job that does the same step, and then starts the command if that is still needed.
    BuildStep(const std::filesystem::path& cache, const Recipe& recipe);

    /// Waits for the command, and gives the output's path. Throws if the command fails.
    std::filesystem::path finish();

private:
    /// An exclusive lock on a file, which lasts as long as this object.
    class Lock {
    public:
        explicit Lock(const std::filesystem::path& file);

    private:
        os::Descriptor descriptor_;
    };

    bool isUpToDate();
    std::string getOutput() const;

    std::string stem_;  ///< The path that all files of this step start with.
    Recipe recipe_;
    Lock lock_;
    std::chrono::nanoseconds start_{};  ///< The time at which the command was started, since 1970.
    std::optional<os::Child> command_;
};

}  // namespace tickwork::detail
