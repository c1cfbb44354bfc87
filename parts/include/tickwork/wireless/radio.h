#pragma once

#include <tickwork/model/input.h>
#include <tickwork/model/look.h>
#include <tickwork/model/output.h>
#include <tickwork/model/signal.h>
#include <tickwork/model/statistic.h>
#include <tickwork/model/timer.h>
#include <tickwork/schedulers/lookahead_provider.h>
#include <tickwork/wireless/medium.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <utility>
#include <vector>

namespace tickwork {

/// Turns dB into a ratio of powers, and dBm into milliwatts.
inline double fromDecibels(double decibels) { return std::exp(decibels * (std::numbers::ln10 / 10)); }
/// Powers that differ by less than this many dB count as equal, so that rounding cannot lose a frame at the very limit.
inline constexpr double decibelTolerance = 1e-9;

enum class RadioState : std::uint8_t { Sleeping, Listening, Receiving, Sending };

/// What became of the frames that a radio sent, and of those that reached it above the cut-off, since the warm-up. A
/// lost frame counts once, under the first cause that it meets.
struct RadioCounts {
    std::int64_t sent = 0;
    std::int64_t received = 0;
    std::int64_t lostToWeakSignal = 0;    ///< Under the sensitivity, or under `minSinr` with the noise alone.
    std::int64_t lostToInterference = 0;  ///< Other frames took the SINR under `minSinr`.
    std::int64_t lostWhileSending = 0;    ///< This includes the turnaround before and after.
    std::int64_t lostWhileAsleep = 0;
    std::int64_t lostToOtherChannel = 0;
};

/// A half-duplex radio whose type of frame is not known.
///
/// It receives every frame whose power is at least `sensitivity`, and whose SINR stays at least `minSinr` from first
/// bit to last. It does not lock on to a frame, so a strong one is captured whether it comes first or second. Frames
/// that only touch do not overlap. Positions and powers are those at the instant at which the frame is given to the
/// radio.
///
/// The view draws it orange while it sends, green while it receives and pale while it sleeps. The circle around a
/// sender is how far a radio like it would receive the frame, with no shadowing and no interference.
///
/// Besides RadioCounts, it records the time and the energy of each state. The lookahead of a parallel run is the
/// shortest `turnaround` plus 3 ns. A radio cannot be added during such a run, so add it in build(), and let it sleep
/// until it is needed.
class AnyRadio : public Module, public LookaheadProvider {
public:
    /// True while the radio sends, or the power on its channel is at least `carrierThreshold`. False while it sleeps.
    bool isChannelBusy() const { return current().senseCarrier(); }
    /// True from the moment that it is given a frame until the last bit has left.
    bool isSending() const { return getState() == RadioState::Sending; }
    RadioState getState() const { return current().findState(); }

    /// Loses the frames that are being received. It is an error while the radio sends.
    void sleep();
    /// A frame whose first bit has passed is not received, but it interferes and is sensed.
    void wake();
    /// Loses the frames that are being received, if the channel is another. Channels do not interfere with each other.
    void setChannel(int channel);
    int getChannel() const { return current().channel_; }
    /// In dBm, for the frames that it is given from now on.
    void setPower(double power);
    double getPower() const { return current().power_; }

    /// The power in dBm of the frame that it has last passed on, as for a link-quality estimate.
    double getLastReceivedPower() const { return 10 * std::log10(current().lastReceivedPower_); }
    /// The joules that it has used since it was made, the warm-up included.
    double getEnergy() const;
    RadioCounts getCounts() const;
    /// Any partition may ask for these three.
    const Mobility& getMobility() const;
    /// A random number that tells this radio from all others.
    std::uint64_t getIdentity() const { return identity_; }
    /// In dBm: the lower of the sensitivity and the carrier threshold.
    double getWeakestNoticedPower() const { return std::min(sensitivity_(), carrierThreshold_()); }

    Duration getLookahead() const final { return turnaround_() + AnyMedium::shortestDelay; }
    std::string str() const override;

    /// Emits the new value whenever isChannelBusy() changes.
    Signal<bool> channelBusy{this, "channelBusy"};
    /// Sends when the last bit of this radio's frame has left. It need not be connected.
    Output<void> done{this, "done", {.optional = true}};

protected:
    /// A frame that is on its way to a radio which may receive it.
    struct Copy {
        AnyRadio* receiver;
        SimTime lastBit;
    };

    AnyRadio(AnyMedium& medium, Mobility& mobility);

    /// Puts a frame on the air. The caller takes the frame itself to the radios that may receive it.
    std::vector<Copy> transmit(std::int64_t bits);
    /// Names the frame that was last put on the air.
    std::uint64_t getFrameKey() const { return identity_ + framesSent_; }
    /// At a frame's last bit: tells whether it was received whole.
    bool endReception(std::uint64_t frameKey);

private:
    friend class AnyMedium;

    /// A frame's energy at this radio, from its first bit on.
    struct Emission {
        std::uint64_t sender = 0;
        std::uint64_t frameKey = 0;
        SimTime end;
        double power = 0;  ///< In milliwatts.
        int channel = 0;
        bool isAboveSensitivity = false;
        TICKWORK_FIELDS(sender, frameKey, end, power, channel, isAboveSensitivity)
    };
    static constexpr std::size_t stateCount = 4;

    void build() override;
    void finish() override;
    void checkParameterChange(std::string_view name, const Value& value) const override;
    void parameterChanged(std::string_view name) override;

