#include "runs/workers.h"

#include <fmt/format.h>
#include <tickwork/config/error.h>

#include <atomic>
#include <cstring>
#include <deque>
#include <map>

#include "runs/batch.h"
#include "runs/output_spool.h"
#include "system/interruption.h"

namespace tickwork::detail {
namespace {

/// A T that the parent and its workers all see.
template <class T>
std::shared_ptr<T> makeSharedWithWorkers() {
    static_assert(std::is_trivially_destructible_v<T>);
    const std::shared_ptr<void> memory = os::allocateShared(sizeof(T));
    return {memory, new (memory.get()) T};
}

/// Workers help themselves to runs, so a short run never waits for the parent.
struct RunQueue {
    std::atomic<std::size_t> next = 0;
    std::atomic<bool> isClosed = false;
};

/// What a worker is doing, which the parent can still read after a crash.
struct WorkerState {
    static constexpr std::size_t idle = -1;

    std::atomic<std::size_t> position = idle;
    std::atomic<double> progress = 0;
};

/// Comes before the bytes of each outcome in a worker's pipe.
struct OutcomeHeader {
    std::size_t position;
    OutputSpool::Mark outputEnd;
    std::size_t size;
};

/// The process is replaced after a crash; the rest stays.
struct Worker {
    /// The run that it has begun and not reported, if any.
    std::optional<std::size_t> findOpenRun() const {
        const std::size_t position = state->position;
        return position != WorkerState::idle && position != lastReported ? std::optional{position} : std::nullopt;
    }

    std::shared_ptr<WorkerState> state = makeSharedWithWorkers<WorkerState>();
    OutputSpool spool;
    std::unique_ptr<os::Child> process;
    std::string unread;
    std::size_t lastReported = WorkerState::idle;
};

class WorkerPool {
public:
    WorkerPool(Batch& batch, std::size_t workerCount) : batch_(batch), workers_(workerCount) {}

    void run();

private:
    struct Finished {
        RunOutcome outcome;
        OutputSpool* spool;
        OutputSpool::Mark outputEnd;
    };

    void start(Worker& worker);
    void work(Worker& worker, const os::File& pipe) const;
    /// False once all workers have ended.
    bool listen(std::chrono::milliseconds timeout);
    void readOutcomes(Worker& worker);
    void note(Worker& worker, std::size_t position, RunOutcome outcome, OutputSpool::Mark outputEnd);
    void bury(Worker& worker);
    void deliverFirst();
    void printOutput(std::size_t position, OutputSpool& spool, OutputSpool::Mark end);
    void printLiveOutput();
    void showProgress();

