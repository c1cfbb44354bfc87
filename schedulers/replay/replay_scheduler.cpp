#include <tickwork/model/registry.h>
#include <tickwork/schedulers/replay_scheduler.h>

#include "replay/live_settings.h"
#include "replay/player.h"

namespace tickwork {
namespace {

const Option replayModeOption{
    {.name = "replay-mode",
     .type = OptionType::String,
     .defaultValue = "exact",
     .doc = "exact fails at the first difference from the live run; stimulus feeds the input to a changed model."}};

bool isStimulus(const Config& config) {
    const std::string mode = *config.getString(replayModeOption);
    if (mode != "exact" && mode != "stimulus") config.find(replayModeOption)->fail("the choices are exact, stimulus");
    return mode == "stimulus";
}

}  // namespace

ReplayScheduler::ReplayScheduler() = default;

ReplayScheduler::~ReplayScheduler() = default;

Config ReplayScheduler::completeConfig(const Config& config) const {
    if (!isStimulus(config)) return config;
    detail::RecordCursor cursor{detail::readRecordingPath(config), "replay"};
    const bool hasSettings = cursor.advance() && cursor.advance() == detail::RecordType::Settings;
    return hasSettings ? detail::addLiveSettings(config, cursor.get<detail::SettingsRecord>()) : config;
}

void ReplayScheduler::setSimulation(Simulation* simulation) {
    SequentialScheduler::setSimulation(simulation);
    player_ = isStimulus(simulation->getConfig()) ? detail::makeStimulusPlayer(*this) : detail::makeExactPlayer(*this);
    simulation->getOutsideInput().replaceBy(*player_);
    simulation->addObserver(player_.get());
    simulation->addLifecycleListener(player_.get());
}

Event* ReplayScheduler::takeNextEvent() {
    return player_->prepareNextEvent() ? SequentialScheduler::takeNextEvent() : nullptr;
}

std::string_view ReplayScheduler::describeIdle() const {
    return getPartition().getFES().peekFirst() != nullptr ? "end of the recording" : Scheduler::describeIdle();
}

std::string ReplayScheduler::str() const {
    return fmt::format("{} of {}", player_->describeMode(), player_->getPath());
}

std::string ReplayScheduler::getSummary() const { return player_->describeProgress(); }

TICKWORK_REGISTER_CLASS(ReplayScheduler);

}  // namespace tickwork
