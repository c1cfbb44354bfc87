#include "abnormal_exit.h"

#include <sys/wait.h>
#include <tickwork/extension/signal_stack.h>
#include <unistd.h>

#include <algorithm>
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

std::atomic<AbnormalExitHandler*> activeHandler = nullptr;
/// The thread that is running the handler.
std::atomic<pid_t> dyingThread = 0;

/// Blocks any other thread for good, so that it cannot end the process before the results are saved.
void waitIfAnotherThreadIsDying() {
    while (dyingThread != 0 && dyingThread != ::gettid()) ::pause();
}

[[noreturn]] void saveInCopy(AbnormalExitHandler& handler, std::string_view reason) noexcept {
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
        handler.save(reason);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "Error: %s\n", error.what());
    }
    os::flushOutput();
    os::exitAtOnce(EXIT_SUCCESS);
}

/// Announces the exit, and saves the results in a forked copy. The copy has no other threads that could change them.
bool callHandler(FixedText& reason, bool isInSignalHandler) {
    if (!os::isAdopted()) return false;
    AbnormalExitHandler* const handler = activeHandler.exchange(nullptr);
    if (handler == nullptr) {
        waitIfAnotherThreadIsDying();
        return false;
    }
    dyingThread = ::gettid();
    if (!isInSignalHandler) os::flushOutput();
    handler->announce(reason);
    const pid_t copy = isInSignalHandler ? ::_Fork() : ::fork();
    if (copy == 0) saveInCopy(*handler, reason.view());
    while (copy > 0 && ::waitpid(copy, nullptr, 0) < 0 && errno == EINTR) {
    }
    return true;
}

void onCrash(int signal) {
    FixedText reason;
    reason.add("the run crashed with signal {} ({})", signal, ::sigdescr_np(signal));
    callHandler(reason, true);
    // The signal is blocked until this handler returns, so the core dump shows the place of the crash.
    std::signal(signal, SIG_DFL);
    std::raise(signal);
}

void onExit(int status, void* /*argument*/) {
    if (activeHandler == nullptr && dyingThread == 0) return;
    FixedText reason;
    reason.add("exit({}) was called before the run had ended", status);
    // The GNU C library goes on with the remaining handlers, under the new status.
    if (callHandler(reason, false)) std::exit(EXIT_FAILURE);
}

void onQuickExit() {
    if (prepareForAbnormalExit("quick_exit() was called before the run had ended")) std::quick_exit(EXIT_FAILURE);
}

}  // namespace

void FixedText::addFormatted(fmt::string_view format, fmt::format_args arguments) {
    const std::size_t room = text_.size() - size_;
    size_ += std::min(room, fmt::vformat_to_n(text_.data() + size_, room, format, arguments).size);
}

void catchCrashes() {
    os::adoptProcess();
    // The signal stack is never freed, because the static destructors may crash too.
    [[maybe_unused]] static const auto* const stack = new os::SignalStack;
    for (const int signal : crashSignals) os::handleIfDefault(signal, onCrash, SA_ONSTACK);
}

AbnormalExitWatch::AbnormalExitWatch(AbnormalExitHandler& handler) {
    // Exit handlers run in reverse order, so these two run before the static objects that exist by now are destroyed.
    ::on_exit(onExit, nullptr);
    std::at_quick_exit(onQuickExit);
    activeHandler = &handler;
}

AbnormalExitWatch::~AbnormalExitWatch() {
    // If the handler is gone, another thread is running it. Its object must then live until the process ends.
    if (activeHandler.exchange(nullptr) != nullptr) return;
    for (;;) ::pause();
}

void saveRunAndExit(int status) noexcept {
    FixedText reason;
    reason.add("_exit({}) was called before the run had ended", status);
    // The caller may be a signal handler.
    os::exitAtOnce(callHandler(reason, true) ? EXIT_FAILURE : status);
}

bool prepareForAbnormalExit(std::string_view cause) {
    FixedText reason;
    reason.add("{}", cause);
    return callHandler(reason, false);
}

}  // namespace tickwork::detail
