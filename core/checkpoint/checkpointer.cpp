#include "checkpointer.h"

#include <tickwork/config/blame.h>

#include "checkpoint_writer.h"
#include "list_items.h"
#include "restorer.h"
#include "result_collection.h"
#include "unlisted_data.h"

#include <boost/algorithm/string/replace.hpp>

#include <condition_variable>
#include <thread>

namespace tickwork {

const Option options::checkpointFile{
    {.name = "checkpoint-file",
     .type = OptionType::Filename,
     .defaultValue = "${resultdir}/${configname}-${iterationvarsf}#${repetition}.state",
     .doc = "Where checkpoints go. `%t` stands for a time of checkpoint-at, and otherwise for `latest`."}};

namespace detail {
namespace {

const Option restoreFromOption{{.name = "restore-from",
                                .type = OptionType::Filename,
                                .doc = "The checkpoint to go on from, in place of initialising."}};
const Option checkpointAtOption{
    {.name = "checkpoint-at",
     .type = OptionType::Custom,
     .doc = "Save a checkpoint after the events of each of these simulated times, as in 10s, 1h."}};
const Option checkpointIntervalOption{{.name = "checkpoint-interval",
                                       .type = OptionType::Time,
                                       .doc = "Save a checkpoint each time this much wall time has passed."}};

constexpr std::string_view momentMark = "%t";
/// Leaves the events some time between two checkpoints.
constexpr Duration shortestInterval = std::chrono::milliseconds{1};

std::vector<SimTime> readCheckpointTimes(const RunContext& run) {
    std::vector<SimTime> times;
    const Entry* entry = run.config.find(checkpointAtOption);
    if (entry == nullptr || entry->isDefault()) return times;
    blame(*entry, [&] {
        for (const std::string& item : splitListItems(entry->value)) {
            const auto time = SimTime::fromTicks(Expression::parse(item).evaluate().toPicoseconds());
            if (time < run.startTime || time.ticks() >= Ticks{1} << 124)
                throw Error(fmt::format("no run comes to t={}", time));
            if (run.timeLimit && time > *run.timeLimit)
                throw Error(fmt::format("sim-time-limit ends the run before t={}", time));
            times.push_back(time);
        }
    });
    std::ranges::sort(times, std::greater{});
    times.erase(std::unique(times.begin(), times.end()), times.end());
    return times;
}

}  // namespace

/// Asks a loop to pause once an interval of wall time is over, from a thread of its own.
class IntervalTimer {
public:
    using Clock = std::chrono::steady_clock;

    IntervalTimer(EventLoop& loop, Clock::duration interval)
        : loop_(loop), interval_(interval), thread_([this](const std::stop_token& stop) { watch(stop); }) {}

    /// The timer asks for a pause only while it is armed.
    void setArmed(bool isArmed) {
        const std::lock_guard lock{mutex_};
        isArmed_ = isArmed;
        ringIfDue();
    }
    void restart() {
        const std::lock_guard lock{mutex_};
        due_ = Clock::now() + interval_;
        changed_.notify_one();
    }

private:
    void ringIfDue() {
        if (isArmed_ && Clock::now() >= due_) loop_.raise(EventLoop::Pause);
    }
    void watch(const std::stop_token& stop) {
        for (std::unique_lock lock{mutex_}; !stop.stop_requested();) {
            const Clock::time_point due = due_;
            const auto isRestarted = [&] { return due_ != due; };
            if (changed_.wait_until(lock, stop, due, isRestarted)) continue;
            ringIfDue();
            changed_.wait(lock, stop, isRestarted);
        }
    }

