#pragma once

#include <sys/types.h>

#include <filesystem>

namespace tickwork::fmi {

/// A new private folder in the temporary directory. It is removed with this object or, if the process crashes or is
/// killed first, by a shell that waits for that.
class ScratchFolder {
public:
    ScratchFolder();
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder();

    const std::filesystem::path& getPath() const { return path_; }

private:
    std::filesystem::path path_;
    pid_t creator_;
    pid_t remover_ = 0;
    int lifeline_ = -1;  ///< The pipe whose closing wakes the remover.
};

}  // namespace tickwork::fmi
