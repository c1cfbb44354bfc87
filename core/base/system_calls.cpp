#include "system_calls.h"

#include <tickwork/config/error.h>
#include <tickwork/extension/processor.h>

#include <fcntl.h>
#include <fmt/format.h>
#include <pthread.h>
#include <sched.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <system_error>
#include <vector>

namespace tickwork::os {
namespace {

[[noreturn]] void throwCallFailed(std::string_view call, int error = errno) {
    throw Error(fmt::format("{} failed: {}", call, std::generic_category().message(error)));
}

bool pollFor(std::span<pollfd> descriptors, int milliseconds) {
    const int ready = poll(descriptors.data(), descriptors.size(), milliseconds);
    if (ready < 0 && errno != EINTR) throwCallFailed("poll");
    return ready > 0;
}

}  // namespace

Descriptor::Descriptor(int descriptor, const char* madeBy) : descriptor_(descriptor) {
    if (descriptor < 0) throwCallFailed(madeBy);
}

Descriptor::~Descriptor() { close(descriptor_); }

Sleeper::Sleeper()
    : bell_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "eventfd"),
      timer_(timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC), "timerfd_create") {}

void Sleeper::wake() const noexcept {
    const int callersError = errno;
    eventfd_write(bell_.get(), 1);
    errno = callersError;
}

bool Sleeper::sleep(std::optional<std::chrono::steady_clock::time_point> deadline, std::span<pollfd> watched) const {
    itimerspec setting{};
    if (deadline) {
        // Zero would disarm the timer. steady_clock is CLOCK_MONOTONIC.
        const auto time = std::max(deadline->time_since_epoch(), std::chrono::nanoseconds{1});
        const auto seconds = std::chrono::floor<std::chrono::seconds>(time);
        setting.it_value = {seconds.count(), (time - seconds).count()};
    }
    if (timerfd_settime(timer_.get(), TFD_TIMER_ABSTIME, &setting, nullptr) != 0) throwCallFailed("timerfd_settime");

    std::vector<pollfd> all{{bell_.get(), POLLIN, 0}, {timer_.get(), POLLIN, 0}};
    all.insert(all.end(), watched.begin(), watched.end());
    pollFor(all, -1);
    std::copy(all.begin() + 2, all.end(), watched.begin());
    if (eventfd_t rings = 0; all[0].revents != 0) eventfd_read(bell_.get(), &rings);
    return all[1].revents != 0;
}

bool pollNow(std::span<pollfd> watched) { return pollFor(watched, 0); }

void makeNonBlocking(int descriptor) {
    const int flags = fcntl(descriptor, F_GETFL);
    if (flags < 0 || fcntl(descriptor, F_SETFL, flags | O_NONBLOCK) != 0) {
        const int error = errno;
        throwCallFailed(fmt::format("watching descriptor {}", descriptor), error);
    }
}

bool isAtEnd(const pollfd& polled) {
    int available = 0;
    if (ioctl(polled.fd, FIONREAD, &available) == 0 && available > 0) return false;
    struct stat status {};
    return (polled.revents & (POLLHUP | POLLRDHUP)) != 0 || (fstat(polled.fd, &status) == 0 && S_ISREG(status.st_mode));
}

std::optional<std::size_t> writeSome(int descriptor, std::string_view bytes) {
    sigset_t brokenPipe;
    sigset_t callersMask;
    sigemptyset(&brokenPipe);
    sigaddset(&brokenPipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &brokenPipe, &callersMask);
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    const int error = written < 0 ? errno : 0;
    if (const timespec noWait{}; error == EPIPE) sigtimedwait(&brokenPipe, nullptr, &noWait);
    pthread_sigmask(SIG_SETMASK, &callersMask, nullptr);

    if (written >= 0) return static_cast<std::size_t>(written);
    if (error == EAGAIN || error == EINTR) return 0;
    if (error == EPIPE || error == ECONNRESET || error == ECONNREFUSED) return std::nullopt;
    throwCallFailed(fmt::format("writing to descriptor {}", descriptor), error);
}

ThreadCpuClock::ThreadCpuClock() {
    if (const int error = pthread_getcpuclockid(pthread_self(), &clock_)) {
        throwCallFailed("pthread_getcpuclockid", error);
    }
}

std::chrono::nanoseconds ThreadCpuClock::read() const {
    timespec time{};
    clock_gettime(clock_, &time);
    return std::chrono::seconds{time.tv_sec} + std::chrono::nanoseconds{time.tv_nsec};
}

void preferHugePages(void* start, std::size_t size) { madvise(start, size, MADV_HUGEPAGE); }

}  // namespace tickwork::os

int tickwork::cpu::countUsableCores() {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : CPU_SETSIZE;
}
