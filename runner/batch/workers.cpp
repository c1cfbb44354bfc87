#include "workers.h"

#include <fmt/format.h>
#include <tickwork/config/error.h>

#include <atomic>
#include <cstring>
#include <deque>
#include <map>

#include "batch.h"
#include "child.h"
#include "interruption.h"
#include "output_spool.h"
#include "run_process.h"

// A worker forks a process, waits for it to do one run, and passes on the outcome. There is one worker more than there
// are jobs, so that the next run's process is made, and the last one's is taken down, while a run is going.
// With `fresh-process = false`, the process goes on to further runs and passes on their outcomes itself.

namespace tickwork::detail {
namespace {

/// The queue of runs, in shared memory. Each process takes its next run itself, and so never waits for the parent. Only
/// `jobs` processes hold a turn, which is the right to do a run, at any time.
struct RunQueue {
    /// Waits for a turn, notes in `state` that the process holds it, and takes the next run.
    std::optional<std::size_t> take(SharedRunState& state, std::size_t size) {
        turns.acquire();
        state.hasTurn = true;
        return takeNext(size);
    }
    /// For a process that has a turn.
    std::optional<std::size_t> takeNext(std::size_t size) {
        if (isClosed || isInterrupted()) return std::nullopt;
        const std::size_t position = next++;
        return position < size ? std::optional{position} : std::nullopt;
    }
    void endTurn(SharedRunState& state) {
        if (state.stopsBatch) isClosed = true;
        if (state.hasTurn.exchange(false)) turns.release();
    }

    os::Semaphore turns;
    std::atomic<std::size_t> next = 0;
    std::atomic<bool> isClosed = false;
};

/// Comes before the bytes of each outcome in a worker's pipe.
struct OutcomeHeader {
    std::size_t position;
    OutputSpool::Mark outputEnd;
    std::size_t size;
};

/// If a worker's process is killed, it gets a new process and pipe, and keeps its state and its spool.
struct Worker {
    explicit Worker(SharedRunState& itsState) : state(itsState) {}

    /// The run that it has begun and not reported, if any.
    std::optional<std::size_t> findOpenRun() const {
        const std::size_t position = state.position;
        return position != SharedRunState::noPosition && position != lastReported ? std::optional{position}
                                                                                  : std::nullopt;
    }

    SharedRunState& state;
    std::optional<OutputSpool> spool{std::in_place};
    std::optional<os::File> pipe;
    std::optional<os::Child> process;
    std::string unread;
    std::size_t lastReported = SharedRunState::noPosition;
};

/// As many of the jobs as the limit on open files allows.
std::size_t fitJobsToDescriptors(std::size_t jobs) {
    constexpr std::size_t forEachWorker = 3;
    constexpr std::size_t forTheRest = 8;
    const std::size_t free = os::reserveDescriptors(forEachWorker * (jobs + 1) + forTheRest);
    const std::size_t workers = (free - std::min(free, forTheRest)) / forEachWorker;
    if (workers < 2) throw Error("the limit on open files is too low for a study; raise it with ulimit -n");
    if (workers <= jobs) {
        printWarning(
            fmt::format("the limit on open files (ulimit -n) allows {} jobs at a time, not {}", workers - 1, jobs));
    }
    return workers - 1;
}

class WorkerPool {
public:
    WorkerPool(Batch& batch, std::size_t jobs)
        : batch_(batch), jobs_(jobs), states_(os::makeShared<SharedRunState>(jobs + 1)) {
        queue_->next = nextToDeliver_ = finishedCount_ = batch.getRoundStart();
        for (std::size_t i = 0; i <= jobs; ++i) workers_.emplace_back(states_[static_cast<std::ptrdiff_t>(i)]);
    }

    void run();

private:
    struct Finished {
        RunOutcome outcome;
        OutputSpool* spool;
        OutputSpool::Mark outputEnd;
    };

    void start(Worker& worker);
    void work(Worker& worker, const os::File& pipe);
    /// False once all workers have ended.
    bool listen(std::chrono::milliseconds timeout);
    void readOutcomes(Worker& worker);
    void note(Worker& worker, std::size_t position, RunOutcome outcome, OutputSpool::Mark outputEnd);
    void reap(Worker& worker);
    void deliverFirst();
    void printOutput(std::size_t position, OutputSpool& spool, OutputSpool::Mark end);
    void printLiveOutput();
    void showProgress();

