#include "results/pending_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <tickwork/config/error.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <system_error>
#include <utility>

namespace tickwork::detail {

PendingFile::PendingFile(std::string path) : path_(std::move(path)), target_(path_) {
    if (path_.empty()) fail(ENOENT);
    if (path_.ends_with('/')) fail(EISDIR);
    struct stat status {};
    bool exists = ::lstat(path_.c_str(), &status) == 0;
    const bool isLink = exists && S_ISLNK(status.st_mode);
    if (isLink) exists = ::stat(path_.c_str(), &status) == 0;
    if (exists && !S_ISREG(status.st_mode)) {
        descriptor_ = ::open(path_.c_str(), O_WRONLY | O_CLOEXEC);
        if (descriptor_ < 0) fail(errno);
        return;
    }
    if (isLink && exists) target_ = std::filesystem::canonical(path_);
    hasPredecessor_ = exists;
    openTemporary();
}

/// The lock dies with its process, so the file that a killed run left behind is simply taken over.
void PendingFile::openTemporary() {
    const std::string temporary = target_ + ".tmp";
    const auto open = [&] { return ::open(temporary.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666); };
    int descriptor = open();
    if (descriptor < 0 && errno == ENOENT) {
        std::error_code error;
        std::filesystem::create_directories(std::filesystem::path{temporary}.parent_path(), error);
        if (error) fail(error.value());
        descriptor = open();
    }
    if (descriptor < 0) fail(errno);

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
    temporary_ = temporary;
}

PendingFile::~PendingFile() {
    if (!temporary_.empty()) ::unlink(temporary_.c_str());
    ::close(descriptor_);
}

void PendingFile::append(std::string_view text) {
    for (std::string_view rest = text; !rest.empty();) {
        const ssize_t written = ::write(descriptor_, rest.data(), rest.size());
        if (written >= 0) {
            rest.remove_prefix(static_cast<std::size_t>(written));
        } else if (const int error = errno; error != EINTR) {
            if (::ftruncate(descriptor_, size_) == 0) ::lseek(descriptor_, size_, SEEK_SET);
            fail(error);
        }
    }
    size_ += static_cast<off_t>(text.size());
}

void PendingFile::overwrite(off_t offset, std::string_view text) {
    if (!temporary_.empty() && ::pwrite(descriptor_, text.data(), text.size(), offset) < 0) fail(errno);
}

std::string PendingFile::publish(const std::string& otherPath) {
    if (temporary_.empty()) return path_;
    // Network file systems report write errors on closing. Closing a duplicate asks for them and keeps the lock.
    if (::close(::dup(descriptor_)) != 0) fail(errno);
    if (std::rename(temporary_.c_str(), (otherPath.empty() ? target_ : otherPath).c_str()) != 0) fail(errno);
    temporary_.clear();
    return otherPath.empty() ? path_ : otherPath;
}

std::string PendingFile::peekAtPredecessor() const {
    std::ifstream in{target_, std::ios::ate};
    const std::streamoff size = std::max<std::streamoff>(in.tellg(), 0);
    const std::streamoff part = std::min<std::streamoff>(size, 1024);
    std::string text(2 * static_cast<std::size_t>(part), '\0');
    in.seekg(0).read(text.data(), part);
    in.seekg(size - part).read(text.data() + part, part);
    return text;
}

void PendingFile::removePredecessor() {
    if (std::exchange(hasPredecessor_, false) && ::unlink(target_.c_str()) != 0 && errno != ENOENT) fail(errno);
}

void PendingFile::fail(int error) const {
    throw Error{fmt::format("cannot write '{}': {}", path_, std::generic_category().message(error))};
}

}  // namespace tickwork::detail
