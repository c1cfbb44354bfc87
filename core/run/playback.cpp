#include <tickwork/embedding/results.h>
#include <tickwork/extension/recording.h>
#include <tickwork/extension/scheduler.h>

#include "inbox.h"
#include "network.h"
#include "recording_file.h"

#include <unordered_map>

namespace tickwork {

class Playback::Player final : public detail::InputTap, public EventObserver, public LifecycleListener {
public:
    explicit Player(Scheduler& scheduler)
        : scheduler_(scheduler),
          simulation_(*scheduler.getSimulation()),
          reader_(detail::readRecordingPath(simulation_.getConfig())),
          next_(reader_.readBatch()) {
        simulation_.getHandle();
        getInbox().setTap(*this, true);
        simulation_.addObserver(this);
        simulation_.addLifecycleListener(this);
    }

    bool prepareNextEvent();
    const std::string& getPath() const { return reader_.getPath(); }
    std::string describeProgress() const;

private:
    using KeyState = detail::KeyState;

    void admitting(detail::Gap gap, std::span<detail::Call> calls) override;
    void noteOwnKey(const std::shared_ptr<KeyState>& key) override { remember(key); }
    void eventStarting(Event& event, const Partition& partition) override;
    void lifecycleEvent(LifecycleEvent event) override;

    detail::Inbox& getInbox() const { return *simulation_.getInbox(); }
    /// The next point at which the live run's progress is known.
    detail::Progress getMilestone() const { return next_ ? next_->after : reader_.getLastProgress(); }
    bool isAtEnd() const { return !next_ && progress_.events >= getMilestone().events; }
    void supply(const detail::RecordedCall& recorded);
    void remember(const std::shared_ptr<KeyState>& key);
    detail::PortKey findPort(const detail::RecordedCall::PortName& name);
    [[noreturn]] void diverge(std::string_view how) const;

    Scheduler& scheduler_;
    Simulation& simulation_;
    detail::RecordingReader reader_;
    std::optional<detail::InputBatch> next_;
    detail::Progress progress_;
    std::uint64_t lastAgreement_ = 0;  ///< Up to this event the run is known to be the recorded one.
    std::uint64_t supplied_ = 0;
    std::unordered_map<std::uint32_t, detail::PortKey> portsByNumber_;
    std::unordered_map<std::string, detail::PortKey> portsByPath_;
    std::unordered_map<std::uint64_t, std::weak_ptr<KeyState>> keys_;
    std::size_t pruneKeysAt_ = 0;
};

void Playback::Player::lifecycleEvent(LifecycleEvent event) {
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

void Playback::Player::admitting(detail::Gap gap, std::span<detail::Call> /*calls*/) {
    while (next_ && next_->after.events == progress_.events && next_->gap == gap &&
           next_->ownCalls == getInbox().countOwnCalls()) {
        const detail::InputBatch batch = *std::exchange(next_, reader_.readBatch());
        for (const detail::RecordedCall& recorded : batch.calls) supply(recorded);
    }
}

void Playback::Player::supply(const detail::RecordedCall& recorded) {
    ++supplied_;
    detail::Call call;
    if (recorded.isCancel) {
        const auto found = keys_.find(recorded.key.value_or(0));
        call.key = found != keys_.end() ? found->second.lock() : nullptr;
        call.type = detail::Call::Type::Cancel;
        if (call.key && call.key->settle(KeyState::Status::Cancelled)) getInbox().accept(call);
        return;
    }

    if (recorded.portName) portsByNumber_[recorded.port] = findPort(*recorded.portName);
    call.port = portsByNumber_[recorded.port];
    const Port* port = simulation_.getTree().getPorts().find(call.port);
    if (port == nullptr) diverge("a port that the live run still had is gone");
    if (recorded.time < simulation_.getTime()) diverge(fmt::format("input for t={} is in the past", recorded.time));
    call.time = recorded.time;
    call.period = recorded.period.value_or(Duration{});

    std::string_view bytes = recorded.message;
    port->getMessageType().requireEncodable("a replay");
    try {
        call.message = AnyMessage::decode(port->getMessageType(), bytes);
        if (!bytes.empty()) throw Error("bytes are left over");
    } catch (const Error& error) {
        diverge(fmt::format("the input for {} does not fit its type: {}", port->getFullPath(), error.what()));
    }
    if (recorded.key) {
        call.key = std::make_shared<KeyState>();
        call.key->id = *recorded.key;
        remember(call.key);
    }
    getInbox().accept(call);
}

void Playback::Player::remember(const std::shared_ptr<KeyState>& key) {
    if (keys_.size() >= pruneKeysAt_) {
        std::erase_if(keys_, [](const auto& entry) { return entry.second.expired(); });
        pruneKeysAt_ = 2 * keys_.size() + 64;
    }
    keys_[key->id] = key;
}

detail::PortKey Playback::Player::findPort(const detail::RecordedCall::PortName& name) {
    const auto lookUp = [&] { return simulation_.getTree().getPorts().find(portsByPath_[name.path]); };
    if (lookUp() == nullptr) {
        // All ports of the module at once, as a port vector may be long.
        const Module* module = nullptr;
        try {
            module = &simulation_.find(name.path.substr(0, name.path.rfind('.')));
        } catch (const Error& error) {
            diverge(error.what());
        }
        module->forEachMember([this](const Member& member) {
            if (const auto* port = dynamic_cast<const Port*>(&member))
                portsByPath_[port->getFullPath()] = port->getKey();
        });
    }
    const Port* port = lookUp();
    if (port == nullptr || port->getMessageType().getName() != name.messageType) {
        diverge(fmt::format("there is no port {} for {}", name.path, name.messageType));
    }
    portsByPath_.erase(name.path);
    return port->getKey();
}

void Playback::Player::eventStarting(Event& event, const Partition& /*partition*/) {
    progress_.add(event);
    const detail::Progress milestone = getMilestone();
    if (progress_.events != milestone.events) return;
    if (progress_.hash != milestone.hash) diverge("an event differs in its time, port or message");
    lastAgreement_ = progress_.events;
}

bool Playback::Player::prepareNextEvent() {
    admitting(detail::Gap::BetweenEvents, {});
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

std::string Playback::Player::describeProgress() const {
    const std::string done = fmt::format("Replayed {} outside calls from {}", supplied_, getPath());
    if (!isAtEnd()) {
        return fmt::format("{}, up to event #{} of {}", done, progress_.events, reader_.getLastProgress().events);
    }
    if (!reader_.getEnd()) return fmt::format("{}, which is cut short at event #{}", done, progress_.events);
    return fmt::format("{}, to the end of the live run ({})", done, reader_.getEnd()->cause);
}

void Playback::Player::diverge(std::string_view how) const {
    throw Error(
        fmt::format("the replay has diverged from '{}' since event #{}: {}; the model, its parameters and its seed "
                    "must be those of the live run, and all outside input must come through a handle or inject()",
                    getPath(), lastAgreement_, how));
}

Playback::Playback(Scheduler& scheduler) : player_(std::make_unique<Player>(scheduler)) {}

Playback::~Playback() = default;

bool Playback::prepareNextEvent() { return player_->prepareNextEvent(); }

const std::string& Playback::getPath() const { return player_->getPath(); }

std::string Playback::describeProgress() const { return player_->describeProgress(); }

}  // namespace tickwork
