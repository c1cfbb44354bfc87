#include <tickwork/embedding/simulation.h>
#include <tickwork/wireless/radio.h>

#include "wireless/parameter_rules.h"

#include <algorithm>

namespace tickwork {
namespace {

constexpr std::array radioStateNames{"sleep", "listen", "receive", "send"};

void requireFinitePower(double power) {
    if (!std::isfinite(power)) throw Error(fmt::format("a radio's power is a finite number of dBm, not {}", power));
}

}  // namespace

AnyRadio::AnyRadio(AnyMedium& medium, Mobility& mobility) : medium_(medium), mobility_(mobility) {}

void AnyRadio::build() {
    wireless::requireFinite({&datarate_, &firstPower_, &sensitivity_, &minSinr_, &carrierThreshold_});
    wireless::requireRule(datarate_, datarate_() > 0, "a data rate must be above zero");
    wireless::requireRule(turnaround_, turnaround_() >= Duration{}, "a turnaround is zero or more");
    for (const Param<double>& consumption : consumption_) {
        wireless::requireRule(consumption, consumption() >= 0 && !std::isinf(consumption()), "it is zero or more");
    }
    if (medium_->getSimulation() != getSimulation() || mobility_->getSimulation() != getSimulation()) {
        throw Error(fmt::format("the medium and the mobility of {} must be of its own simulation", getFullPath()));
    }
    lowestSinr_ = fromDecibels(minSinr_() - decibelTolerance);
    weakestCarrier_ = fromDecibels(carrierThreshold_() - decibelTolerance);
    identity_ = rng()();
    power_ = firstPower_();
    channel_ = firstChannel_();
    stateSince_ = simTime();
    medium_->join(*this);
}

void AnyRadio::checkParameterChange(std::string_view name, const Value& value) const {
    if (name == "power") requireFinitePower(value.toDouble(Unit{"dBm"}));
}

void AnyRadio::parameterChanged(std::string_view name) {
    name == "power" ? setPower(firstPower_()) : setChannel(firstChannel_());
}

const AnyRadio& AnyRadio::current() const {
    requireOwnPartition(*this, "use");
    return *this;
}

const AnyMedium& AnyRadio::getMedium() const {
    if (const AnyMedium* medium = medium_.get()) return *medium;
    throw Error(fmt::format("the medium of {} has been deleted; delete its radios with it", getFullPath()));
}

const Mobility& AnyRadio::getMobility() const {
    if (const Mobility* mobility = mobility_.get()) return *mobility;
    throw Error(fmt::format("the mobility of {} has been deleted; delete the radio with it", getFullPath()));
}

/// A frame whose last bit is due at this very instant is whole already.
void AnyRadio::loseReceptionsIf(Counter& cause, const auto& isLost) {
    cause.add(std::erase_if(receptions_, [&](const Emission& each) { return each.end > simTime() && isLost(each); }));
}

std::vector<AnyRadio::Copy> AnyRadio::transmit(std::int64_t bits) {
    if (isAsleep_) throw Error(fmt::format("{} was given a frame while it sleeps; call wake() first", getFullPath()));
    if (simTime() < sendingUntil_) {
        throw Error(
            fmt::format("{} was given a frame while it sends another until t={}; wait for its output `done`, "
                        "or ask isSending()",
                        getFullPath(), sendingUntil_));
    }
    if (bits < 0) throw Error(fmt::format("the bitLength() of a frame is {}; a length cannot be negative", bits));
    // The last frame has left at this very instant, and its timer has yet to fire.
    if (lastBitLeft_.isScheduled()) done.send();

    const Duration airtime = Duration{std::chrono::seconds{bits}} / datarate_();
    const SimTime start = simTime() + turnaround_();
    ++framesSent_;
    std::vector<Copy> copies;
    for (const auto& [receiver, receiverIdentity, power, delay] : getMedium().findPaths(*this)) {
        const Emission emission{
            identity_,           getFrameKey(), start + delay + airtime,
            fromDecibels(power), channel_,      power + decibelTolerance >= receiver->sensitivity_()};
        scheduleAt(start + delay, receiver->firstBit_, emission);
        if (emission.isAboveSensitivity) copies.push_back({receiver, emission.end});
    }

    sent_.add();
    sendingUntil_ = start + airtime;
    deafUntil_ = sendingUntil_ + turnaround_();
    lastBitLeft_.scheduleAt(sendingUntil_);
    loseReceptionsIf(lostWhileSending_, [](const Emission& /*each*/) { return true; });
    noteChanges();
    return copies;
}

void AnyRadio::endTransmission() {
    done.send();
    noteChanges();
}

bool AnyRadio::isClearOf(const Emission& emission, double interference) const {
    return emission.power >= lowestSinr_ * (getMedium().getNoise() + interference);
}

Counter* AnyRadio::findCauseOfLoss(const Emission& emission) {
    if (!emission.isAboveSensitivity || !isClearOf(emission, 0)) return &lostToWeakSignal_;
    if (isAsleep_) return &lostWhileAsleep_;
    if (emission.channel != channel_) return &lostToOtherChannel_;
    return simTime() < deafUntil_ ? &lostWhileSending_ : nullptr;
}

void AnyRadio::prefetchForFrame() const {
    for (const void* member : std::initializer_list<const void*>{this, &channelBusy, &sensitivity_, &firstBit_,
                                                                 &carrierGone_, &lostToWeakSignal_, &medium_, &channel_,
                                                                 &carrierUntil_, &onAir_, &receptions_, &state_}) {
        __builtin_prefetch(member);
    }
}

void AnyRadio::hearFirstBit(const Emission& emission) {
    // If the sender has come nearer, its new frame starts a few picoseconds before its last one has ended here.
    std::erase_if(onAir_,
                  [&](const Emission& each) { return each.end <= simTime() || each.sender == emission.sender; });
    onAir_.insert(std::ranges::upper_bound(onAir_, emission.end, std::greater{}, &Emission::end), emission);

    if (Counter* cause = findCauseOfLoss(emission)) {
        cause->add();
    } else {
        receptions_.push_back(emission);
    }
    if (emission.channel != channel_) return;
    loseReceptionsIf(lostToInterference_, [this](const Emission& reception) {
        double interference = 0;
        for (const Emission& other : onAir_) {
            if (other.channel == channel_ && other.sender != reception.sender) interference += other.power;
        }
        return !isClearOf(reception, interference);
    });
    senseUntilQuiet();
}

bool AnyRadio::endReception(std::uint64_t frameKey) {
    const auto reception = std::ranges::find(receptions_, frameKey, &Emission::frameKey);
    if (reception == receptions_.end()) return false;
    lastReceivedPower_ = reception->power;
    receptions_.erase(reception);
    received_.add();
    noteChanges();
    return true;
}

/// Finds the time at which the frames that are on the air now will have left too little power to be sensed.
void AnyRadio::senseUntilQuiet() {
    carrierUntil_ = simTime();
    double power = 0;
    for (const Emission& emission : onAir_) {
        if (emission.channel == channel_) power += emission.power;
        if (power < weakestCarrier_) continue;
        carrierUntil_ = emission.end;
        break;
    }
    noteChanges();
}

bool AnyRadio::senseCarrier() const { return !isAsleep_ && simTime() < std::max(sendingUntil_, carrierUntil_); }

RadioState AnyRadio::findState() const {
    if (isAsleep_) return RadioState::Sleeping;
    if (simTime() < sendingUntil_) return RadioState::Sending;
    return receptions_.empty() ? RadioState::Listening : RadioState::Receiving;
}

/// Every change ends with this call, as a subscriber of the signal may use the radio.
void AnyRadio::noteChanges() {
    if (const RadioState state = findState(); state != state_) {
        addTimeInState();
        state_ = state;
    }
    const bool isBusy = senseCarrier();
    if (isBusy && carrierUntil_ > sendingUntil_ && carrierGone_.getArrivalTime() != carrierUntil_) {
        carrierGone_.scheduleAt(carrierUntil_);
    }
    if (std::exchange(wasBusy_, isBusy) != isBusy) channelBusy.emit(isBusy);
}

void AnyRadio::addTimeInState() {
    const auto state = static_cast<std::size_t>(state_);
    const SimTime measuredSince = std::max(stateSince_, getSimulation()->getWarmupEnd());
    if (simTime() > measuredSince) measuredTimeIn_[state] += simTime() - measuredSince;
    timeIn_[state] += simTime() - std::exchange(stateSince_, simTime());
}

void AnyRadio::sleep() {
    if (isSending()) throw Error(fmt::format("{} cannot sleep while it sends; wait for `done`", getFullPath()));
    isAsleep_ = true;
    loseReceptionsIf(lostWhileAsleep_, [](const Emission& /*each*/) { return true; });
    noteChanges();
}

void AnyRadio::wake() {
    current();
    isAsleep_ = false;
    noteChanges();
}

void AnyRadio::setChannel(int channel) {
    if (channel == getChannel()) return;
    channel_ = channel;
    loseReceptionsIf(lostToOtherChannel_, [](const Emission& /*each*/) { return true; });
    senseUntilQuiet();
}

void AnyRadio::setPower(double power) {
    current();
    requireFinitePower(power);
    power_ = power;
}

double AnyRadio::getEnergy() const {
    double energy = getConsumption(current().state_) * (simTime() - stateSince_).toSeconds();
    for (std::size_t state = 0; state < stateCount; ++state)
        energy += consumption_[state]() * timeIn_[state].toSeconds();
    return energy;
}

RadioCounts AnyRadio::getCounts() const {
    return {current().sent_.getCount(),     received_.getCount(),         lostToWeakSignal_.getCount(),
            lostToInterference_.getCount(), lostWhileSending_.getCount(), lostWhileAsleep_.getCount(),
            lostToOtherChannel_.getCount()};
}

void AnyRadio::finish() {
    addTimeInState();
    const bool usesEnergy = std::ranges::any_of(consumption_, [](const Param<double>& each) { return each() > 0; });
    double total = 0;
    for (std::size_t state = 0; state < stateCount; ++state) {
        const double energy = consumption_[state]() * measuredTimeIn_[state].toSeconds();
        recordScalar(fmt::format("{}Time", radioStateNames[state]), measuredTimeIn_[state]);
        if (usesEnergy) recordScalar(fmt::format("{}Energy", radioStateNames[state]), energy, "J");
        total += energy;
    }
    if (usesEnergy) recordScalar("energy", total, "J");
}

std::string AnyRadio::chooseColor() const {
    constexpr std::array colors{"#8a94a355", "", "#009e73", "#d55e00"};
    return colors[static_cast<std::size_t>(getState())];
}

double AnyRadio::findReach() const {
    if (!isSending() || !medium_) return 0;
    const double weakestReceived = std::max(sensitivity_(), 10 * std::log10(medium_->getNoise()) + minSinr_());
    const double reach = medium_->getDistanceOfLoss(power_ - weakestReceived);
    return std::isfinite(reach) ? reach : 0;
}

std::string AnyRadio::str() const {
    constexpr std::array doings{"sleeping", "listening", "receiving", "sending"};
    return fmt::format("{} on channel {}", doings[static_cast<std::size_t>(getState())], channel_);
}

}  // namespace tickwork