    Batch& batch_;
    std::size_t jobs_;
    std::shared_ptr<RunQueue[]> queueMemory_ = os::makeShared<RunQueue>();
    RunQueue* queue_ = queueMemory_.get();
    std::shared_ptr<SharedRunState[]> states_;
    std::deque<Worker> workers_;
    /// Finished runs, by position, that wait for the earlier ones to be delivered.
    std::map<std::size_t, Finished> waiting_;
    std::size_t nextToDeliver_ = 0;
    std::size_t finishedCount_ = 0;
    std::size_t failureCount_ = 0;
};

void WorkerPool::run() {
    for (Worker& worker : workers_) start(worker);
    // The turns are released only once all workers exist, so that a limit on processes fails before any run starts.
    for (std::size_t job = 0; job < jobs_; ++job) queue_->turns.release();
    for (Stopwatch sinceUpdate; listen(MonitorThread::interval);) {
        while (waiting_.contains(nextToDeliver_)) deliverFirst();
        if (sinceUpdate.read() < MonitorThread::interval) continue;
        sinceUpdate = {};
        printLiveOutput();
        showProgress();
    }
    while (!waiting_.empty()) deliverFirst();
}

void WorkerPool::start(Worker& worker) {
    eraseStatusLine();
    std::pair<os::File, os::File> pipe = os::File::createPipe();
    worker.pipe.emplace(std::move(pipe.first));
    worker.process.emplace([&] { work(worker, pipe.second); });
}

void WorkerPool::work(Worker& worker, const os::File& pipe) {
    ignoreRepeatedInterruptions();
    // Close the other workers' files, so that a run sees no more descriptors than it needs.
    for (Worker& each : workers_) {
        each.pipe.reset();
        if (&each != &worker) each.spool.reset();
    }
    const os::File console = os::File::duplicate(stderr);
    const OutputSpool::Capture capture{*worker.spool};
    SharedRunState& state = worker.state;
    RunProcesses processes{batch_, state, console.getDescriptor()};
    const auto send = [&](const std::string& outcome) {
        const OutcomeHeader header{state.position, worker.spool->getEnd(), outcome.size()};
        pipe.write(std::string{reinterpret_cast<const char*>(&header), sizeof header} + outcome);
    };
    const RunSource source{.takeFirst = [&] { return queue_->take(state, batch_.size()); },
                           .takeNext = [&] { return queue_->takeNext(batch_.size()); },
                           .send = send,
                           .endTurn = [&] { queue_->endTurn(state); }};
    while (const auto outcome = processes.perform(source)) {
        source.endTurn();
        send(*outcome);
    }
    source.endTurn();
}

bool WorkerPool::listen(std::chrono::milliseconds timeout) {
    std::vector<Worker*> living;
    std::vector<const os::File*> pipes;
    for (Worker& worker : workers_) {
        if (!worker.process) continue;
        living.push_back(&worker);
        pipes.push_back(&*worker.pipe);
    }
    if (living.empty()) return false;
    const std::vector<bool> isReady = os::waitForInput(pipes, timeout);
    for (std::size_t i = 0; i < living.size(); ++i) {
        if (!isReady[i]) continue;
        pipes[i]->readSome(living[i]->unread) ? readOutcomes(*living[i]) : reap(*living[i]);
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
    waiting_.emplace(position, Finished{std::move(outcome), &*worker.spool, outputEnd});
}

void WorkerPool::reap(Worker& worker) {
    const os::Child::Ending ending = worker.process->wait();
    worker.process.reset();
    worker.unread.clear();
    const std::optional<std::size_t> position = worker.findOpenRun();
    if (position) {
        RunOutcome crash = batch_.makeCrash(*position, "the run crashed: its worker process " + ending.description);
        note(worker, *position, std::move(crash), worker.spool->getEnd());
    } else if (!ending.isSuccess) {
        printWarning(fmt::format("a worker process {} between two runs", ending.description));
    }
    queue_->endTurn(worker.state);
    if (position && !queue_->isClosed && queue_->next < batch_.size()) start(worker);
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

/// Prints what the earliest unfinished run has written so far.
void WorkerPool::printLiveOutput() {
    for (Worker& worker : workers_) {
        if (worker.findOpenRun() != nextToDeliver_) continue;
        const OutputSpool::Mark end = worker.spool->getEnd();
        // If the worker has moved on meanwhile, some output before `end` may be that of its next run.
        if (worker.findOpenRun() == nextToDeliver_) printOutput(nextToDeliver_, *worker.spool, end);
    }
}

void WorkerPool::showProgress() {
    double underWay = 0;
    for (const Worker& worker : workers_) {
        if (worker.findOpenRun()) underWay += worker.state.progress;
    }
    batch_.showProgress(finishedCount_, underWay, failureCount_);
}

}  // namespace

void runOnWorkers(Batch& batch, std::size_t jobs) { WorkerPool{batch, fitJobsToDescriptors(jobs)}.run(); }

}  // namespace tickwork::detail
