#include <tickwork/embedding/results.h>

#include "replay/event_notes.h"
#include "replay/model_outline.h"
#include "replay/player.h"

namespace tickwork::detail {
namespace {

/// Supplies each call at its place among the events, and fails at the first thing that differs from the live run.
class ExactPlayer final : public Player {
public:
    explicit ExactPlayer(Scheduler& scheduler) : Player(scheduler, true) {}

private:
    bool prepareNextEvent() override;
    void supplyInput(InputPlace place) override;
    void eventStarting(Event& event, const Partition& partition) override;
    void eventEnded(const Partition& /*partition*/) override { hasLastEventReturned_ = true; }
    void lifecycleEvent(LifecycleEvent event) override;

    bool isAtEnd() const override { return progress_.events >= recording_.last.events && !isShortOfEnd(); }
    bool isPastRecording() const override;
    std::string describeMode() const override { return "replay"; }
    std::string describeRest() const override;
    [[noreturn]] void failWithDifference(std::string_view how) const override;

    bool isShortOfEnd() const { return recording_.end && simulation_.getTime() < recording_.end->time; }
    void requireSameModel();
    void compareWithNote(Event& event, const EventNote& expected);
    /// Fails the replay if the live run had an event before `stop`, which is the next thing pending here, or null.
    void requireNoneMissed(const Event* stop) const;
    bool concludeAt(const EndRecord& end, Event* first);
    void requireSameEnding() const;
    std::string describeExpected() const;
    [[noreturn]] void failAsLiveRun() const;

