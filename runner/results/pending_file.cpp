#include "pending_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <tickwork/config/error.h>
#include <tickwork/detail/handler.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <optional>
#include <system_error>
#include <utility>

#include "result_paths.h"

namespace tickwork::detail {
namespace {

/// The descriptor of this process that a link such as /dev/stdout or /dev/fd/3 stands for. Opening the link would lose
/// that descriptor's position, and whether it appends.
std::optional<int> findOwnDescriptor(std::filesystem::path link) {
    constexpr int longestChain = 40;
    std::error_code error;
    for (int step = 0; step < longestChain && is_symlink(link, error); ++step) {
        if (equivalent(link.parent_path(), "/proc/self/fd", error)) {
            const std::string name = link.filename();
            int descriptor = -1;
            std::from_chars(name.data(), name.data() + name.size(), descriptor);
            return descriptor;
        }
        link = link.parent_path() / read_symlink(link, error);
    }
    return std::nullopt;
}

/// Some file systems cannot sync, or not a folder, and that is no fault of the run.
int syncIfPossible(int descriptor) { return ::fsync(descriptor) == 0 || errno == EINVAL || errno == EROFS ? 0 : -1; }

}  // namespace

std::string locate(const std::string& path) {
    std::error_code error;
    const std::filesystem::path whole = std::filesystem::absolute(path, error);
    return error ? path : whole.native();
}

PendingFile::PendingFile(std::string path, std::string location)
    : path_(std::move(path)), location_(std::move(location)), target_(location_) {
    if (path_.empty()) fail(ENOENT);
    if (path_.ends_with('/')) fail(EISDIR);
    struct stat status {};
    bool exists = ::lstat(location_.c_str(), &status) == 0;
    const bool isLink = exists && S_ISLNK(status.st_mode);
    if (isLink) exists = ::stat(location_.c_str(), &status) == 0;
    const std::optional<int> own = isLink ? findOwnDescriptor(location_) : std::nullopt;
    isStream_ = own || (exists && !S_ISREG(status.st_mode));
    if (isStream_) {
        descriptor_ = own ? ::fcntl(*own, F_DUPFD_CLOEXEC, 0) : ::open(location_.c_str(), O_WRONLY | O_CLOEXEC);
        check(descriptor_);
        return;
    }
    if (isLink && exists) target_ = std::filesystem::canonical(location_);
    openTemporary();
}

/// The lock dies with its process, so the file that a killed run left behind is simply taken over.
void PendingFile::openTemporary() {
    const std::string temporary = target_ + ".tmp";
    const auto open = [&] { return ::open(temporary.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666); };
    int descriptor = open();
    if (descriptor < 0 && errno == ENOENT) {
        std::error_code error;
        std::filesystem::create_directories(std::filesystem::path{temporary}.parent_path(), error);
        if (error) fail(error.value());
        descriptor = open();
    }
    check(descriptor);

    // The run that held the lock may have renamed this very file between the opening and the locking.
    struct stat opened {};
    struct stat named {};
    const bool isOurs = (::flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) &&
                        ::fstat(descriptor, &opened) == 0 && ::lstat(temporary.c_str(), &named) == 0 &&
                        opened.st_ino == named.st_ino;
    if (!isOurs) {
        ::close(descriptor);
        throw Error{fmt::format(
            "cannot write '{}': another run is writing it; give each run its own name or result-dir", path_)};
    }
    if (opened.st_size > 0 && ::ftruncate(descriptor, 0) != 0) {
        const int error = errno;
        ::close(descriptor);
        fail(error);
    }
    descriptor_ = descriptor;
    inode_ = opened.st_ino;
    size_ = 0;
    temporary_ = temporary;
}

PendingFile::~PendingFile() {
    if (!temporary_.empty() && hasTemporaryName()) ::unlink(temporary_.c_str());
    ::close(descriptor_);
}

bool PendingFile::hasTemporaryName() const {
    struct stat named {};
    return ::lstat(temporary_.c_str(), &named) == 0 && named.st_ino == inode_;
}

void PendingFile::append(std::string_view text) {
    // The stream may be the one that has the model's output, which must not be cut in mid-line.
    if (isStream_) std::fflush(stdout);
    for (std::string_view rest = text; !rest.empty();) {
        const ssize_t written = ::write(descriptor_, rest.data(), rest.size());
        if (written >= 0) {
            rest.remove_prefix(static_cast<std::size_t>(written));
        } else if (errno == EAGAIN) {
            pollfd room{descriptor_, POLLOUT, 0};
            ::poll(&room, 1, -1);
        } else if (const int error = errno; error != EINTR) {
            if (!isStream_ && ::ftruncate(descriptor_, size_) == 0) ::lseek(descriptor_, size_, SEEK_SET);
            fail(error);
        }
    }
    size_ += static_cast<off_t>(text.size());
}

void PendingFile::overwrite(off_t offset, std::string_view text) {
    const ssize_t written = ::pwrite(descriptor_, text.data(), text.size(), offset);
    check(written);
    if (static_cast<std::size_t>(written) < text.size()) fail(ENOSPC);
}

/// A file that has lost its name can still be read through its descriptor.
void PendingFile::copyToNewTemporary() {
    const int nameless = descriptor_;
    openTemporary();
    const Finally close{[nameless] { ::close(nameless); }};
    std::string piece(std::size_t{1} << 16, '\0');
    while (const ssize_t count = ::pread(nameless, piece.data(), piece.size(), size_)) {
        check(count);
        append({piece.data(), static_cast<std::size_t>(count)});
    }
}

std::string PendingFile::publish(std::string_view infix, bool isDurable) {
    if (isStream_) return path_;
    if (!hasTemporaryName()) copyToNewTemporary();
    // Network file systems report write errors on closing. Closing a duplicate asks for them and keeps the lock.
    if (isDurable) {
        check(syncIfPossible(descriptor_));
    } else if (const int duplicate = ::dup(descriptor_); duplicate >= 0 && ::close(duplicate) != 0 && errno != EINTR) {
        fail(errno);
    }
    if (!infix.empty()) target_ = insertBeforeExtension(location_, infix);
    check(std::rename(temporary_.c_str(), target_.c_str()));
    temporary_.clear();
    if (isDurable) {
        // A folder that may be written and not read cannot be synced.
        const int folder = ::open(std::filesystem::path{target_}.parent_path().c_str(), O_RDONLY | O_CLOEXEC);
        if (folder >= 0) {
            const Finally close{[folder] { ::close(folder); }};
            check(syncIfPossible(folder));
        }
    }
    return insertBeforeExtension(path_, infix);
}

void PendingFile::check(ssize_t result) const {
    if (result < 0) fail(errno);
}

void PendingFile::fail(int error) const {
    throw Error{fmt::format("cannot write '{}': {}", path_, std::strerror(error))};
}

}  // namespace tickwork::detail
