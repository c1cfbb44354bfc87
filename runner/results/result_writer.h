#pragma once

#include <tickwork/extension/pending_file.h>

#include <exception>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

namespace tickwork::detail {

/// One result file in one format: buffered, written in whole records, and marked as complete or partial at the end.
///
/// The first write error is thrown and remembered. From then on the file takes nothing more, and so has no gaps.
class ResultWriter {
public:
    virtual ~ResultWriter() = default;

    /// The path from the root.
    const std::string& getLocation() const { return location_; }
    /// Null until the file is open.
    os::PendingFile* getFile() { return file_ ? &*file_ : nullptr; }
    const std::exception_ptr& getFailure() const { return failure_; }

    /// Creates the file and writes its start, so that a full disk shows at once. Does nothing the second time.
    void open();
    /// Writes all that is left, except for the status.
    virtual void finish() { flush(); }
    /// Writes the status. If this throws, the file is not valid.
    virtual void seal(bool isPartial) = 0;
    /// True if the file has no reason to exist.
    virtual bool isEmpty() const { return false; }

protected:
    ResultWriter(std::string path, std::string start)
        : path_(std::move(path)), location_(os::locate(path_)), start_(std::move(start)) {}

    /// Takes whole records.
    void add(std::string_view text);
    void flush();
    static std::string_view nameStatus(bool isPartial) { return isPartial ? "partial" : "complete"; }

    std::mutex mutex_;  ///< For writers that partitions call.

private:
    std::string path_;
    std::string location_;
    std::string start_;
    std::optional<os::PendingFile> file_;
    std::string buffer_;
    std::exception_ptr failure_;
};

}  // namespace tickwork::detail