    RecordCursor batches_ = recording_.open();
    std::optional<InputBatch> next_ = batches_.readNext<InputBatch>();
    EventNoteReader notes_{recording_.open()};
    EventNote seen_;
    std::uint64_t lastAgreement_ = 0;  ///< Up to this event the run is known to be the recorded one.
    bool hasLastEventReturned_ = false;
    bool isFinishing_ = false;
};

void ExactPlayer::lifecycleEvent(LifecycleEvent event) {
    if (event == LifecycleEvent::PreNetworkInitialize) requireSameModel();
    if (event == LifecycleEvent::PreNetworkFinish) {
        isFinishing_ = true;
        requireSameEnding();
    }
    Player::lifecycleEvent(event);
    if (event == LifecycleEvent::PostNetworkFinish && isAtEnd() && recording_.end && recording_.end->isFailure()) {
        failAsLiveRun();
    }
}

void ExactPlayer::requireSameModel() {
    const ModelRecord built = outlineModel(simulation_);
    otherSettings_ = describeOtherSettings(recording_.model, built);
    if (built.hash == recording_.model.hash) return;
    throw Error(fmt::format(
        "cannot replay '{}' exactly, as it was made with another model: {}; replay-mode = stimulus feeds it "
        "to a changed one",
        getPath(), describeOtherParts(recording_.model, built)));
}

void ExactPlayer::supplyInput(InputPlace place) {
    while (next_ && next_->after.events == progress_.events && next_->place == place && !isTooEarlyFor(*next_)) {
        const InputBatch batch = *std::exchange(next_, batches_.readNext<InputBatch>());
        for (const RecordedCall& call : batch.calls) supply(call);
    }
}

void ExactPlayer::eventStarting(Event& event, const Partition& /*partition*/) {
    progress_.add(event);
    // Not at the end of the last event, as modules that it added or deleted write after that.
    requireOutputBefore(progress_.events);
    hasLastEventReturned_ = false;
    if (const EventNote* expected = notes_.getExpected()) compareWithNote(event, *expected);
    for (const auto known : {notes_.getBlockEnd(), std::optional{next_ ? next_->after : recording_.last}}) {
        if (!known || known->events != progress_.events) continue;
        if (known->hash != progress_.hash) {
            failWithDifference(
                fmt::format("one of the events up to #{} differs in its time, port or message", progress_.events));
        }
        lastAgreement_ = progress_.events;
    }
    notes_.advance(progress_.events);
}

void ExactPlayer::compareWithNote(Event& event, const EventNote& expected) {
    seen_.describe(event, progress_);
    if (seen_.time != expected.time || seen_.target != expected.target) {
        failWithDifference(fmt::format("event #{} is {} at t={}, where the live run had {}", progress_.events,
                                       seen_.target, seen_.time, describeExpected()));
    }
    if (seen_.check != expected.check) {
        const MessageView message = event.getMessage();
        failWithDifference(fmt::format(
            "event #{}, {} at t={}, has {} than in the live run", progress_.events, seen_.target, seen_.time,
            message.type != nullptr ? fmt::format("another message, {}, or priority", message.str())
                                    : "another priority"));
    }
    lastAgreement_ = progress_.events;
}

bool ExactPlayer::prepareNextEvent() {
    supplyInput(input_.getPlace());
    while (next_ && next_->after.events == progress_.events && isTooEarlyFor(*next_)) {
        moveTimeTo(next_->calls[0].time);
        if (isTooEarlyFor(*next_)) return true;  // A stop comes first.
        supplyInput(input_.getPlace());
    }
    if (next_ && next_->after.events <= progress_.events)
        failWithDifference("the model's own calls of its handle differ");
    Event* first = scheduler_.getPartition().getFES().peekFirst();
    if (progress_.events < recording_.last.events) {
        if (first == nullptr || first->isStop()) requireNoneMissed(first);
        return true;
    }
    if (recording_.end) return concludeAt(*recording_.end, first);
    simulation_.getResults().markPartial("the recording is cut short");
    return false;
}

void ExactPlayer::requireNoneMissed(const Event* stop) const {
    if (stop == nullptr)
        failWithDifference(fmt::format("no event is left, where the live run had {}", describeExpected()));
    const SimTime time = stop->getArrivalTime();
    if (time == simulation_.getTimeLimit()) {
        failWithDifference(
            fmt::format("sim-time-limit comes next, at t={}, where the live run had {}", time, describeExpected()));
    }
    const EventNote* expected = notes_.getExpected();
    if (time >= (expected != nullptr ? expected->time : recording_.end ? recording_.end->time : SimTime::never())) {
        failWithDifference(
            fmt::format("no event is left up to t={}, where the live run had {}", time, describeExpected()));
    }
}

bool ExactPlayer::concludeAt(const EndRecord& end, Event* first) {
    if (end.ending == Ending::EndedInEvent) failWithDifference("the model goes on, where it ended the live run");
    if (first != nullptr) {
        const SimTime time = first->getArrivalTime();
        const Port* port = first->getPort();
        if (first->isStop() && time < end.time && time == simulation_.getTimeLimit()) {
            failWithDifference(
                fmt::format("sim-time-limit is at t={}, and the live run went on to t={}", time, end.time));
        }
        if (first->isStop() || (port != nullptr && port->getKind() == MemberKind::Collector)) {
            if (time < end.time || (time == end.time && end.ending != Ending::Failed)) return true;
        } else {
            const bool isModels = port == nullptr || (!hasFed(*port) && input_.getPlace().ownCalls == 0);
            if (time < end.time || (time == end.time && end.cause == timeLimitReached) ||
                (isModels && time < end.nextEventTime)) {
                seen_.describe(*first, progress_);
                failWithDifference(
                    fmt::format("{} is due at t={}, which it was not in the live run", seen_.target, time));
            }
        }
    }
    moveTimeTo(end.time);
    if (end.ending == Ending::Failed) failAsLiveRun();
    if (end.ending == Ending::EndedBetweenEvents) Scheduler::endSimulation();
    return false;
}

void ExactPlayer::requireSameEnding() const {
    const bool hasEnded = simulation_.describeStop() == endedByTheModel;
    const bool isLastEvent = progress_.events >= recording_.last.events;
    if (hasEnded && !isLastEvent)
        failWithDifference(fmt::format("the model ends the run, where the live run had {}", describeExpected()));
    if (!recording_.end || !isLastEvent) return;

    const EndRecord& end = *recording_.end;
    if (end.ending == Ending::Failed && isAtEnd()) failAsLiveRun();
    if (end.ending == Ending::EndedInEvent && hasLastEventReturned_)
        failWithDifference("the model goes on, where it ended the live run");
    if (hasEnded && end.ending == Ending::Stopped && end.cause != endedByTheModel) {
        failWithDifference(fmt::format("the model ends the run, which it did not in the live run ({})", end.cause));
    }
}

bool ExactPlayer::isPastRecording() const {
    if (!recording_.end || recording_.end->isFailure())
        return isFinishing_ || progress_.events >= recording_.last.events;
    return isFinishing_ && (!isAtEnd() || !recording_.end->hasFinished);
}

std::string ExactPlayer::describeExpected() const {
    if (const EventNote* note = notes_.getExpected()) return fmt::format("{} at t={}", note->target, note->time);
    return fmt::format("{} events more", recording_.last.events - progress_.events);
}

std::string ExactPlayer::describeRest() const {
    return fmt::format("at t={}, after {} of {} events", simulation_.getTime(), progress_.events,
                       recording_.last.events);
}

void ExactPlayer::failWithDifference(std::string_view how) const {
    const std::string advice = !otherSettings_.empty()
                                   ? fmt::format("note that {}", otherSettings_)
                                   : "the model, its parameters and its seed must be those of the live run, and all "
                                     "outside input must come through a handle or inject()";
    throw Error(fmt::format("the replay has diverged from '{}' since event #{}: {}; {}", getPath(), lastAgreement_, how,
                            advice));
}

void ExactPlayer::failAsLiveRun() const {
    throw Error(
        fmt::format("the live run failed here, for a cause that the replay does not repeat: {}; if that has been "
                    "mended, use replay-mode = stimulus",
                    recording_.end->cause));
}

}  // namespace

std::unique_ptr<Player> makeExactPlayer(Scheduler& scheduler) { return std::make_unique<ExactPlayer>(scheduler); }

}  // namespace tickwork::detail
