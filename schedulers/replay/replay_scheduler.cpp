#include <tickwork/model/registry.h>
#include <tickwork/schedulers/replay_scheduler.h>

namespace tickwork {

void ReplayScheduler::setSimulation(Simulation* simulation) {
    SequentialScheduler::setSimulation(simulation);
    playback_.emplace(*this);
}

Event* ReplayScheduler::takeNextEvent() {
    return playback_->prepareNextEvent() ? SequentialScheduler::takeNextEvent() : nullptr;
}

TICKWORK_REGISTER_CLASS(ReplayScheduler);

}  // namespace tickwork
