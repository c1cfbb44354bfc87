#pragma once

#include <sys/types.h>
#include <tickwork/extension/descriptor.h>

#include <optional>
#include <string>
#include <string_view>

namespace tickwork::os {

/// The path from the root, which still leads to the same place after the model has changed the working folder.
std::string locate(const std::string& path);

/// A file that gets its name only when it is published. Until then it is "<path>.tmp", and an earlier file at the path
/// stays as it is. It is locked against other runs for as long as this object exists. Writes are not buffered.
///
/// A symbolic link is followed, not replaced. Every error names the path and the cause.
class PendingFile {
public:
    /// A stream is a device, a pipe or an open descriptor such as /dev/stdout. It is written directly.
    enum class Streams { Allowed, Refused };

    /// Makes missing folders. `location` is what locate() gave for the path earlier, if it is not empty.
    explicit PendingFile(std::string path, Streams streams = Streams::Allowed, std::string location = {});
    /// Removes the temporary file, unless it was published.
    ~PendingFile();

    const std::string& getPath() const { return path_; }
    /// Where the file will stand, with a symbolic link resolved.
    const std::string& getTarget() const { return target_; }
    bool isStream() const { return isStream_; }
    bool isPublished() const { return isPublished_; }
    int getDescriptor() const { return descriptor_->get(); }
    off_t getSize() const { return size_; }

    /// Writes all of the text or, if it throws, none. What a stream has taken stays.
    void append(std::string_view text);
    /// Not for a stream.
    void overwrite(off_t offset, std::string_view text);
    /// Waits until the file's bytes are on the disk.
    void sync() const;
    /// Gives the file its name, or `otherTarget` if that is not empty. It can still be written afterwards. If its
    /// folder has been removed or moved, that is made again. With `isDurable`, the file and its name are on the disk on
    /// return.
    void publish(bool isDurable = false, const std::string& otherTarget = {});

private:
    void openTemporary();
    bool hasTemporaryName() const;
    void copyToNewTemporary();
    /// Gives the result of a system call, or throws for `errno`.
    template <class Result>
    Result check(Result result) const;
    [[noreturn]] void fail(std::string_view cause) const;

    std::string path_;
    std::string target_;
    std::string temporary_;  ///< Empty if there is none to remove.
    std::optional<Descriptor> descriptor_;
    ino_t inode_ = 0;
    off_t size_ = 0;
    bool isStream_ = false;
    bool isPublished_ = false;
};

/// Waits until the names in the folder that holds this file are on the disk, where the file system can tell.
void syncFolderOf(const std::string& path);

}  // namespace tickwork::os
