#include "replay/model_outline.h"
#include "replay/player.h"

#include <algorithm>
#include <numeric>

namespace tickwork::detail {
namespace {

/// Supplies each call by its time, whatever the model does in between. As long as the run is the recorded one, a call
/// also gets its old place among ties, so that an unchanged model gives the live run again.
class StimulusPlayer final : public Player {
public:
    explicit StimulusPlayer(Scheduler& scheduler);

private:
    bool prepareNextEvent() override;
    void supplyInput(InputPlace place) override;
    void eventStarting(Event& event, const Partition& partition) override;
    void lifecycleEvent(LifecycleEvent event) override;

    bool isAtEnd() const override;
    bool isPastRecording() const override;
    std::string describeMode() const override { return "stimulus"; }
    std::string describeRest() const override;
    [[noreturn]] void failWithDifference(std::string_view how) const override;

    /// True if the run goes on to this event, though all input is supplied and there is no sim-time-limit.
    bool goesOnTo(const Event& next) const;
    void scanRecording();
    void readBatch();
    void supplyFirstBatch();
    void cancelBefore(SimTime instant);
    void requireSameKeys(const RecordedCall& cancel) const;

    RecordCursor batches_ = recording_.open();
    std::deque<InputBatch> ahead_;  ///< Empty only when all are supplied. Each has its time.
    std::size_t readCount_ = 0;
    std::size_t searchedCount_ = 0;  ///< How many batches of `ahead_` cancelBefore() has seen.
    SimTime endTime_;                ///< Of the live run.
    SimTime lastDelivery_;           ///< The time of the last input that the live run delivered.
    std::uint64_t eventsPastEnd_ = 0;

