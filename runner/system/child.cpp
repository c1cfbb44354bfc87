#include "child.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <tickwork/detail/handler.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "process.h"

namespace tickwork::os {
namespace {

std::atomic<pid_t> adoptedProcess = 0;
/// True during the fork, so that a signal treats the new Child as adopted before it has called adoptProcess().
std::atomic<bool> isForkingChild = false;

/// A model depends on this library, so its static objects are destroyed before this one.
struct LastAct {
    ~LastAct() {
        if (action) action();
    }

    std::function<void()> action;
} lastActOfProcess;

}  // namespace

std::shared_ptr<void> allocateShared(std::size_t size, int descriptor) {
    void* memory =
        ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | (descriptor < 0 ? MAP_ANONYMOUS : 0), descriptor, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc{};
    return {memory, [size](void* start) { ::munmap(start, size); }};
}

void Semaphore::acquire() {
    attemptTo("wait for a turn", [this] { return ::sem_wait(&semaphore_); });
}

Child::Child(const std::function<void()>& body) {
    // The child would write the buffers' contents a second time.
    flushOutput();
    std::fflush(nullptr);
    // With SIGCHLD ignored, as it can be inherited, there would be no status to wait for.
    std::signal(SIGCHLD, SIG_DFL);
    const pid_t parent = ::getpid();
    {
        isForkingChild = true;
        const detail::Finally done{[] { isForkingChild = false; }};
        id_ = attemptTo("start a process", [] { return ::fork(); });
        if (id_ != 0) return;
        adoptProcess();
    }
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (::getppid() != parent) exitAtOnce(EXIT_FAILURE);
    // The stack frames below this one belong to the parent, so no exception may unwind them.
    [&]() noexcept {
        try {
            body();
        } catch (const std::exception& error) {
            std::fprintf(stderr, "Error: %s\n", error.what());
            exitAtOnce(EXIT_FAILURE);
        }
    }();
    exitAtOnce(EXIT_SUCCESS);
}

Child::~Child() {
    if (id_ == 0) return;
    ::kill(id_, SIGKILL);
    while (::waitpid(id_, nullptr, 0) < 0 && errno == EINTR) {
    }
}

Child::Ending Child::wait() {
    int status = 0;
    const pid_t id = std::exchange(id_, 0);
    attemptTo("wait for a process", [&] { return ::waitpid(id, &status, 0); });
    if (WIFSIGNALED(status)) {
        return {false, fmt::format("was ended by signal {} ({})", WTERMSIG(status), ::strsignal(WTERMSIG(status)))};
    }
    return {WEXITSTATUS(status) == 0, fmt::format("exited with status {}", WEXITSTATUS(status))};
}

void adoptProcess() { adoptedProcess = ::getpid(); }

bool isAdopted() { return isForkingChild || adoptedProcess == ::getpid(); }

void exitAtOnce(int status) {
    for (;;) ::syscall(SYS_exit_group, status);
}

void exitWithLastAct(std::function<void()> lastAct) {
    lastActOfProcess.action = std::move(lastAct);
    std::exit(EXIT_SUCCESS);
}

}  // namespace tickwork::os
