#pragma once

#include <tickwork/extension/descriptor.h>

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>

namespace tickwork::detail {

/// Tells the programs that write one section into one folder of each other, also across machines. It is a file that
/// exists while they run. Its locks end with their process, and on a file system without locks every program is alone.
class SetLock {
public:
    /// Makes missing folders, and waits until no other SetLock of this path is open for changes.
    explicit SetLock(std::string path);
    SetLock(const SetLock&) = delete;
    SetLock& operator=(const SetLock&) = delete;
    ~SetLock();

    /// Lets others go on, and leaves only the mark of join().
    void release() const;
    /// Stays in force until this object ends. False if a program with another key has joined.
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
