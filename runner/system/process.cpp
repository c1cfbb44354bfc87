#include "process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <tickwork/config/error.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <iostream>

namespace tickwork::os {
namespace {

using Chunk = std::array<char, 65536>;

struct stat getStatus(int descriptor) {
    struct stat status {};
    ::fstat(descriptor, &status);
    return status;
}

}  // namespace

void failTo(std::string_view purpose, int error) {
    throw Error(fmt::format("cannot {}: {}", purpose, std::strerror(error)));
}

void handleIfDefault(int signal, void (*handler)(int), int flags) {
    struct sigaction action {};
    if (::sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) return;
    action.sa_handler = handler;
    action.sa_flags = flags;
    ::sigaction(signal, &action, nullptr);
}

std::size_t reserveDescriptors(std::size_t wanted) {
    rlimit limit{};
    attemptTo("read the limit on open files", [&] { return ::getrlimit(RLIMIT_NOFILE, &limit); });
    std::size_t free = 0;
    rlim_t next = 0;
    for (; free < wanted && next < limit.rlim_max; ++next) {
        if (::fcntl(static_cast<int>(next), F_GETFD) < 0) ++free;
    }
    if (next > limit.rlim_cur) {
        limit.rlim_cur = next;
        attemptTo("raise the limit on open files", [&] { return ::setrlimit(RLIMIT_NOFILE, &limit); });
    }
    return free;
}

File File::createInMemory() {
    return File{attemptTo("make a file in memory", [] { return ::memfd_create("tickwork", MFD_CLOEXEC); })};
}

File File::createTemporary() {
    const char* chosen = std::getenv("TMPDIR");
    const std::string folder = chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
    std::string path = folder + "/tickwork-XXXXXX";
    File file{attemptTo(fmt::format("make a file for the runs' output in '{}' (TMPDIR)", folder),
                        [&] { return ::mkostemp(path.data(), O_APPEND | O_CLOEXEC); })};
    ::unlink(path.c_str());
    return file;
}

std::pair<File, File> File::createPipe() {
    std::array<int, 2> ends{};
    attemptTo("make a pipe", [&] { return ::pipe2(ends.data(), O_CLOEXEC); });
    return {File{ends[0]}, File{ends[1]}};
}

File File::duplicate(std::FILE* stream) {
    return File{attemptTo("redirect the output", [&] { return ::fcntl(::fileno(stream), F_DUPFD_CLOEXEC, 0); })};
}

std::size_t File::getSize() const { return getStatus(get()).st_size; }

void File::write(std::string_view bytes) const {
    while (!bytes.empty()) {
        bytes.remove_prefix(attemptTo("write", [&] { return ::write(get(), bytes.data(), bytes.size()); }));
    }
}

void File::writeStart(std::string_view bytes) const {
    for (std::size_t done = 0; done < bytes.size();) {
        done += attemptTo("write", [&] { return ::pwrite(get(), &bytes[done], bytes.size() - done, done); });
    }
}

std::string File::readStart(std::size_t size) const {
    std::string bytes(size, '\0');
    for (std::size_t done = 0; done < size;) {
        const std::size_t count = attemptTo("read", [&] { return ::pread(get(), &bytes[done], size - done, done); });
        if (count == 0) failTo("read", ENODATA);
        done += count;
    }
    return bytes;
}

bool File::readSome(std::string& bytes) const {
    Chunk chunk;
    const ssize_t count = attemptTo("read", [&] { return ::read(get(), chunk.data(), chunk.size()); });
    bytes.append(chunk.data(), count);
    return count > 0;
}

void File::consume(std::size_t begin, std::size_t end, const std::function<void(std::string_view)>& take) const {
    if (begin >= end) return;
    Chunk chunk;
    for (std::size_t place = begin; place < end;) {
        const std::size_t wanted = std::min(chunk.size(), end - place);
        const std::size_t count = attemptTo("read", [&] { return ::pread(get(), chunk.data(), wanted, place); });
        if (count == 0) break;
        take({chunk.data(), count});
        place += count;
    }
    // Where the file system cannot do this, the space comes back when the file is closed.
    constexpr std::size_t largestBlock = std::size_t{1} << 20;
    const std::size_t start = begin / largestBlock * largestBlock;
    ::fallocate(get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, start, end - start);
}

Redirection::Redirection(std::FILE* stream, int descriptor) : stream_(stream), original_(File::duplicate(stream)) {
    flushOutput();
    attemptTo("redirect the output", [&] { return ::dup2(descriptor, ::fileno(stream)); });
}

Redirection::~Redirection() {
    flushOutput();
    ::dup2(original_.getDescriptor(), ::fileno(stream_));
    std::clearerr(stream_);
}

void sendErrorsToOutput() { ::dup2(STDOUT_FILENO, STDERR_FILENO); }

bool doErrorsGoToOutput() {
    const struct stat output = getStatus(STDOUT_FILENO);
    const struct stat errors = getStatus(STDERR_FILENO);
    return output.st_dev == errors.st_dev && output.st_ino == errors.st_ino;
}

std::optional<std::size_t> getTerminalWidth(std::FILE* stream) {
    const char* kind = std::getenv("TERM");
    winsize size{};
    if (::ioctl(::fileno(stream), TIOCGWINSZ, &size) != 0 || (kind != nullptr && std::strcmp(kind, "dumb") == 0)) {
        return std::nullopt;
    }
    return size.ws_col > 0 ? size.ws_col : 80;
}

void flushOutput() {
    std::cout.flush();
    std::fflush(stdout);
}

std::vector<bool> waitForInput(std::span<const File* const> files, std::chrono::milliseconds timeout) {
    std::vector<pollfd> polled;
    for (const File* file : files) polled.push_back({file->getDescriptor(), POLLIN, 0});
    if (::poll(polled.data(), polled.size(), static_cast<int>(timeout.count())) < 0 && errno != EINTR) {
        failTo("wait for the runs", errno);
    }
    std::vector<bool> isReady;
    isReady.reserve(polled.size());
    for (const pollfd& each : polled) isReady.push_back(each.revents != 0);
    return isReady;
}

}  // namespace tickwork::os
