#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <tickwork/config/error.h>
#include <tickwork/extension/pending_file.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <optional>
#include <system_error>
#include <utility>

namespace tickwork::os {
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

constexpr std::string_view takenByAnotherRun = "another run is writing it; give each run its own name or result-dir";

/// A file system without locks is no reason to lose a file.
bool tryToLock(const Descriptor& file, int kind) {
    return ::flock(file.get(), kind | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

/// Some file systems cannot sync, or not a folder, and that is no fault of the run.
int syncIfPossible(int descriptor) { return ::fsync(descriptor) == 0 || errno == EINVAL || errno == EROFS ? 0 : -1; }

}  // namespace

std::string locate(const std::string& path) {
    std::error_code error;
    const std::filesystem::path whole = std::filesystem::absolute(path, error);
    return error ? path : whole.native();
}

void syncFolderOf(const std::string& path) {
    // A folder that may be written and not read cannot be synced.
    const int folder = ::open(std::filesystem::path{path}.parent_path().c_str(), O_RDONLY | O_CLOEXEC);
    if (folder >= 0 && syncIfPossible(Descriptor{folder, "open"}.get()) != 0) {
        throw Error{fmt::format("cannot write '{}': {}", path, std::strerror(errno))};
    }
}

template <class Result>
Result PendingFile::check(Result result) const {
    if (result < 0) fail(std::strerror(errno));
    return result;
}

void PendingFile::fail(std::string_view cause) const {
    throw Error{fmt::format("cannot write '{}': {}", path_, cause)};
}

PendingFile::PendingFile(std::string path, Streams streams, std::string location)
    : path_(std::move(path)), target_(location.empty() ? locate(path_) : std::move(location)) {
    if (path_.empty() || path_.ends_with('/')) fail(std::strerror(path_.empty() ? ENOENT : EISDIR));
    struct stat status {};
    bool exists = ::lstat(target_.c_str(), &status) == 0;
    const bool isLink = exists && S_ISLNK(status.st_mode);
    if (isLink) exists = ::stat(target_.c_str(), &status) == 0;
    const std::optional<int> own = isLink ? findOwnDescriptor(target_) : std::nullopt;
    isStream_ = own || (exists && !S_ISREG(status.st_mode));
    if (isStream_) {
        if (streams == Streams::Refused) fail("it is not a regular file");
        descriptor_.emplace(
            check(own ? ::fcntl(*own, F_DUPFD_CLOEXEC, 0) : ::open(target_.c_str(), O_WRONLY | O_CLOEXEC)), "open");
        return;
    }
    if (isLink && exists) target_ = std::filesystem::canonical(target_);
    // A file keeps its lock when it is published, and a recording still grows then.
    if (const int earlier = exists ? ::open(target_.c_str(), O_RDONLY | O_CLOEXEC) : -1; earlier >= 0) {
        if (!tryToLock(Descriptor{earlier, "open"}, LOCK_SH)) fail(takenByAnotherRun);
    }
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
        if (error) fail(error.message());
        descriptor = open();
    }
    Descriptor file{check(descriptor), "open"};

    // The run that held the lock may have renamed this very file between the opening and the locking.
    struct stat opened {};
    struct stat named {};
    if (!tryToLock(file, LOCK_EX) || ::fstat(descriptor, &opened) != 0 || ::lstat(temporary.c_str(), &named) != 0 ||
        opened.st_ino != named.st_ino) {
        fail(takenByAnotherRun);
    }
    if (opened.st_size > 0) check(::ftruncate(descriptor, 0));
    descriptor_.emplace(std::move(file));
    inode_ = opened.st_ino;
    size_ = 0;
    temporary_ = temporary;
}

PendingFile::~PendingFile() {
    if (!temporary_.empty() && hasTemporaryName()) ::unlink(temporary_.c_str());
    // Closing would not be enough while a process that the model has forked has the descriptor too.
    if (!isStream_) ::flock(getDescriptor(), LOCK_UN);
}

bool PendingFile::hasTemporaryName() const {
    struct stat named {};
    return ::lstat(temporary_.c_str(), &named) == 0 && named.st_ino == inode_;
}

void PendingFile::append(std::string_view text) {
    // The stream may be the one that has the model's output, which must not be cut in mid-line.
    if (isStream_) std::fflush(stdout);
    for (std::string_view rest = text; !rest.empty();) {
        const ssize_t written = ::write(getDescriptor(), rest.data(), rest.size());
        if (written >= 0) {
            rest.remove_prefix(static_cast<std::size_t>(written));
        } else if (errno == EAGAIN) {
            pollfd room{getDescriptor(), POLLOUT, 0};
            ::poll(&room, 1, -1);
        } else if (const int error = errno; error != EINTR) {
            if (!isStream_ && ::ftruncate(getDescriptor(), size_) == 0) ::lseek(getDescriptor(), size_, SEEK_SET);
            fail(std::strerror(error));
        }
    }
    size_ += static_cast<off_t>(text.size());
}

void PendingFile::overwrite(off_t offset, std::string_view text) {
    const ssize_t written = check(::pwrite(getDescriptor(), text.data(), text.size(), offset));
    if (static_cast<std::size_t>(written) < text.size()) fail(std::strerror(ENOSPC));
}

void PendingFile::sync() const { check(syncIfPossible(getDescriptor())); }

/// A file that has lost its name can still be read through its descriptor.
void PendingFile::copyToNewTemporary() {
    const Descriptor nameless{check(::fcntl(getDescriptor(), F_DUPFD_CLOEXEC, 0)), "fcntl"};
    openTemporary();
    std::string piece(std::size_t{1} << 16, '\0');
    while (const ssize_t count = check(::pread(nameless.get(), piece.data(), piece.size(), size_))) {
        append({piece.data(), static_cast<std::size_t>(count)});
    }
}

void PendingFile::publish(bool isDurable, const std::string& otherTarget) {
    isPublished_ |= isStream_;
    if (isPublished_) return;
    if (!hasTemporaryName()) copyToNewTemporary();
    // Network file systems report write errors on closing. Closing a duplicate asks for them and keeps the lock.
    if (isDurable) {
        sync();
    } else if (const int copy = ::dup(getDescriptor()); copy >= 0 && ::close(copy) != 0 && errno != EINTR) {
        fail(std::strerror(errno));
    }
    if (!otherTarget.empty()) target_ = otherTarget;
    check(std::rename(temporary_.c_str(), target_.c_str()));
    temporary_.clear();
    isPublished_ = true;
    if (isDurable) syncFolderOf(target_);
}

}  // namespace tickwork::os