    // Version 1 does not say when a call was made.
    std::vector<SimTime> latestTimes_;                 ///< For each batch: it cannot have entered after this.
    std::unordered_set<std::uint64_t> preventedKeys_;  ///< The single events that were cancelled, and so never ran.
    std::unordered_set<std::uint64_t> seriesKeys_;
};

StimulusPlayer::StimulusPlayer(Scheduler& scheduler) : Player(scheduler, false) {
    scanRecording();
    readBatch();
}

void StimulusPlayer::scanRecording() {
    const bool isVersion1 = recording_.version == 1;
    endTime_ = recording_.lastTime.value_or(simulation_.getStartTime());
    lastDelivery_ = simulation_.getStartTime();
    std::unordered_map<std::uint64_t, SimTime> keyedTimes;  // Those that count unless they are cancelled.
    RecordCursor cursor = recording_.open();
    while (const std::optional<InputBatch> batch = cursor.readNext<InputBatch>()) {
        SimTime latest = recording_.end ? recording_.end->time : SimTime::never();
        for (const RecordedCall& call : batch->calls) {
            if (call.kind == CallKind::Cancel) {
                keyedTimes.erase(call.key.value_or(0));
                if (isVersion1 && !seriesKeys_.contains(call.key.value_or(0)))
                    preventedKeys_.insert(call.key.value_or(0));
                continue;
            }
            latest = std::min(latest, call.time);
            if (isVersion1 && call.key && call.period) seriesKeys_.insert(*call.key);
            if (recording_.end && call.time > recording_.end->time) continue;
            if (call.key) keyedTimes[*call.key] = call.time;
            if (!call.key) lastDelivery_ = std::max(lastDelivery_, call.time);
        }
        if (isVersion1) latestTimes_.push_back(latest);
    }
    for (const auto& [key, time] : keyedTimes) lastDelivery_ = std::max(lastDelivery_, time);
    // Nobody knows how far a run that crashed would have come, so all its input is given.
    endTime_ = std::max(endTime_, lastDelivery_);
    std::inclusive_scan(
        latestTimes_.rbegin(), latestTimes_.rend(), latestTimes_.rbegin(),
        [](SimTime later, SimTime time) { return std::min(later, time); }, endTime_);
}

void StimulusPlayer::readBatch() {
    std::optional<InputBatch> batch = batches_.readNext<InputBatch>();
    if (!batch) return;
    if (!batch->time) batch->time = latestTimes_.at(readCount_);
    ++readCount_;
    ahead_.push_back(std::move(*batch));
}

void StimulusPlayer::supplyInput(InputPlace place) {
    while (!ahead_.empty() && ahead_.front().after == progress_ && ahead_.front().place == place &&
           !isTooEarlyFor(ahead_.front())) {
        // An event before the time at which the batch entered shows that this run is no longer the recorded one.
        const Event* first = scheduler_.getPartition().getFES().peekFirst();
        if (recording_.version > 1 && first != nullptr && first->getArrivalTime() < ahead_.front().time) return;
        supplyFirstBatch();
    }
}

void StimulusPlayer::supplyFirstBatch() {
    const InputBatch batch = std::move(ahead_.front());
    ahead_.pop_front();
    searchedCount_ -= std::min<std::size_t>(searchedCount_, 1);
    if (ahead_.empty()) readBatch();

    for (const RecordedCall& call : batch.calls) {
        if (call.kind == CallKind::Deliver && call.key && preventedKeys_.contains(*call.key)) {
            learnTarget(call);
            continue;
        }
        if (call.kind == CallKind::Cancel && batch.after != progress_) {
            requireSameKeys(call);
            if (seriesKeys_.contains(call.key.value_or(0))) {
                fmt::print(stderr,
                           "Warning: '{}' is of version 1, which does not say when a series was cancelled; it ends at "
                           "t={}, the latest that is possible\n",
                           getPath(), *batch.time);
            }
        }
        supply(call);
    }
}

void StimulusPlayer::requireSameKeys(const RecordedCall& cancel) const {
    if (!OutsideInput::isModelsKey(cancel.key.value_or(0))) return;
    failWithDifference(
        "another thread cancelled an event that the model had scheduled through its handle, and that event cannot be "
        "told in a changed run");
}

bool StimulusPlayer::prepareNextEvent() {
    supplyInput(input_.getPlace());
    FutureEventSet& events = scheduler_.getPartition().getFES();
    for (const Event* first = events.peekFirst(); !ahead_.empty(); first = events.peekFirst()) {
        const SimTime due = *ahead_.front().time;
        if (first != nullptr &&
            (first->getArrivalTime() < due || (first->getArrivalTime() == due && !first->isStop()))) {
            cancelBefore(first->getArrivalTime());
            // A cancellation may have taken that event, and brought the batch to the front.
            if (events.peekFirst() == first) return true;
        } else {
            supplyFirstBatch();
        }
    }
    const Event* first = events.peekFirst();
    if (simulation_.getTimeLimit() || (first != nullptr && goesOnTo(*first))) return true;
    moveTimeTo(endTime_);
    return false;
}

bool StimulusPlayer::goesOnTo(const Event& next) const {
    if (next.getArrivalTime() <= endTime_) return true;
    if (!recording_.hasBrokenOff()) return false;
    // A changed model may fail later than the live run did, so the replay must go on past the time of that failure.
    constexpr std::uint64_t leastEventsPastFailure = 10'000;
    return next.getArrivalTime() - endTime_ <= endTime_ - simulation_.getStartTime() ||
           eventsPastEnd_ < leastEventsPastFailure || progress_.events < recording_.last.events;
}

void StimulusPlayer::eventStarting(Event& event, const Partition& /*partition*/) {
    progress_.add(event);
    if (event.getArrivalTime() > endTime_) ++eventsPastEnd_;
}

bool StimulusPlayer::isAtEnd() const {
    // A run that stops short of the live run's failure shows nothing about it, unless the model itself ends there.
    const bool mustReachFailure = recording_.hasBrokenOff() && simulation_.describeStop() != endedByTheModel;
    return ahead_.empty() && simulation_.getTime() >= (mustReachFailure ? endTime_ : lastDelivery_);
}

/// A call that entered in an instant comes after that instant's events, unless it cancels one of them.
void StimulusPlayer::cancelBefore(SimTime instant) {
    for (; searchedCount_ < ahead_.size() && ahead_[searchedCount_].time <= instant; ++searchedCount_) {
        for (const RecordedCall& call : ahead_[searchedCount_].calls) {
            const bool isDue = call.kind == CallKind::Cancel && call.time <= instant;
            if (isDue && !OutsideInput::isModelsKey(call.key.value_or(0))) input_.supply({.key = call.key});
        }
        if (searchedCount_ + 1 == ahead_.size()) readBatch();
    }
}

void StimulusPlayer::lifecycleEvent(LifecycleEvent event) {
    if (event == LifecycleEvent::PreNetworkInitialize)
        otherSettings_ = describeOtherSettings(recording_.model, outlineModel(simulation_));
    // Calls that came after the last delivery, and that the run has had no need of, are no loss.
    if (event == LifecycleEvent::PreNetworkFinish && simulation_.getTime() > lastDelivery_) ahead_.clear();
    Player::lifecycleEvent(event);
}

bool StimulusPlayer::isPastRecording() const {
    const bool isWhole = recording_.end && recording_.end->hasFinished;
    return isWhole ? simulation_.getTime() > endTime_ : simulation_.getTime() >= endTime_;
}

std::string StimulusPlayer::describeRest() const {
    if (simulation_.getTime() >= lastDelivery_)
        return fmt::format("at t={}, before the live run's failure at t={}", simulation_.getTime(), endTime_);
    return fmt::format("at t={}, with input left up to t={}", simulation_.getTime(), lastDelivery_);
}

void StimulusPlayer::failWithDifference(std::string_view how) const {
    throw Error(fmt::format("the run does not fit the recording '{}': {}", getPath(), how));
}

}  // namespace

std::unique_ptr<Player> makeStimulusPlayer(Scheduler& scheduler) { return std::make_unique<StimulusPlayer>(scheduler); }

}  // namespace tickwork::detail
