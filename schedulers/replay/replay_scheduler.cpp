

#include <tickwork/embedding/results.h>
#include <tickwork/model/registry.h>
#include <tickwork/schedulers/replay_scheduler.h>

#include "replay/recording_file.h"

#include <unordered_map>

namespace tickwork {

class ReplayScheduler::Player final : public InputSource, public EventObserver, public LifecycleListener {
public:
    explicit Player(Scheduler& scheduler)
        : scheduler_(scheduler),
          simulation_(*scheduler.getSimulation()),
          input_(simulation_.getOutsideInput()),
          reader_(detail::readRecordingPath(simulation_.getConfig())),
          next_(reader_.readBatch()) {
        input_.replaceBy(*this);
        simulation_.addObserver(this);
        simulation_.addLifecycleListener(this);
    }

    /// Schedules the input that came at this point of the live run. False if the first pending event is not to be
    /// taken, as the live run ended before it; the time is then that run's last.
    bool prepareNextEvent();
    const std::string& getPath() const { return reader_.getPath(); }
    std::string describeProgress() const;

private:
    void supplyInput(InputPlace place) override;
    void eventStarting(Event& event, const Partition& partition) override;
    void lifecycleEvent(LifecycleEvent event) override;

    /// The next point at which the live run's progress is known.
    detail::Progress getMilestone() const { return next_ ? next_->after : reader_.getLastProgress(); }
    bool isAtEnd() const { return !next_ && progress_.events >= getMilestone().events; }
    void supply(const detail::RecordedCall& recorded);
    PortKey findPort(const detail::RecordedCall::PortName& name) const;
    [[noreturn]] void diverge(std::string_view how) const;

    Scheduler& scheduler_;
    Simulation& simulation_;
    OutsideInput& input_;
    detail::RecordingReader reader_;
    std::optional<detail::InputBatch> next_;
    detail::Progress progress_;
    std::uint64_t lastAgreement_ = 0;  ///< Up to this event the run is known to be the recorded one.
    std::uint64_t supplied_ = 0;
    std::unordered_map<std::uint32_t, PortKey> portsByNumber_;
};

void ReplayScheduler::Player::lifecycleEvent(LifecycleEvent event) {
    if (event != LifecycleEvent::PreNetworkInitialize) return;
    const detail::ModelRecord& recorded = reader_.getModel();
    const auto built = detail::ModelRecord::of(simulation_);
    if (built.hash == recorded.hash) return;
    const bool looksAlike = built.network == recorded.network && built.modules == recorded.modules;
    throw Error(fmt::format("cannot replay '{}': it was made with another model, {} with {} modules; this {}",
                            getPath(), recorded.network, recorded.modules,
                            looksAlike ? "one differs in the name or type of a module or a port"
                                       : fmt::format("is {} with {}", built.network, built.modules)));
}

void ReplayScheduler::Player::supplyInput(InputPlace place) {
    while (next_ && next_->after.events == progress_.events && next_->place == place) {
        const detail::InputBatch batch = *std::exchange(next_, reader_.readBatch());
        for (const detail::RecordedCall& recorded : batch.calls) supply(recorded);
    }
}

void ReplayScheduler::Player::supply(const detail::RecordedCall& recorded) {
    ++supplied_;
    if (recorded.isCancel) return input_.supply({.key = recorded.key});

    if (recorded.portName) portsByNumber_[recorded.port] = findPort(*recorded.portName);
    Port* port = input_.findPort(portsByNumber_[recorded.port]);
    if (port == nullptr) diverge("a port that the live run still had is gone");
    if (recorded.time < simulation_.getTime()) diverge(fmt::format("input for t={} is in the past", recorded.time));

    std::string_view bytes = recorded.message;
    port->getMessageType().requireEncodable("a replay");
    AnyMessage message;
    try {
        message = AnyMessage::decode(port->getMessageType(), bytes);
        if (!bytes.empty()) throw Error("bytes are left over");
    } catch (const Error& error) {
        diverge(fmt::format("the input for {} does not fit its type: {}", port->getFullPath(), error.what()));
    }
    input_.supply({port, recorded.key, recorded.time, recorded.period, message.view()});
}

PortKey ReplayScheduler::Player::findPort(const detail::RecordedCall::PortName& name) const {
    const Port* port = nullptr;
    try {
        port = &simulation_.find<Port>(name.path);
    } catch (const Error& error) {
        diverge(error.what());
    }
    if (port->getMessageType().getName() != name.messageType) {
        diverge(fmt::format("there is no port {} for {}", name.path, name.messageType));
    }
    return port->getKey();
}

void ReplayScheduler::Player::eventStarting(Event& event, const Partition& /*partition*/) {
    progress_.add(event);
    const detail::Progress milestone = getMilestone();
    if (progress_.events != milestone.events) return;
    if (progress_.hash != milestone.hash) diverge("an event differs in its time, port or message");
    lastAgreement_ = progress_.events;
}

bool ReplayScheduler::Player::prepareNextEvent() {
    supplyInput(input_.getPlace());
    const Event* first = scheduler_.getPartition().getFES().peekFirst();
    if (!isAtEnd()) {
        if (progress_.events >= getMilestone().events) diverge("the model's own calls of its handle differ");
        if (first == nullptr) diverge("no event is left, where the live run went on");
        return true;
    }

    if (!reader_.getEnd()) {
        simulation_.getResults().markPartial("the recording is cut short");
        return false;
    }
    const SimTime end = reader_.getEnd()->time;
    if (first != nullptr && first->getArrivalTime() <= end) {
        const Port* port = first->getPort();
        if (first->isStop() || (port != nullptr && port->getKind() == MemberKind::Collector)) return true;
        if (first->getArrivalTime() < end) diverge("an event is pending that the live run did not have");
    }
    const Wait moveTime{scheduler_, [end] { return end; }};
    return false;
}

std::string ReplayScheduler::Player::describeProgress() const {
    const std::string done = fmt::format("Replayed {} outside calls from {}", supplied_, getPath());
    if (!isAtEnd()) {
        return fmt::format("{}, up to event #{} of {}", done, progress_.events, reader_.getLastProgress().events);
    }
    if (!reader_.getEnd()) return fmt::format("{}, which is cut short at event #{}", done, progress_.events);
    return fmt::format("{}, to the end of the live run ({})", done, reader_.getEnd()->cause);
}

void ReplayScheduler::Player::diverge(std::string_view how) const {
    throw Error(
        fmt::format("the replay has diverged from '{}' since event #{}: {}; the model, its parameters and its seed "
                    "must be those of the live run, and all outside input must come through a handle or inject()",
                    getPath(), lastAgreement_, how));
}

ReplayScheduler::ReplayScheduler() = default;

ReplayScheduler::~ReplayScheduler() = default;

void ReplayScheduler::setSimulation(Simulation* simulation) {
    SequentialScheduler::setSimulation(simulation);
    player_ = std::make_unique<Player>(*this);
}

Event* ReplayScheduler::takeNextEvent() {
    return player_->prepareNextEvent() ? SequentialScheduler::takeNextEvent() : nullptr;
}

std::string ReplayScheduler::str() const { return "replay of " + player_->getPath(); }

std::string ReplayScheduler::getSummary() const { return player_->describeProgress(); }

TICKWORK_REGISTER_CLASS(ReplayScheduler);

}  // namespace tickwork
