#include "resources/unit_tracker.h"

#include <tickwork/config/error.h>
#include <tickwork/embedding/simulation.h>

namespace tickwork::queueing {
namespace {

const Option activityRecordingOption{
    {.name = "activity-recording",
     .type = OptionType::Bool,
     .defaultValue = "true",
     .doc = "Whether record-activities covers a resource, as in **.memory.activity-recording = false.",
     .perObject = true}};

constexpr std::int64_t mostNumberedAtOnce = 10'000;

}  // namespace

std::unique_ptr<UnitTracker> UnitTracker::make(const Resource& resource, bool needsNumbers) {
    const Simulation& simulation = *resource.getOwner()->getSimulation();
    const auto* recorder = simulation.findLifecycleListener<ActivityRecorder>();
    if (recorder != nullptr && !*simulation.getConfig().getBool(activityRecordingOption, resource.getFullPath())) {
        recorder = nullptr;
    }
    return recorder != nullptr || needsNumbers ? std::make_unique<UnitTracker>(resource, recorder) : nullptr;
}

UnitTracker::UnitTracker(const Resource& resource, const ActivityRecorder* recorder)
    : resource_(resource),
      recorder_(recorder != nullptr ? recorder->getLink() : nullptr),
      resourcePath_(resource.getFullPath()) {}

void UnitTracker::requireNumberable(std::int64_t amount) const {
    if (amount > mostNumberedAtOnce) {
        throw Error(
            fmt::format("a request for numbered units is limited to {0}, and this one asks {1} for {2}; leave out "
                        "numbersUnits, and set {1}.activity-recording = false",
                        mostNumberedAtOnce, resourcePath_, amount));
    }
}

void UnitTracker::nameCase(Usage& usage, const ProcessRef& process) {
    usage.process = process.getOutermost();
    Module& module = *usage.process.getModule();
    if (!latestModule_ || &*latestModule_ != &module) {
        latestModule_ = module;
        latestPath_ = std::make_shared<const std::string>(module.getFullPath());
    }
    usage.modulePath = latestPath_;
    usage.processName = usage.process.getName();
    usage.processNumber = usage.process.getNumber();
}

std::unique_ptr<Usage> UnitTracker::start(const ProcessRef& process, SimTime requested, std::int64_t amount) {
    auto usage = std::make_unique<Usage>();
    for (; amount > 0 && !freed_.empty(); --amount, freed_.pop()) usage->units.push_back(freed_.top());
    for (; amount > 0; --amount) usage->units.push_back(nextUnused_++);
    usage->requested = requested;
    usage->started = resource_.getOwner()->simTime();
    if (isRecording()) nameCase(*usage, process);
    return usage;
}

void UnitTracker::end(Usage& usage, Activity::Outcome outcome) {
    record(usage, outcome);
    for (const int unit : usage.units) freed_.push(unit);
}

void UnitTracker::record(Usage& usage, Activity::Outcome outcome) const {
    if (!isRecording()) return;
    // A process that was served at once is often named afterwards, when spawn() has returned.
    if (usage.process.isAlive()) usage.processName = usage.process.getName();
    Activity activity{.modulePath = *usage.modulePath,
                      .processName = usage.processName,
                      .processNumber = usage.processNumber,
                      .resourcePath = resourcePath_,
                      .unit = std::nullopt,
                      .requested = usage.requested,
                      .started = usage.started,
                      .ended = std::nullopt,
                      .outcome = outcome};
    if (outcome != Activity::Outcome::Unfinished) activity.ended = resource_.getOwner()->simTime();
    if (usage.units.empty()) (*recorder_)->record(activity);
    for (const int unit : usage.units) {
        activity.unit = unit;
        (*recorder_)->record(activity);
    }
}

void UnitTracker::recordUnserved(const ProcessRef& process, SimTime requested, Activity::Outcome outcome) {
    if (!isRecording()) return;
    Usage usage;
    usage.requested = requested;
    nameCase(usage, process);
    record(usage, outcome);
}

}  // namespace tickwork::queueing
