#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>

namespace tickwork::detail {

/// A file that gets its name only when it is done. Until then it is "<path>.tmp", and locked against other runs.
///
/// A path that names a device or a pipe is written directly. A symbolic link is followed, not replaced.
class PendingFile {
public:
    /// Makes missing folders. Every error names the path and the cause.
    explicit PendingFile(std::string path);
    PendingFile(const PendingFile&) = delete;
    PendingFile& operator=(const PendingFile&) = delete;
    /// Removes the temporary file, unless it was published.
    ~PendingFile();

    /// Writes all of the text or, if it throws, none.
    void append(std::string_view text);
    /// Does nothing on a device or a pipe.
    void overwrite(off_t offset, std::string_view text);
    /// Gives the file its own name, or else `otherPath`. Returns where it now is.
    std::string publish(const std::string& otherPath = {});

    /// True if an earlier file stands at the path.
    bool hasPredecessor() const { return hasPredecessor_; }
    /// The first and the last few hundred bytes of that file.
    std::string peekAtPredecessor() const;
    void removePredecessor();

private:
    void openTemporary();
    [[noreturn]] void fail(int error) const;

    std::string path_;
    std::string target_;     ///< The path, with a symbolic link resolved.
    std::string temporary_;  ///< Empty if there is none to remove.
    int descriptor_ = -1;
    off_t size_ = 0;
    bool hasPredecessor_ = false;
};

}  // namespace tickwork::detail
