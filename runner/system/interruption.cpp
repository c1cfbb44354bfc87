#include "system/interruption.h"

#include <tickwork/embedding/simulation.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <thread>

#include "runs/outcome.h"

namespace tickwork::detail {
namespace {

/// `timeout` and job schedulers signal both a process and its group. Two signals this close are one request.
constexpr std::chrono::milliseconds longestEcho{100};

using SignalTime = std::chrono::steady_clock::time_point;

std::atomic<SignalTime> firstInterruption{};
std::atomic<bool> endsOnRepeat = true;
std::atomic<Simulation*> simulationToHalt = nullptr;
/// A handler may run on any thread, so the simulation has to stay until this is zero.
std::atomic<int> activeSignalHandlers = 0;

void onInterruption(int signal) {
    const int savedError = errno;
    const SignalTime now = std::chrono::steady_clock::now();
    SignalTime first{};
    const bool isRepeat = !firstInterruption.compare_exchange_strong(first, now) && now - first > longestEcho;
    if (isRepeat && endsOnRepeat && (signal == SIGINT || signal == SIGTERM)) {
        constexpr std::string_view text = "\nInterrupted again: the runs in progress end without their results.\n";
        [[maybe_unused]] const auto written = ::write(STDERR_FILENO, text.data(), text.size());
        ::_exit(static_cast<int>(ExitStatus::Interrupted));
    }
    ++activeSignalHandlers;
    if (Simulation* simulation = simulationToHalt) simulation->halt();
    --activeSignalHandlers;
    errno = savedError;
}

}  // namespace

void catchInterruptions() {
    std::signal(SIGINT, onInterruption);
    std::signal(SIGTERM, onInterruption);
    // `nohup` ignores the first, and a model that uses sockets may ignore the second.
    for (const int signal : {SIGHUP, SIGPIPE}) {
        if (std::signal(signal, SIG_IGN) != SIG_IGN) std::signal(signal, onInterruption);
    }
    // A limit on file sizes then shows as a write error, which is reported.
    std::signal(SIGXFSZ, SIG_IGN);
}

void ignoreRepeatedInterruptions() { endsOnRepeat = false; }

bool isInterrupted() { return firstInterruption.load() != SignalTime{}; }

HaltOnInterruption::HaltOnInterruption(Simulation& simulation) {
    simulationToHalt = &simulation;
    if (isInterrupted()) simulation.halt();
}

HaltOnInterruption::~HaltOnInterruption() {
    simulationToHalt = nullptr;
    while (activeSignalHandlers > 0) std::this_thread::yield();
}

}  // namespace tickwork::detail
