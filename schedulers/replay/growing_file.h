#pragma once

#include <tickwork/extension/descriptor.h>

#include <optional>
#include <string>
#include <string_view>

namespace tickwork::os {

/// A file that is written at its end, with no buffer, so that a crash of the process loses nothing. Until publish() it
/// has a temporary name, and an earlier file at its path stays as it is.
class GrowingFile {
public:
    /// Makes missing folders, and starts the file with `head`. Every error names the path.
    GrowingFile(const std::string& path, std::string_view head);
    GrowingFile(const GrowingFile&) = delete;
    GrowingFile& operator=(const GrowingFile&) = delete;
    /// Removes the file unless it was published.
    ~GrowingFile();

    void append(std::string_view bytes);
    void publish();
    /// Waits until the file is on the disk.
    void sync() const;
    std::size_t getSize() const { return size_; }
    /// The head, mapped: changing it needs no system call.
    char* getHead() const { return head_; }

private:
    [[noreturn]] void fail(int error) const;

    std::string path_;
    std::string temporary_;  ///< Empty once published.
    std::optional<Descriptor> descriptor_;
    std::size_t size_ = 0;
    char* head_ = nullptr;
    std::size_t headSize_;
};

}  // namespace tickwork::os