    Batch& batch_;
    std::shared_ptr<RunQueue> queue_ = makeSharedWithWorkers<RunQueue>();
    std::deque<Worker> workers_;
    std::map<std::size_t, Finished> waiting_;  ///< For the runs before them.
    std::size_t nextToDeliver_ = 0;
    std::size_t finishedCount_ = 0;
    std::size_t failureCount_ = 0;
    std::optional<std::string> strayEnding_;
};

void WorkerPool::run() {
    for (Worker& worker : workers_) start(worker);
    bool hasPassedOnInterruption = false;
    for (Stopwatch sinceUpdate; listen(Pulse::interval);) {
        if (isInterrupted() && !std::exchange(hasPassedOnInterruption, true)) {
            queue_->isClosed = true;
            for (const Worker& worker : workers_) {
                if (worker.process) worker.process->interrupt();
            }
        }
        while (waiting_.contains(nextToDeliver_)) deliverFirst();
        if (sinceUpdate.read() < Pulse::interval) continue;
        sinceUpdate = {};
        printLiveOutput();
        showProgress();
    }
    while (!waiting_.empty()) deliverFirst();
    if (strayEnding_) throw Error(fmt::format("a worker process {} outside a run", *strayEnding_));
}

void WorkerPool::start(Worker& worker) {
    eraseStatusLine();
    worker.process = os::Child::fork([&](const os::File& pipe) { work(worker, pipe); });
}

void WorkerPool::work(Worker& worker, const os::File& pipe) const {
    ignoreRepeatedInterruptions();
    const OutputSpool::Capture capture{worker.spool};
    Pulse pulse;
    while (!queue_->isClosed && !isInterrupted()) {
        const std::size_t position = queue_->next++;
        if (position >= batch_.size()) break;
        worker.state->progress = 0;
        worker.state->position = position;
        RunOutcome outcome = batch_.perform(position, {.pulse = pulse, .progress = &worker.state->progress});
        try {
            checkOutput();
        } catch (const Error& error) {
            outcome = batch_.makeFailure(position, fmt::format("{}, on its way through TMPDIR", error.what()));
            std::clearerr(stdout);
        }
        if (outcome.stopsBatch) queue_->isClosed = true;
        const std::string bytes = outcome.toBytes();
        const OutcomeHeader header{position, worker.spool.getEnd(), bytes.size()};
        pipe.write(std::string{reinterpret_cast<const char*>(&header), sizeof header} + bytes);
    }
}

bool WorkerPool::listen(std::chrono::milliseconds timeout) {
    std::vector<Worker*> living;
    std::vector<const os::File*> pipes;
    for (Worker& worker : workers_) {
        if (!worker.process) continue;
        living.push_back(&worker);
        pipes.push_back(&worker.process->getPipe());
    }
    if (living.empty()) return false;
    const std::vector<bool> isReady = os::waitForInput(pipes, timeout);
    for (std::size_t i = 0; i < living.size(); ++i) {
        if (!isReady[i]) continue;
        pipes[i]->readSome(living[i]->unread) ? readOutcomes(*living[i]) : bury(*living[i]);
    }
    return true;
}

void WorkerPool::readOutcomes(Worker& worker) {
    std::string_view rest = worker.unread;
    for (OutcomeHeader header{}; rest.size() >= sizeof header; rest.remove_prefix(sizeof header + header.size)) {
        std::memcpy(&header, rest.data(), sizeof header);
        if (rest.size() < sizeof header + header.size) break;
        note(worker, header.position, RunOutcome::fromBytes(rest.substr(sizeof header, header.size)), header.outputEnd);
    }
    worker.unread.erase(0, worker.unread.size() - rest.size());
}

void WorkerPool::note(Worker& worker, std::size_t position, RunOutcome outcome, OutputSpool::Mark outputEnd) {
    worker.lastReported = position;
    ++finishedCount_;
    if (outcome.status == ExitStatus::Failure) ++failureCount_;
    if (outcome.stopsBatch) queue_->isClosed = true;
    waiting_.emplace(position, Finished{std::move(outcome), &worker.spool, outputEnd});
}

void WorkerPool::bury(Worker& worker) {
    const os::Child::Ending ending = std::exchange(worker.process, nullptr)->wait();
    worker.unread.clear();
    if (const std::optional<std::size_t> position = worker.findOpenRun()) {
        RunOutcome crash = batch_.makeFailure(*position, "the run crashed: its process " + ending.description);
        note(worker, *position, std::move(crash), worker.spool.getEnd());
        if (!queue_->isClosed && queue_->next < batch_.size()) start(worker);
    } else if (!ending.isSuccess) {
        strayEnding_ = ending.description;
    }
}

void WorkerPool::deliverFirst() {
    auto first = waiting_.extract(waiting_.begin());
    Finished& finished = first.mapped();
    printOutput(first.key(), *finished.spool, finished.outputEnd);
    batch_.accept(first.key(), std::move(finished.outcome));
    nextToDeliver_ = first.key() + 1;
}

void WorkerPool::printOutput(std::size_t position, OutputSpool& spool, OutputSpool::Mark end) {
    spool.takeUpTo(end, [&](std::FILE* stream, std::string_view text) { batch_.printOutput(position, stream, text); });
}

/// The run whose turn it is need not end before its output shows.
void WorkerPool::printLiveOutput() {
    for (Worker& worker : workers_) {
        if (worker.findOpenRun() != nextToDeliver_) continue;
        const OutputSpool::Mark end = worker.spool.getEnd();
        // Only if the worker is still at that run is all output up to the mark that run's.
        if (worker.findOpenRun() == nextToDeliver_) printOutput(nextToDeliver_, worker.spool, end);
    }
}

void WorkerPool::showProgress() {
    double underWay = 0;
    for (const Worker& worker : workers_) {
        if (worker.findOpenRun()) underWay += worker.state->progress;
    }
    batch_.showProgress(finishedCount_, underWay, failureCount_);
}

}  // namespace

void runOnWorkers(Batch& batch, std::size_t workerCount) { WorkerPool{batch, workerCount}.run(); }

}  // namespace tickwork::detail
