// An animation holds the journal of its stretch, and the replies that the run gave at some hundred moments to the
// calls that the page makes. page/sources.js answers the page from those.

#include "animation.h"

#include <tickwork/extension/pending_file.h>

#include <map>

#include "driver.h"
#include "journal.h"
#include "layout.h"
#include "overview.h"
#include "rerun.h"
#include "scene.h"
#include "view_page.h"

namespace tickwork::view {
namespace {

constexpr int frameCount = 400;
/// Between the evenly spaced frames, each event gets one too, until so many modules were described.
constexpr std::size_t mostDescriptionsForEvents = 20'000;
constexpr std::size_t eventsInChunk = 4000;
/// A browser cannot hold much more.
constexpr std::uint64_t mostAnimatedEvents = 3'000'000;
constexpr std::size_t mostInspectedModules = 500;
constexpr std::size_t mostLevels = 100;
constexpr int mostLayouts = 200;
/// For the replies about the top level, and as much again for all others. Frames are left out to keep to it.
constexpr std::size_t budgetInBytes = 20 << 20;

/// The bytes that a track may have at that frame. A tenth of the budget is there from the start.
std::size_t getAllowance(int frame) { return budgetInBytes / 10 + budgetInBytes * 9 / 10 * frame / frameCount; }

class Animator final : public detail::Rerun, private LifecycleListener {
public:
    Animator(SimTime start, SimTime end, os::PendingFile& file) : start_(start), end_(end), file_(file) {}

private:
    /// Replies that are stored only when they differ from the one before.
    struct Track {
        std::size_t bytes = 0;
        std::map<std::string, std::string> latest;
    };

    void start(Simulation& simulation) override {
        simulation_ = &simulation;
        simulation.addLifecycleListener(this);
        Rerun::start(simulation);
    }
    /// What is sent in the initialisation belongs to a stretch that begins with the run.
    void lifecycleEvent(LifecycleEvent event) override {
        if (event != LifecycleEvent::PreNetworkInitialize || start_ > simulation_->getTime()) return;
        openJournal(*simulation_, simulation_->getEventNumber() == 0);
    }
    void openJournal(Simulation& simulation, bool isBeforeInitialisation) {
        journal_.emplace(
            simulation,
            control::Journal::Setting{.mostEntries = 2 * eventsInChunk, .mostBytes = SIZE_MAX, .numbersModules = true},
            isBeforeInitialisation);
        firstEvent_ = nextEvent_ = journal_->getFirstEvent();
    }
    void see(Event& event, const Partition& partition) override;
    void drive(Simulation& simulation) override;
    void writeChunk(std::uint64_t lastEvent);
    void addFrame(Simulation& simulation, int frame);
    void addEventFrames(Simulation& simulation, SimTime end, int frame);
    void addLevel(Track& track, Module& level);
    void addReply(Track& track, const char* method, const Module& module, const Json& result);