    const AnyRadio& current() const;
    const AnyMedium& getMedium() const;
    /// Starts to load what hearFirstBit() reads, so that the radios of a large field wait for memory together.
    void prefetchForFrame() const;
    void hearFirstBit(const Emission& emission);
    /// Null if the radio begins to receive the frame.
    Counter* findCauseOfLoss(const Emission& emission);
    bool isClearOf(const Emission& emission, double interference) const;
    void loseReceptionsIf(Counter& cause, const auto& isLost);
    void endTransmission();
    void senseUntilQuiet();
    bool senseCarrier() const;
    RadioState findState() const;
    void noteChanges();
    void addTimeInState();
    std::string chooseColor() const;
    double findReach() const;
    double getConsumption(RadioState state) const { return consumption_[static_cast<std::size_t>(state)](); }

    Param<double> datarate_{this, "datarate", {.defaultValue = 250e3, .unit = "bps"}};
    Param<double> firstPower_{this, "power", {.defaultValue = 0, .unit = "dBm", .isMutable = true}};
    Param<double> sensitivity_{this, "sensitivity", {.defaultValue = -98, .unit = "dBm"}};
    Param<double> minSinr_{this, "minSinr", {.defaultValue = 6, .unit = "dB"}};
    Param<double> carrierThreshold_{this, "carrierThreshold", {.defaultValue = Expr{"sensitivity"}, .unit = "dBm"}};
    Param<Duration> turnaround_{
        this, "turnaround", {.defaultValue = Duration{}, .doc = "From listening to sending, and back"}};
    Param<int> firstChannel_{this, "channel", {.defaultValue = 0, .isMutable = true}};
    std::array<Param<double>, stateCount> consumption_{{{this, "sleepConsumption", {.defaultValue = 0, .unit = "W"}},
                                                        {this, "listenConsumption", {.defaultValue = 0, .unit = "W"}},
                                                        {this, "receiveConsumption", {.defaultValue = 0, .unit = "W"}},
                                                        {this, "sendConsumption", {.defaultValue = 0, .unit = "W"}}}};

    Input<Emission> firstBit_{this, "firstBit", &AnyRadio::hearFirstBit};
    Timer lastBitLeft_{this, "lastBitLeft", &AnyRadio::endTransmission};
    Timer carrierGone_{this, "carrierGone", &AnyRadio::noteChanges};
    Counter sent_{this, "sent"};
    Counter received_{this, "received"};
    Counter lostToWeakSignal_{this, "lostToWeakSignal"};
    Counter lostToInterference_{this, "lostToInterference"};
    Counter lostWhileSending_{this, "lostWhileSending"};
    Counter lostWhileAsleep_{this, "lostWhileAsleep"};
    Counter lostToOtherChannel_{this, "lostToOtherChannel"};
    Look look_{this, {.color = [this] { return chooseColor(); }, .reach = [this] { return findReach(); }}};

    const Ref<AnyMedium> medium_;
    const Ref<Mobility> mobility_;
    double lowestSinr_ = 0;      ///< As a ratio.
    double weakestCarrier_ = 0;  ///< In milliwatts.

    std::uint64_t identity_ = 0;
    std::uint64_t framesSent_ = 0;
    double power_ = 0;
    int channel_ = 0;
    bool isAsleep_ = false;
    bool wasBusy_ = false;  ///< What `channelBusy` has last emitted.
    SimTime sendingUntil_{-Duration::never()};
    SimTime deafUntil_{-Duration::never()};
    SimTime carrierUntil_{-Duration::never()};
    std::vector<Emission> onAir_;       ///< The one that ends last comes first. Some may have ended.
    std::vector<Emission> receptions_;  ///< The frames that have been received without fault so far.
    double lastReceivedPower_ = 0;
    RadioState state_ = RadioState::Listening;
    SimTime stateSince_;
    std::array<Duration, stateCount> timeIn_{};
    std::array<Duration, stateCount> measuredTimeIn_{};  ///< Without the warm-up.
    TICKWORK_STATE(identity_, framesSent_, power_, channel_, isAsleep_, wasBusy_, sendingUntil_, deafUntil_,
                   carrierUntil_, onAir_, receptions_, lastReceivedPower_, state_, stateSince_, timeIn_,
                   measuredTimeIn_)
};

/// A radio for one type of frame, which has a member `std::int64_t bitLength() const` and can be copied.
template <class Frame>
class Radio final : public AnyRadio {
    static_assert(
        requires(const Frame& frame) { frame.bitLength(); },
        "a radio's frame needs a member `std::int64_t bitLength() const`");

public:
    Radio(Medium<Frame>& medium, Mobility& mobility) : AnyRadio(medium, mobility) {}

    /// Takes a frame to send. The first bit leaves after the turnaround. It is an error while the radio sends or
    /// sleeps.
    Input<Frame> in{this, "in", &Radio::send};
    /// Gives each frame that was received whole, at its last bit. It need not be connected.
    Output<Frame> out{this, "out", {.optional = true}};

private:
    using KeyedFrame = std::pair<std::uint64_t, Frame>;

    void send(const Frame& frame) {
        for (const auto& [receiver, lastBit] : transmit(static_cast<std::int64_t>(frame.bitLength()))) {
            scheduleAt(lastBit, static_cast<Radio*>(receiver)->lastBit_, {getFrameKey(), frame});
        }
    }
    void hearLastBit(KeyedFrame&& keyed) {
        if (endReception(keyed.first)) out.send(std::move(keyed.second));
    }

    Input<KeyedFrame> lastBit_{this, "lastBit", &Radio::hearLastBit};
    TICKWORK_STATE()
};

}  // namespace tickwork
