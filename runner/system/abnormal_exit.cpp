#include "abnormal_exit.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "child.h"
#include "process.h"

namespace tickwork::detail {
namespace {

constexpr std::array crashSignals{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGSYS, SIGQUIT};

std::atomic<AbnormalExitHandler*> watchedDuties = nullptr;
/// The thread that is doing them.
std::atomic<pid_t> dyingThread = 0;

/// Other threads wait here for the end, so that it does not come before the results are saved.
void waitIfAnotherThreadIsDying() {
    while (dyingThread != 0 && dyingThread != ::gettid()) ::pause();
}

[[noreturn]] void saveInCopy(AbnormalExitHandler& duties, std::string_view reason) noexcept {
    constexpr unsigned secondsToAllocate = 1;
    constexpr unsigned secondsToSave = 120;
    std::signal(SIGALRM, SIG_DFL);
    sigset_t none;
    ::sigemptyset(&none);
    ::sigprocmask(SIG_SETMASK, &none, nullptr);
    // A crash inside malloc leaves it locked, and there is then no use in waiting.
    ::alarm(secondsToAllocate);
    void* volatile probe = std::malloc(std::size_t{1} << 16);
    std::free(probe);
    ::alarm(secondsToSave);
    try {
        duties.save(reason);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "Error: %s\n", error.what());
    }
    os::flushOutput();
    os::exitAtOnce(EXIT_SUCCESS);
}

/// The copy has no other threads, so it sees the results stand still.
bool doDuties(FixedText& reason, bool isInSignalHandler) {
    if (!os::isAdopted()) return false;
    AbnormalExitHandler* const duties = watchedDuties.exchange(nullptr);
    if (duties == nullptr) {
        waitIfAnotherThreadIsDying();
        return false;
    }
    dyingThread = ::gettid();
    if (!isInSignalHandler) os::flushOutput();
    duties->announce(reason);
    const pid_t copy = isInSignalHandler ? ::_Fork() : ::fork();
    if (copy == 0) saveInCopy(*duties, reason.view());
    while (copy > 0 && ::waitpid(copy, nullptr, 0) < 0 && errno == EINTR) {
    }
    return true;
}

void onCrash(int signal) {
    FixedText reason;
    reason.add("the run crashed with signal {} ({})", signal, ::sigdescr_np(signal));
    doDuties(reason, true);
    // It is blocked until this returns, and so strikes at the place of the crash.
    std::signal(signal, SIG_DFL);
    std::raise(signal);
}

void onExit(int status, void* /*argument*/) {
    if (watchedDuties == nullptr && dyingThread == 0) return;
    FixedText reason;
    reason.add("exit({}) was called before the run had ended", status);
    // The GNU C library goes on with the remaining handlers, under the new status.
    if (doDuties(reason, false)) std::exit(EXIT_FAILURE);
}

void onQuickExit() {
    if (prepareForAbnormalExit("quick_exit() was called before the run had ended")) std::quick_exit(EXIT_FAILURE);
}

}  // namespace

void catchCrashes() {
    os::adoptProcess();
    // A stack overflow leaves no room for a handler. Untouched, this costs no memory.
    constexpr std::size_t stackSize = std::size_t{2} << 20;
    stack_t stack{};
    if (::sigaltstack(nullptr, &stack) == 0 && (stack.ss_flags & SS_DISABLE) != 0) {
        stack = {::mmap(nullptr, stackSize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 0, stackSize};
        if (stack.ss_sp != MAP_FAILED) ::sigaltstack(&stack, nullptr);
    }
    for (const int signal : crashSignals) os::handleIfDefault(signal, onCrash, SA_ONSTACK);
}

AbnormalExitWatch::AbnormalExitWatch(AbnormalExitHandler& duties) {
    // The handler that is registered last runs first, so these find all static objects alive that exist by now.
    ::on_exit(onExit, nullptr);
    std::at_quick_exit(onQuickExit);
    watchedDuties = &duties;
}

AbnormalExitWatch::~AbnormalExitWatch() {
    // Then the duties have been taken up, and their object must stay.
    if (watchedDuties.exchange(nullptr) != nullptr) return;
    for (;;) ::pause();
}

void saveRunAndExit(int status) noexcept {
    FixedText reason;
    reason.add("_exit({}) was called before the run had ended", status);
    // The caller may be a signal handler.
    os::exitAtOnce(doDuties(reason, true) ? EXIT_FAILURE : status);
}

bool prepareForAbnormalExit(std::string_view cause) {
    FixedText reason;
    reason.add("{}", cause);
    return doDuties(reason, false);
}

}  // namespace tickwork::detail
