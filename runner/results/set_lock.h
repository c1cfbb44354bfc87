#pragma once

#include <tickwork/extension/descriptor.h>

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>

namespace tickwork::detail {

/// A lock file through which programs that write the same section into the same folder learn of each other, also across
/// machines. It exists while they run. A lock ends with its process. On a file system without locks, every program
/// believes that it is alone.
class SetLock {
public:
    /// Makes missing folders, and waits until no other SetLock of this path is open for changes.
    explicit SetLock(std::string path);
    SetLock(const SetLock&) = delete;
    SetLock& operator=(const SetLock&) = delete;
    ~SetLock();

    /// Releases the exclusive lock for changes. The shared lock of join() stays.
    void release() const;
    /// Registers this program under the key until this object ends. False if a program with another key has joined.
    bool join(std::uint64_t key) const;
    /// True if no other SetLock has joined.
    bool isAlone() const;

private:
    bool lock(int command, short type, off_t start, off_t length) const;
    bool isHeldByOthers(off_t start, off_t length) const;
    bool hasName() const;

    std::string path_;
    std::optional<os::Descriptor> file_;
};

}  // namespace tickwork::detail