    Simulation* simulation_ = nullptr;
    SimTime start_;
    SimTime end_;
    os::PendingFile& file_;
    std::optional<control::Journal> journal_;
    std::uint64_t firstEvent_ = 0;
    std::uint64_t nextEvent_ = 0;  ///< The first that is in no chunk yet.
    SimTime lastEventTime_;
    Json chunks_ = Json::array();  ///< The last event of each, and its time.
    Json index_ = Json::array();   ///< The method, the path and the moment of each reply.
    Track topTrack_;
    Track otherTrack_;
    Json snapshots_ = Json::array();  ///< The last event before each frame that has the inspector's replies.
    std::size_t descriptions_ = 0;
    int layouts_ = 0;
    bool isTooLong_ = false;
};

void Animator::see(Event& event, const Partition& partition) {
    if (!journal_) return;
    const std::uint64_t number = partition.getEventNumber();
    if (number - firstEvent_ > mostAnimatedEvents) {
        isTooLong_ = true;
        throw Error(fmt::format("an animation holds {} events at most; choose a shorter stretch", mostAnimatedEvents));
    }
    // This observer comes before the journal, which so has not begun this event's entry.
    if (number - nextEvent_ >= eventsInChunk) writeChunk(number - 1);
    lastEventTime_ = event.getArrivalTime();
}

void Animator::writeChunk(std::uint64_t lastEvent) {
    file_.append(renderPageData("events", journal_->read(std::exchange(nextEvent_, lastEvent + 1))));
    chunks_.push_back({lastEvent, lastEventTime_.sinceEpoch().toSeconds()});
}

void Animator::addReply(Track& track, const char* method, const Module& module, const Json& result) {
    const std::string path = module.getFullPath();
    std::string text = control::dump(result);
    std::string& latest = track.latest[method + path];
    if (latest == text) return;
    track.bytes += text.size();
    const Simulation& simulation = *module.getSimulation();
    index_.push_back({method, path, simulation.getEventNumber(), simulation.getTime().sinceEpoch().toDecimal()});
    file_.append(renderPageData("reply", text));
    latest = std::move(text);
}

void Animator::addLevel(Track& track, Module& level) {
    const Json scene = control::describeScene(level);
    std::string& version = track.latest["version" + level.getFullPath()];
    if (const auto& current = scene["version"].get_ref<const std::string&>(); version != current) {
        version = current;
        Json graph = control::describeGraph(level);
        addLayout(graph, layouts_++ < mostLayouts);
        addReply(track, "graph", level, graph);
    }
    addReply(track, "scene", level, scene);
}

void Animator::addEventFrames(Simulation& simulation, SimTime end, int frame) {
    // The other half of the bytes is kept for the evenly spaced frames.
    while (descriptions_ < mostDescriptionsForEvents &&
           std::max(topTrack_.bytes, otherTrack_.bytes) < getAllowance(frame) / 2) {
        const std::optional<SimTime> next = simulation.getNextEventTime();
        if (!next || *next > end || simulation.step() != StopReason::Reached) return;
        addFrame(simulation, frame);
    }
}

void Animator::addFrame(Simulation& simulation, int frame) {
    const std::size_t allowance = getAllowance(frame);
    const bool isAtEitherEnd = frame == 0 || frame == frameCount;
    Module& network = *simulation.getNetwork();
    if (isAtEitherEnd || topTrack_.bytes < allowance) addLevel(topTrack_, network);
    if (!isAtEitherEnd && otherTrack_.bytes >= allowance) return;
    // Level by level, so that a large network loses its innermost modules first.
    std::vector<Module*> modules{&network};
    for (std::size_t i = 0, levels = 0; i < modules.size(); ++i) {
        Module& module = *modules[i];
        const Json description = control::describeModule(module);
        addReply(otherTrack_, "inspect", module, description);
        bool isCompound = false;
        module.forEachChild([&](Module& child) {
            isCompound = true;
            if (modules.size() < mostInspectedModules) modules.push_back(&child);
        });
        const bool hasInside = isCompound || description["process_count"] != 0 || !description["statistics"].empty();
        if (i > 0 && hasInside && levels++ < mostLevels) addLevel(otherTrack_, module);
    }
    descriptions_ += modules.size();
    snapshots_.push_back(simulation.getEventNumber());
}

void Animator::drive(Simulation& simulation) {
    const std::optional<SimTime> limit = simulation.getTimeLimit();
    if (end_ == SimTime::never() && !limit)
        throw Error("the run has no sim-time-limit, so the stretch needs an end, as in 0s..10s");
    const SimTime start = std::max(start_, simulation.getTime());
    const SimTime end = std::min(end_, limit.value_or(SimTime::never()));
    if (!journal_) {
        control::runEventsUntil(simulation, SimTime::fromTicks(start.ticks() - 1));
        openJournal(simulation, false);
    }
    if (simulation.getTime().ticks() < start.ticks() - 1 || end < start) {
        throw Error(
            fmt::format("the run ends at t={}, before the stretch begins", std::min(simulation.getTime(), end)));
    }
    lastEventTime_ = start;
    file_.append(renderPageStart());
    Json about = control::describeSimulation(simulation);
    Json ending;
    try {
        addFrame(simulation, 0);
        StopReason reason = StopReason::Reached;
        for (int frame = 1; frame <= frameCount && reason == StopReason::Reached; ++frame) {
            const SimTime time = start + Duration::fromTicks((end - start).ticks() * frame / frameCount);
            addEventFrames(simulation, time, frame);
            reason = control::runEventsUntil(simulation, time);
            addFrame(simulation, reason == StopReason::Reached ? frame : frameCount);
        }
    } catch (const Error& error) {
        if (!simulation.hasFailed() || isTooLong_) throw;
        ending = {{"error", error.what()}};
        say(fmt::format("The animation ends with the model's error: {}\n", error.what()));
    }
    writeChunk(simulation.getEventNumber());
    about["start"] = start.sinceEpoch().toDecimal();
    about["limit"] = simulation.getTime().sinceEpoch().toDecimal();
    about["next"] = about["recording"] = nullptr;
    const Json contents{{"about", about},         {"ending", ending},  {"first", firstEvent_},
                        {"chunks", chunks_},      {"replies", index_}, {"paths", journal_->getPaths()},
                        {"snapshots", snapshots_}};
    file_.append(renderPageData("contents", control::dump(contents)) + renderPageEnd());
    conclude();
}

}  // namespace

void writeAnimation(const Config& config, SimTime start, SimTime end, const std::string& path) {
    os::PendingFile file{path};
    if (const auto ending = Animator{start, end, file}.rerun(config)) throw Error(ending->description);
    file.publish();
}

}  // namespace tickwork::view
