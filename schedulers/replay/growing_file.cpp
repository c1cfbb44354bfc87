#include "replay/growing_file.h"

#include <tickwork/config/error.h>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

namespace tickwork::os {

GrowingFile::GrowingFile(const std::string& path, std::string_view head) : path_(path), headSize_(head.size()) {
    namespace fs = std::filesystem;
    try {
        // A symbolic link is followed, not replaced.
        const fs::path target = fs::weakly_canonical(fs::absolute(path));
        if (exists(target) && !is_regular_file(target)) {
            throw Error(fmt::format("cannot write '{}': it is not a regular file", path));
        }
        create_directories(target.parent_path());
        path_ = target;
    } catch (const fs::filesystem_error& error) {
        fail(error.code().value());
    }

    const auto lock = [this](const Descriptor& file) {
        if (flock(file.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
            throw Error(fmt::format("cannot write '{}': another run is writing it", path_));
        }
    };
    // The lock of a run that has published its file has moved with it.
    if (const int earlier = open(path_.c_str(), O_RDONLY | O_CLOEXEC); earlier >= 0) lock({earlier, "open"});
    const std::string temporary = path_ + ".tmp";
    const int descriptor = open(temporary.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (descriptor < 0) fail(errno);
    lock(descriptor_.emplace(descriptor, "open"));
    try {
        if (ftruncate(descriptor, 0) != 0) fail(errno);
        append(head);
        void* const mapped = mmap(nullptr, headSize_, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
        if (mapped == MAP_FAILED) fail(errno);
        head_ = static_cast<char*>(mapped);
    } catch (const Error&) {
        unlink(temporary.c_str());
        throw;
    }
    temporary_ = temporary;
}

GrowingFile::~GrowingFile() {
    munmap(head_, headSize_);
    if (!temporary_.empty()) unlink(temporary_.c_str());
}

void GrowingFile::append(std::string_view bytes) {
    for (std::size_t done = 0; done < bytes.size();) {
        const ssize_t written =
            pwrite(descriptor_->get(), bytes.data() + done, bytes.size() - done, static_cast<off_t>(size_ + done));
        if (written < 0 && errno != EINTR) fail(errno);
        if (written > 0) done += static_cast<std::size_t>(written);
    }
    size_ += bytes.size();
}

void GrowingFile::publish() {
    if (!temporary_.empty() && rename(temporary_.c_str(), path_.c_str()) != 0) fail(errno);
    temporary_.clear();
}

void GrowingFile::sync() const {
    // EINVAL is a file system that has no such thing.
    if (fdatasync(descriptor_->get()) != 0 && errno != EINVAL) fail(errno);
}

void GrowingFile::fail(int error) const {
    throw Error(fmt::format("cannot write '{}': {}", path_, std::strerror(error)));
}

}  // namespace tickwork::os
