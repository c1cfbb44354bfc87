#include "system/process.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <tickwork/config/error.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <iostream>

namespace tickwork::os {
namespace {

using Chunk = std::array<char, 65536>;

/// Repeats a call that a signal has interrupted, and throws if it fails.
auto attemptTo(std::string_view purpose, const auto& call) {
    for (;;) {
        if (const auto result = call(); result >= 0) return result;
        if (const int error = errno; error != EINTR) {
            throw Error(fmt::format("cannot {}: {}", purpose, std::strerror(error)));
        }
    }
}

struct stat getStatus(int descriptor) {
    struct stat status {};
    ::fstat(descriptor, &status);
    return status;
}

}  // namespace

std::optional<std::string> loadLibrary(const std::string& path) {
    if (::dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL) != nullptr) return std::nullopt;
    return ::dlerror();
}

File File::create(const std::string& path) {
    std::error_code reportedByOpen;
    std::filesystem::create_directories(std::filesystem::path{path}.parent_path(), reportedByOpen);
    return File{attemptTo(fmt::format("write '{}'", path),
                          [&] { return ::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666); })};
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

File::~File() {
    if (descriptor_ >= 0) ::close(descriptor_);
}

std::size_t File::getSize() const { return getStatus(descriptor_).st_size; }

void File::write(std::string_view bytes) const {
    while (!bytes.empty()) {
        bytes.remove_prefix(attemptTo("write", [&] { return ::write(descriptor_, bytes.data(), bytes.size()); }));
    }
}

bool File::readSome(std::string& bytes) const {
    Chunk chunk;
    const ssize_t count = attemptTo("read", [&] { return ::read(descriptor_, chunk.data(), chunk.size()); });
    bytes.append(chunk.data(), count);
    return count > 0;
}

void File::consume(std::size_t begin, std::size_t end, const std::function<void(std::string_view)>& take) const {
    if (begin >= end) return;
    Chunk chunk;
    for (std::size_t place = begin; place < end;) {
        const std::size_t wanted = std::min(chunk.size(), end - place);
        const std::size_t count = attemptTo("read", [&] { return ::pread(descriptor_, chunk.data(), wanted, place); });
        if (count == 0) break;
        take({chunk.data(), count});
        place += count;
    }
    // Where the file system cannot do this, the space comes back when the file is closed.
    ::fallocate(descriptor_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, end);
}

Redirection::Redirection(std::FILE* stream, const File& target) : stream_(stream), original_(File::duplicate(stream)) {
    flushOutput();
    attemptTo("redirect the output", [&] { return ::dup2(target.getDescriptor(), ::fileno(stream)); });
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

std::shared_ptr<void> allocateShared(std::size_t size) {
    void* memory = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc{};
    return {memory, [size](void* start) { ::munmap(start, size); }};
}

std::unique_ptr<Child> Child::fork(const std::function<void(const File& pipe)>& body) {
    std::pair<File, File> pipe = File::createPipe();
    // The child would write the buffers' contents a second time.
    flushOutput();
    std::fflush(nullptr);
    // With SIGCHLD ignored, as it can be inherited, there would be no status to wait for.
    std::signal(SIGCHLD, SIG_DFL);
    const pid_t parent = ::getpid();
    const pid_t id = attemptTo("start a worker process", [] { return ::fork(); });
    if (id != 0) return std::make_unique<Child>(id, std::move(pipe.first));

    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (::getppid() != parent) ::_exit(EXIT_FAILURE);
    // The stack is the parent's business and must not unwind. A model's static objects do get to flush their files.
    [&]() noexcept {
        body(pipe.second);
        std::exit(EXIT_SUCCESS);
    }();
    std::abort();
}

Child::~Child() {
    if (id_ == 0) return;
    ::kill(id_, SIGKILL);
    ::waitpid(id_, nullptr, 0);
}

void Child::interrupt() const { ::kill(id_, SIGTERM); }

Child::Ending Child::wait() {
    int status = 0;
    const pid_t id = std::exchange(id_, 0);
    attemptTo("wait for a worker process", [&] { return ::waitpid(id, &status, 0); });
    if (WIFEXITED(status)) return {WEXITSTATUS(status) == 0, fmt::format("exited with status {}", WEXITSTATUS(status))};
    return {false, fmt::format("was ended by signal {} ({})", WTERMSIG(status), ::strsignal(WTERMSIG(status)))};
}

std::vector<bool> waitForInput(std::span<const File* const> files, std::chrono::milliseconds timeout) {
    std::vector<pollfd> polled;
    for (const File* file : files) polled.push_back({file->getDescriptor(), POLLIN, 0});
    ::poll(polled.data(), polled.size(), static_cast<int>(timeout.count()));
    std::vector<bool> isReady;
    isReady.reserve(polled.size());
    for (const pollfd& each : polled) isReady.push_back(each.revents != 0);
    return isReady;
}

}  // namespace tickwork::os
