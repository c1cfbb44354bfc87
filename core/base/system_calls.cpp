#include "system_calls.h"

#include <tickwork/config/error.h>
#include <tickwork/extension/processor.h>
#include <tickwork/extension/signal_stack.h>

#include <fmt/format.h>
#include <pthread.h>
#include <sched.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <vector>

namespace tickwork::os {

void throwCallFailed(std::string_view call, int error) {
    throw Error(fmt::format("{} failed: {}", call, std::strerror(error)));
}

bool pollFor(std::span<pollfd> descriptors, std::chrono::milliseconds timeout) {
    const int ready = poll(descriptors.data(), descriptors.size(), static_cast<int>(timeout.count()));
    if (ready < 0 && errno != EINTR) throwCallFailed("poll", errno);
    return ready > 0;
}

Descriptor::Descriptor(int descriptor, const char* madeBy) : descriptor_(descriptor) {
    if (descriptor < 0) throwCallFailed(madeBy, errno);
}

Descriptor::~Descriptor() {
    if (descriptor_ >= 0) close(descriptor_);
}

constexpr std::size_t signalStackSize = std::size_t{2} << 20;

SignalStack::SignalStack() {
    stack_t stack{};
    if (sigaltstack(nullptr, &stack) != 0 || (stack.ss_flags & SS_DISABLE) == 0) return;
    void* const memory = mmap(nullptr, signalStackSize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) return;
    stack = {memory_ = memory, 0, signalStackSize};
    sigaltstack(&stack, nullptr);
}

SignalStack::~SignalStack() {
    const stack_t none{nullptr, SS_DISABLE, 0};
    if (memory_ != nullptr && sigaltstack(&none, nullptr) == 0) munmap(memory_, signalStackSize);
}

Sleeper::Sleeper()
    : wakeUp_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "eventfd"),
      timer_(timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC), "timerfd_create") {}

void Sleeper::wake() const noexcept {
    const int callersError = errno;
    eventfd_write(wakeUp_.get(), 1);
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
    if (timerfd_settime(timer_.get(), TFD_TIMER_ABSTIME, &setting, nullptr) != 0)
        throwCallFailed("timerfd_settime", errno);

    std::vector<pollfd> all{{wakeUp_.get(), POLLIN, 0}, {timer_.get(), POLLIN, 0}};
    all.insert(all.end(), watched.begin(), watched.end());
    pollFor(all, std::chrono::milliseconds{-1});
    std::copy(all.begin() + 2, all.end(), watched.begin());
    if (eventfd_t rings = 0; all[0].revents != 0) eventfd_read(wakeUp_.get(), &rings);
    return all[1].revents != 0;
}

std::size_t measureFreeStack() {
    thread_local const std::uintptr_t lowest = [] {
        void* start = nullptr;
        if (pthread_attr_t attributes; pthread_getattr_np(pthread_self(), &attributes) == 0) {
            std::size_t size = 0;
            pthread_attr_getstack(&attributes, &start, &size);
            pthread_attr_destroy(&attributes);
        }
        return reinterpret_cast<std::uintptr_t>(start);
    }();
    return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) - lowest;
}

void preferHugePages(void* start, std::size_t size) { madvise(start, size, MADV_HUGEPAGE); }

}  // namespace tickwork::os

int tickwork::cpu::countUsableCores() {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : CPU_SETSIZE;
}
