#include "interruption.h"

#include <sys/resource.h>
#include <tickwork/embedding/simulation.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <thread>

#include "abnormal_exit.h"
#include "child.h"
#include "exit_status.h"
#include "process.h"

namespace tickwork::detail {
namespace {

/// `timeout` and job schedulers signal both a process and its group. Two signals this close are one request.
constexpr std::chrono::milliseconds duplicateSignalWindow{100};
/// For this long after a second interruption, further ones are ignored, so that the runs can save their results.
constexpr std::chrono::seconds graceToSave{2};

using SignalTime = std::chrono::steady_clock::time_point;

/// Shared with the forked processes, and never freed, as a signal may come at any time.
std::atomic<Urgency>* sharedUrgency = nullptr;
std::atomic<SignalTime> firstInterruption{};
std::atomic<SignalTime> secondInterruption{};
std::atomic<bool> countsRepeats = true;
std::atomic<bool> isOutOfCpuTime = false;
std::atomic<Simulation*> simulationToHalt = nullptr;
/// How many threads are in haltSimulation(). The simulation must not be destroyed until this is zero.
std::atomic<int> activeHalters = 0;

void haltSimulation() {
    ++activeHalters;
    if (Simulation* simulation = simulationToHalt) simulation->halt();
    --activeHalters;
}

/// The time since the first call with this variable, which that call sets.
SignalTime::duration measureSinceFirst(std::atomic<SignalTime>& place) {
    const SignalTime now = std::chrono::steady_clock::now();
    SignalTime first{};
    return place.compare_exchange_strong(first, now) ? SignalTime::duration{} : now - first;
}

void noteInterruption(int signal) {
    Urgency none = Urgency::None;
    sharedUrgency->compare_exchange_strong(none, Urgency::AfterEvent);
    if (!countsRepeats || (signal != SIGINT && signal != SIGTERM)) return;
    if (measureSinceFirst(firstInterruption) <= duplicateSignalWindow) return;
    *sharedUrgency = Urgency::AtOnce;
    if (measureSinceFirst(secondInterruption) <= graceToSave) return;
    constexpr std::string_view text = "\nInterrupted once more: ending without waiting for any results.\n";
    [[maybe_unused]] const auto written = ::write(STDERR_FILENO, text.data(), text.size());
    os::exitAtOnce(static_cast<int>(ExitStatus::Interrupted));
}

void onInterruption(int signal) {
    const int savedError = errno;
    if (!os::isAdopted()) {
        std::signal(signal, SIG_DFL);
        std::raise(signal);
    } else if (signal == SIGXCPU && (simulationToHalt != nullptr || isOutOfCpuTime)) {
        // Each process has the limit to itself, so the other runs go on.
        isOutOfCpuTime = true;
        haltSimulation();
    } else {
        noteInterruption(signal);
        haltSimulation();
    }
    errno = savedError;
}

/// The kernel sends SIGXCPU at the soft limit, but kills without warning at the hard one, and `ulimit -t` sets both.
std::optional<timer_t> startCpuTimer() {
    using std::chrono::milliseconds;
    constexpr rlim_t longestLimit = 1'000'000'000;
    rlimit limit{};
    if (::getrlimit(RLIMIT_CPU, &limit) != 0 || limit.rlim_max > longestLimit || limit.rlim_cur < limit.rlim_max) {
        return std::nullopt;
    }
    const milliseconds hard = std::chrono::seconds{limit.rlim_max};
    const std::int64_t due = (hard - std::min(hard / 4, milliseconds{10'000})).count();
    sigevent event{};
    event.sigev_notify = SIGEV_SIGNAL;
    event.sigev_signo = SIGXCPU;
    // Linux holds the limit against this process's clock of sampled ticks, which has no name. On a busy machine it
    // may be far ahead of CLOCK_PROCESS_CPUTIME_ID.
    constexpr clockid_t sampledCpuTime = -8;
    timer_t timer{};
    if (::timer_create(sampledCpuTime, &event, &timer) != 0) return std::nullopt;
    const itimerspec when{{}, {due / 1000, due % 1000 * 1'000'000}};
    ::timer_settime(timer, TIMER_ABSTIME, &when, nullptr);
    return timer;
}

}  // namespace

void catchInterruptions(std::atomic<Urgency>* shared) {
    static const auto* const memory = new auto{os::makeShared<std::atomic<Urgency>>()};
    sharedUrgency = shared != nullptr ? shared : memory->get();
    os::adoptProcess();
    std::signal(SIGINT, onInterruption);
    std::signal(SIGTERM, onInterruption);
    // `nohup` ignores SIGHUP, and a model may ignore or handle any of these. Job schedulers warn with SIGUSR1 or
    // SIGUSR2.
    for (const int signal : {SIGHUP, SIGPIPE, SIGXCPU, SIGUSR1, SIGUSR2, SIGALRM, SIGVTALRM, SIGPROF, SIGIO, SIGPWR}) {
        os::handleIfDefault(signal, onInterruption, SA_RESTART);
    }
    // Valgrind reserves SIGRTMAX.
    for (int signal = SIGRTMIN; signal < SIGRTMAX; ++signal) os::handleIfDefault(signal, onInterruption, SA_RESTART);
    // A limit on file sizes then shows as a write error, which is reported.
    std::signal(SIGXFSZ, SIG_IGN);
}

void ignoreRepeatedInterruptions() { countsRepeats = false; }

Urgency getUrgency() { return *sharedUrgency; }

void followInterruptions() {
    if (isInterrupted()) haltSimulation();
    if (*sharedUrgency == Urgency::AtOnce &&
        prepareForAbnormalExit("interrupted again, before the model had returned")) {
        os::exitAtOnce(static_cast<int>(ExitStatus::Interrupted));
    }
}

HaltOnInterruption::HaltOnInterruption(Simulation& simulation) {
    simulationToHalt = &simulation;
    cpuTimer_ = startCpuTimer();
    if (findReason()) simulation.halt();
}

HaltOnInterruption::~HaltOnInterruption() {
    if (cpuTimer_) ::timer_delete(*cpuTimer_);
    simulationToHalt = nullptr;
    while (activeHalters > 0) std::this_thread::yield();
}

std::optional<std::string_view> HaltOnInterruption::findReason() {
    if (isInterrupted()) return "interrupted";
    if (isOutOfCpuTime) return "the process's limit on CPU time was reached";
    return std::nullopt;
}

}  // namespace tickwork::detail
