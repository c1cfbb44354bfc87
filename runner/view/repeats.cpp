#include "repeats.h"

#include <fcntl.h>
#include <tickwork/embedding/results.h>
#include <tickwork/extension/checkpoints.h>
#include <tickwork/schedulers/replay_scheduler.h>
#include <unistd.h>

#include <cstdlib>

#include "interruption.h"
#include "json_string.h"
#include "rerun.h"
#include "run_client.h"
#include "session.h"

namespace tickwork::view {
namespace {

constexpr const char* copyName = "repeat.rec";

/// Any scheduler but these may let the wall clock or another party decide where outside input enters.
bool needsRecording(const Config& config) {
    const std::unique_ptr<Scheduler> made = Scheduler::make(config);
    const Scheduler& scheduler = *made;
    if (dynamic_cast<const ReplayScheduler*>(&scheduler) != nullptr) return false;
    const bool isSequential =
        typeid(scheduler) == typeid(SequentialScheduler) || !listSequentialEntries(config).empty();
    return !isSequential || findRecordingPath(config);
}

std::filesystem::path makeTemporaryFolder() {
    std::string path = std::filesystem::temp_directory_path() / "tickwork-view-XXXXXX";
    if (::mkdtemp(path.data()) == nullptr) os::failTo(fmt::format("make '{}'", path), errno);
    return path;
}

void serveRepeat(const Config& config, int socket) {
    // The browser's connections would stay open for as long as this process holds them.
    for (int descriptor = STDERR_FILENO + 1; descriptor < socket; ++descriptor) ::close(descriptor);
    ::closefrom(socket + 1);
    const int nothing = os::attemptTo("open /dev/null", [] { return ::open("/dev/null", O_RDWR); });
    for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) ::dup2(nothing, descriptor);

    Simulation simulation{config};
    simulation.getCheckpoints().switchOff();
    simulation.getResults().setVectorRetention(VectorRetention::None);
    control::Session session{simulation, socket};
    try {
        simulation.build();
        session.serveUntilStart();
        simulation.initialize();
        session.run();
    } catch (const std::exception& error) {
        session.conclude({error.what()}, {});
    }
    os::exitAtOnce(EXIT_SUCCESS);
}

class CrashSearch final : public detail::Rerun {
public:
    explicit CrashSearch(double seconds) : limit_(seconds) {}

private:
    void see(Event& /*event*/, const Partition& /*partition*/) override {
        if (stopwatch_.read() > limit_ || detail::isInterrupted()) conclude();
    }

    detail::Seconds limit_;
    detail::Stopwatch stopwatch_;
};

}  // namespace

std::vector<CommandLineEntry> listSequentialEntries(const Config& config) {
    if (!Scheduler::make(config)->getClassName().ends_with("::ParallelScheduler")) return {};
    return {{"scheduler-class", "SequentialScheduler"}};
}

Repeats::Repeats(const ConfigLoader& load) {
    const Config given = load({});
    liveEntries_ = listSequentialEntries(given);
    std::vector<CommandLineEntry> entries = liveEntries_;
    const bool isRecordingChosen = given.find(*Option::find("record-input")) != nullptr;
    if (needsRecording(given)) {
        folder_ = makeTemporaryFolder();
        const auto fileEntry = [this](const char* name) {
            return CommandLineEntry{"input-recording-file", detail::jsonString((*folder_ / name).string())};
        };
        entries = {{"scheduler-class", "ReplayScheduler"}, {"replay-mode", "exact"}, fileEntry(copyName)};
        if (!isRecordingChosen) {
            liveEntries_.insert(liveEntries_.end(),
                                {{"record-input", "true"}, {"input-recording-events", "0"}, fileEntry("live.rec")});
        }
    }
    entries.push_back({"record-input", "false"});
    config_ = load(entries);
}

Repeats::~Repeats() {
    std::error_code ignored;
    if (folder_) remove_all(*folder_, ignored);
}

void Repeats::learnOfLiveRun(const std::optional<std::string>& recording, bool hasDevices) {
    recording_ = recording;
    if (recording || (!areReplays() && !hasDevices)) return;
    obstacle_ = "this run deals with the outside world, so going back needs --record-input=true";
}

void Repeats::copyRecording() const {
    if (!areReplays()) return;
    // The live run is still writing its file, and an earlier repeat may still be reading its copy.
    remove(*folder_ / copyName);
    copy_file(recording_.value(), *folder_ / copyName);
}

std::unique_ptr<RunClient> Repeats::start() const {
    if (!obstacle_.empty()) throw Error(obstacle_);
    copyRecording();
    control::SocketPair sockets = control::makeSocketPair();
    const int socket = sockets.second.getDescriptor();
    return std::make_unique<RunClient>(std::move(sockets), [&] { serveRepeat(config_, socket); });
}

std::optional<std::uint64_t> Repeats::findCrash(double seconds) const {
    if (!obstacle_.empty()) return std::nullopt;
    copyRecording();
    const std::optional<detail::RerunEnding> ending = CrashSearch{seconds}.rerun(config_);
    return ending && ending->isFailure && ending->lastEvent > 0 ? std::optional{ending->lastEvent} : std::nullopt;
}

}  // namespace tickwork::view