    EventLoop& loop_;
    Clock::duration interval_;
    Clock::time_point due_ = Clock::now() + interval_;
    bool isArmed_ = false;
    std::mutex mutex_;
    std::condition_variable_any changed_;
    std::jthread thread_;
};

Checkpointer::Checkpointer(Network& network, Partitions& partitions, Fingerprint* fingerprint, WhileStill whileStill)
    : whileStill_(std::move(whileStill)),
      network_(network),
      partitions_(partitions),
      fingerprint_(fingerprint),
      loop_(partitions.getMain().getLoop()),
      source_(network.run.config.getString(restoreFromOption)),
      times_(readCheckpointTimes(network.run)),
      seedSetOfBuild_(network.streams.getSeedSet()) {
    const Config& config = network.run.config;
    if (const auto interval = config.getPicoseconds(checkpointIntervalOption)) {
        if (*interval <= 0) config.find(checkpointIntervalOption)->fail("an interval must be above zero");
        interval_ = std::clamp(Duration::fromTicks(*interval), shortestInterval, Duration{std::chrono::years{100}})
                        .to<IntervalTimer::Clock::duration>();
    }
    areOn_ = asksForCheckpoints(config);
    if (areOn_) setFile(*config.getString(options::checkpointFile));
}

Checkpointer::~Checkpointer() = default;

void Checkpointer::switchOff() {
    areOn_ = false;
    times_.clear();
    interval_.reset();
}

void Checkpointer::setFile(std::string path) { file_ = std::filesystem::absolute(path); }

std::string Checkpointer::nameFile(std::string_view moment) const {
    const std::filesystem::path path{file_};
    return path.parent_path() / boost::replace_all_copy(path.filename().string(), momentMark, moment);
}

void Checkpointer::explainRestoring(const std::function<void()>& step) const try {
    step();
} catch (const Error& error) {
    throw Error(fmt::format("cannot restore {}: {}", restoredName_, error.what()));
}

void Checkpointer::open(const std::string& path) {
    std::string name = fmt::format("'{}'", path);
    if (!isRestoring() || name != restoredName_)
        beginRestoring(std::move(name), [&] { return CheckpointFile::open(path); });
}

void Checkpointer::openBytes(std::string_view bytes) {
    beginRestoring("the snapshot", [bytes] { return CheckpointFile::view(bytes); });
}

void Checkpointer::beginRestoring(std::string name, const std::function<CheckpointFile()>& read) {
    close();
    restoredName_ = std::move(name);
    explainRestoring([&] { restorer_ = std::make_unique<Restorer>(read(), network_); });
    // What is drawn while building, such as a random graph, must come out as it did.
    if (network_.tree.getRoot() == nullptr) network_.streams.reseed(restorer_->getSavedRun().seedSetOfBuild);
}

void Checkpointer::close() { restorer_.reset(); }

void Checkpointer::checkAndStart(TieOrder tieOrder, const std::function<void()>& start) {
    explainRestoring([&] {
        restorer_->check(tieOrder, fingerprint_ != nullptr);
        start();
    });
}

void Checkpointer::prepare() {
    VectorHistory& history = SavedResults::historyOf(resultsOf(network_));
    const bool maySave = areOn_ || (expectsSaving_ && network_.tree.isAllListed());
    history.setWanted(maySave);
    if (maySave) network_.tree.extensions.get<UnlistedData>(network_);
    if (areOn_) history.keepAllIn(std::filesystem::path{file_}.parent_path());
    if (!isRestoring()) return;

    restorer_->apply(fingerprint_);
    partitions_.noteRestored();
    const SavedRun& savedRun = restorer_->getSavedRun();
    std::erase_if(times_, [&](SimTime time) { return time <= savedRun.time; });
    seedSetOfBuild_ = savedRun.seedSetOfBuild;
}

void Checkpointer::start() {
    if (!areOn_) return;
    writeProcessState(true, "checkpoints are asked for, and this model cannot be saved");
    if (interval_) timer_ = std::make_unique<IntervalTimer>(loop_, *interval_);
}

std::string Checkpointer::writeProcessState(bool checksAllInputs, std::string_view failure) {
    const RunContext& run = network_.run;
    SavedRun savedRun;
    savedRun.time = partitions_.getTime();
    savedRun.label = label_;
    savedRun.startTime = run.startTime;
    savedRun.warmupEnd = run.warmupEnd;
    savedRun.tieOrder = *run.tieOrder;
    savedRun.seedSet = network_.streams.getSeedSet();
    savedRun.seedSetOfBuild = seedSetOfBuild_;
    savedRun.sharedGeneratorCount = network_.streams.countShared();
    savedRun.sharedGenerators = network_.streams.saveShared();
    if (fingerprint_ != nullptr) savedRun.fingerprint = fingerprint_->getSum();
    partitions_.forEach([&savedRun](ModelPartition& partition) {
        savedRun.schedulingCalls = std::max(savedRun.schedulingCalls, partition.getTies().countCalls());
        savedRun.events += partition.getEventNumber();
        for (const SenderRank rank : partition.changes->gone)
            savedRun.goneModules.push_back(static_cast<std::uint32_t>(rank));
    });
    CheckpointWriter writer{network_, partitions_, std::move(savedRun), checksAllInputs};
    std::string state = writer.writeAll();
    std::string refusals;
    for (const std::string& each : partitions_.gather(writer.describeRefusals(), true)) {
        if (refusals.find(each) == std::string::npos) refusals += each;
    }
    if (!refusals.empty()) throw Error(fmt::format("{}:{}", failure, refusals));
    return state;
}

void Checkpointer::save(const std::string& path, VectorSidecar* sidecar) {
    const std::string failure = fmt::format("cannot save '{}' at t={}", path, partitions_.getTime());
    const std::vector<std::string> states = partitions_.gather(writeProcessState(false, failure));
    std::string cause;
    try {
        Results& results = resultsOf(network_);
        if (!states.empty())
            writeCheckpointFile(path, states, SavedResults::historyOf(results), results.getData(), sidecar);
    } catch (const std::filesystem::filesystem_error& error) {
        cause = error.code().message();
    } catch (const Error& error) {
        cause = error.what();
    }
    cause = partitions_.allGather(cause).front();
    if (!cause.empty()) throw Error(fmt::format("{}: {}", failure, cause));
}

std::string Checkpointer::saveToMemory() {
    const std::vector<std::string> states =
        partitions_.gather(writeProcessState(false, fmt::format("cannot save at t={}", partitions_.getTime())));
    Results& results = resultsOf(network_);
    // Under MPI, only the first process has all the states and the vectors.
    std::string bytes =
        states.empty() ? "" : encodeCheckpoint(states, SavedResults::historyOf(results), results.getData());
    return std::move(partitions_.gather(std::move(bytes), true).front());
}

VectorSidecar* Checkpointer::getSidecar() {
    return SavedResults::historyOf(resultsOf(network_)).isAppendOnly() ? &sidecar_ : nullptr;
}

void Checkpointer::saveLatest() {
    if (!areOn_) throw Error("no checkpoint option is set, so there is no file for the latest checkpoint");
    whileStill_([this] { save(getLatestFile(), getSidecar()); });
    hasSavedAtStop_ = true;
}

bool Checkpointer::trySavingLatest() try {
    save(getLatestFile(), getSidecar());
    return true;
} catch (const Error& error) {
    const Module& root = *network_.tree.getRoot();
    if (root.getPartition().isLocal()) writeWarning(root, error.what());
    return false;
}

std::optional<StopReason> Checkpointer::alignClocks(bool& isHalted) {
    while (!partitions_.isEven()) {
        loop_.lower(EventLoop::OutOfTime);
        const StopReason reason = partitions_.runPausably(partitions_.getTime(), false).reason;
        isHalted |= reason == StopReason::Halted;
        if (reason == StopReason::Ended || loop_.hasReachedTimeLimit()) return reason;
    }
    return std::nullopt;
}

StopReason Checkpointer::run(std::optional<SimTime> target) {
    if (!areOn_) return partitions_.run(target);
    for (;;) {
        const bool isPlanned = !times_.empty() && (!target || times_.back() <= *target);
        if (timer_) timer_->setArmed(true);
        const auto [reason, isPaused] = [&] {
            const Finally disarm{[this] {
                if (timer_) timer_->setArmed(false);
                loop_.lower(EventLoop::Pause);
            }};
            // A run without a target ends with its last event, and a checkpoint must not prolong it.
            return partitions_.runPausably(isPlanned ? times_.back() : target, isPlanned && !target);
        }();
        const bool isOutOfTime = reason == StopReason::Limit && !loop_.hasReachedTimeLimit();
        bool isHalted = false;
        if (isOutOfTime || (isPaused && reason == StopReason::Reached)) {
            if (const std::optional<StopReason> end = alignClocks(isHalted)) return *end;
            loop_.catchUp();
            const bool isSaved = trySavingLatest();
            if (isOutOfTime) {
                hasSavedAtStop_ = isSaved;
                loop_.raise(EventLoop::OutOfTime);
                return reason;
            }
            if (timer_) timer_->restart();
            if (isHalted) return StopReason::Halted;
            continue;
        }
        const bool hasArrived = reason == StopReason::Reached || reason == StopReason::Limit;
        if (!isPlanned || !hasArrived) return reason;
        if (const SimTime time = times_.back(); time == partitions_.getTime()) {
            loop_.catchUp();
            save(nameFile(time.str()));
        } else {
            writeWarning(*network_.tree.getRoot(),
                         fmt::format("no checkpoint is saved at t={}, as no event is left", time));
        }
        times_.pop_back();
        if (reason == StopReason::Limit) return reason;
    }
}

std::optional<StopReason> Checkpointer::runUpToNextEvent() {
    while (!times_.empty()) {
        const Event* next = loop_.getPartition().getFES().peekFirst();
        if (next == nullptr || (next->getArrivalTime() <= times_.back() && !next->isStop())) break;
        if (const StopReason reason = run(times_.back()); reason != StopReason::Reached) return reason;
    }
    return std::nullopt;
}

}  // namespace detail

bool asksForCheckpoints(const Config& config) {
    const auto isSet = [&config](const Option& option) {
        return config.find(option) != nullptr && !config.find(option)->isDefault();
    };
    return isSet(detail::checkpointAtOption) || isSet(detail::checkpointIntervalOption) ||
           isSet(options::checkpointFile);
}

static detail::SavedRun readSavedRun(const std::string& path) try {
    const auto file = detail::CheckpointFile::open(path);
    std::string_view state = file.getProcessStates().front();
    return decode<detail::SavedRun>(state);
} catch (const Error& error) {
    throw Error(fmt::format("cannot read '{}': {}", path, error.what()));
}

std::string readCheckpointLabel(const std::string& path) { return readSavedRun(path).label; }

SimTime readCheckpointTime(const std::string& path) { return readSavedRun(path).time; }

}  // namespace tickwork
