#include "set_lock.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <tickwork/config/error.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

// Byte 0 is locked for changes. A program that has joined holds a read lock on the byte that its key names. These are
// locks of the open file, so two in one process exclude each other too.

namespace tickwork::detail {

SetLock::SetLock(std::string path) : path_(std::move(path)) {
    const std::filesystem::path folder = std::filesystem::path{path_}.parent_path();
    // The last program to leave removes the file, perhaps while this one waits for it.
    while (!file_ || !hasName()) {
        file_.reset();
        std::error_code error;
        std::filesystem::create_directories(folder, error);
        const int descriptor = error ? -1 : ::open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
        if (descriptor < 0) {
            if (!error) error.assign(errno, std::generic_category());
            throw Error{fmt::format("cannot write in '{}': {}", folder.native(), error.message())};
        }
        file_.emplace(descriptor, "open");
        lock(F_OFD_SETLKW, F_WRLCK, 0, 1);
    }
}

SetLock::~SetLock() {
    lock(F_OFD_SETLKW, F_WRLCK, 0, 1);
    if (isAlone() && hasName()) ::unlink(path_.c_str());
    // Closing is not enough while a forked process has the descriptor too.
    lock(F_OFD_SETLK, F_UNLCK, 0, 0);
}

void SetLock::release() const { lock(F_OFD_SETLK, F_UNLCK, 0, 1); }

bool SetLock::join(std::uint64_t key) const {
    const auto own = static_cast<off_t>(2 + (key >> 2));
    if (isHeldByOthers(1, own - 1) || isHeldByOthers(own + 1, 0)) return false;
    lock(F_OFD_SETLK, F_RDLCK, own, 1);
    return true;
}

bool SetLock::isAlone() const { return !isHeldByOthers(1, 0); }

bool SetLock::lock(int command, short type, off_t start, off_t length) const {
    struct flock range = {type, SEEK_SET, start, length, 0};
    while (::fcntl(file_->get(), command, &range) != 0) {
        if (errno != EINTR) return false;
    }
    return range.l_type != F_UNLCK;
}

bool SetLock::isHeldByOthers(off_t start, off_t length) const { return lock(F_OFD_GETLK, F_WRLCK, start, length); }

bool SetLock::hasName() const {
    struct stat opened {};
    struct stat named {};
    return ::fstat(file_->get(), &opened) == 0 && ::lstat(path_.c_str(), &named) == 0 && opened.st_ino == named.st_ino;
}

}  // namespace tickwork::detail
