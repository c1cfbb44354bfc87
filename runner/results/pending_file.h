#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>

namespace tickwork::detail {

/// The path from the root, which still leads to the same place after the model has changed the working folder.
std::string locate(const std::string& path);

/// A file that gets its name only when it is done. Until then it is "<path>.tmp", and locked against other runs.
///
/// A device, a pipe or an open descriptor such as /dev/stdout is a stream, and is written directly. A symbolic link is
/// followed, not replaced.
class PendingFile {
public:
    /// Makes missing folders. Every error names the path and the cause.
    explicit PendingFile(const std::string& path) : PendingFile(path, locate(path)) {}
    PendingFile(std::string path, std::string location);
    PendingFile(const PendingFile&) = delete;
    PendingFile& operator=(const PendingFile&) = delete;
    /// Removes the temporary file, unless it was published.
    ~PendingFile();

    bool isStream() const { return isStream_; }
    int getDescriptor() const { return descriptor_; }
    /// Writes all of the text or, if it throws, none. What a stream has taken stays.
    void append(std::string_view text);
    /// Not for a stream.
    void overwrite(off_t offset, std::string_view text);
    /// Gives the file its name, with `infix` before the extension, and returns that. If the folder has been removed or
    /// moved meanwhile, it is made again. With `isDurable`, the file and its name are on the disk when this returns.
    std::string publish(std::string_view infix = {}, bool isDurable = false);

    /// Where the file will stand, with a symbolic link resolved.
    const std::string& getTarget() const { return target_; }

private:
    void openTemporary();
    bool hasTemporaryName() const;
    void copyToNewTemporary();
    void check(ssize_t result) const;
    [[noreturn]] void fail(int error) const;

    std::string path_;
    std::string location_;
    std::string target_;
    std::string temporary_;  ///< Empty if there is none to remove.
    int descriptor_ = -1;
    ino_t inode_ = 0;
    off_t size_ = 0;
    bool isStream_ = false;
};

}  // namespace tickwork::detail
