#pragma once

#include <tickwork/extension/carrier.h>
#include <tickwork/model/duplex.h>
#include <tickwork/model/param.h>
#include <tickwork/model/signal.h>
#include <tickwork/model/statistic.h>
#include <tickwork/model/timer.h>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <typeinfo>
#include <vector>

namespace tickwork {

class Link;

/// What `connect` makes a Link from. What is left open here comes from the ini file, as in `**.link.datarate = 1Gbps`.
struct Channel {
    std::optional<double> datarate = {};     ///< In bits a second. Without one, sending takes no time.
    std::optional<Duration> delay = {};      ///< From the leaving of a message's last bit to its arrival.
    std::optional<std::int64_t> queue = {};  ///< How many messages may wait behind the one being sent.
    std::optional<double> ber = {};          ///< The probability that a bit is wrong, which loses its message.
    std::optional<double> per = {};          ///< The probability that a message is lost, whatever its length.
    /// A message arrives `delay` after its first bit has left, as for a switch that forwards it before it is whole.
    std::optional<bool> deliversFirstBit = {};
    bool areDefaults = false;  ///< If set, the ini file can override the settings above.

    template <class From, class To>
    [[gnu::always_inline]] inline Link& connect(From& from, To& to) const;
    /// Makes a link each way. The one from `a` comes first.
    template <class T>
    std::array<Link*, 2> connect(DuplexPort<T>& a, DuplexPort<T>& b) const {
        return {&connect(a.out, b.in), &connect(b.out, a.in)};
    }
};

/// What became of the messages that a link was given, since the end of the warm-up.
struct LinkCounts {
    std::int64_t sent = 0;  ///< They have left, and were not lost.
    std::int64_t sentBits = 0;
    std::int64_t lostToQueue = 0;
    std::int64_t lostToBitErrors = 0;
    std::int64_t lostToPacketErrors = 0;
    std::int64_t lostWhileDown = 0;
};

enum class LossCause : std::uint8_t { Queue, BitError, PacketError, Down };

/// What Link::lostMessage emits.
struct LinkLoss {
    /// Null if the message has another type, or is gone with the port that it was bound for.
    template <class T>
    const T* get() const {
        const bool isOfType = message.type != nullptr && *message.type->info == typeid(T);
        return isOfType ? static_cast<const T*>(message.data) : nullptr;
    }

    LossCause cause;
    MessageView message;
};

/// From `start` until just before `end`.
struct Outage {
    bool covers(SimTime time) const { return start <= time && time < end; }

    SimTime start;
    SimTime end;
    TICKWORK_FIELDS(start, end)
};

namespace links {

template <class T>
concept HasBitLength = requires(const T& message) {
    { message.bitLength() } -> std::integral;
};

/// Adds up the times that bits take. It carries the fractions of a picosecond along, so that the sum does not drift.
class BitClock {
public:
    /// Keeps the fraction. Until this is called, bits take no time.
    void setDatarate(double datarate);
    /// Forgets the fraction, for a message that follows a pause.
    void restart() { fraction_ = half; }
    Duration advance(std::uint64_t bits) {
        const FixedPoint fractions = FixedPoint{bits} * fractionPerBit_ + fraction_;
        fraction_ = static_cast<std::uint64_t>(fractions);
        return Duration::fromTicks(static_cast<Ticks>(FixedPoint{bits} * wholePerBit_ + (fractions >> 64)));
    }

private:
    __extension__ using FixedPoint = unsigned __int128;
    static constexpr std::uint64_t half = std::uint64_t{1} << 63;

    // The picoseconds of one bit, with 64 binary digits after the point.
    std::uint64_t wholePerBit_ = 0;
    std::uint64_t fractionPerBit_ = 0;
    std::uint64_t fraction_ = half;
    TICKWORK_FIELDS(fraction_)
};

/// Has no definition. A call that the optimiser cannot remove is a compile error.
#if __has_attribute(error)
[[gnu::error("a link with a data rate needs its messages to have `std::int64_t bitLength() const`")]]
#endif
void refuseMessageWithoutLength();

}  // namespace links

// The code that saves a link is in the library, which spares every model compiling it.
extern template void registerState(Link* module);

/// Sends one message at a time, in order. A message arrives `delay` after its last bit has left.
///
/// A new data rate holds for the messages that have not begun to leave, and a new delay for those that have not left,
/// so a shorter delay lets them overtake those under way. Whether a message finds room or has an error is settled as it
/// enters. In a parallel run it belongs to its sender's partition, and others may ask only for its settings.
///
/// - A message that comes just as a transmission ends finds that place free. One that is lost to an error still takes
///   its time. The errors are drawn from the link's own stream.
/// - A hop takes one event, the arrival, which keeps the message's priority. A message that reaches the link after a
///   delay, as with `sendAfter`, takes a second event.
/// - Times are rounded to the nearest picosecond, and the errors do not add up while the link stays busy.
/// - A data rate is at least 1e-6. It and `ber` need the message to have `std::int64_t bitLength() const`, from 0 to
///   2^53. Without that function, a data rate in the code is a compile error from `-O2` up, and otherwise the link
///   refuses when it is made.
/// - In a parallel run, other partitions cannot read a data rate that has a `change-at`. If the delay changes, set
///   `parsim-lookahead` to the least delay.
///
/// A link is named after its output, as in `out[1].link`, and a second link on one output is `out.2.link`. A key as
/// wide as `**.delay` sets its delay too. It may stand anywhere in a chain through compound modules, share an output
/// with plain connections, and be made during a run. When it is deleted, its backlog is lost. Unlike other children it
/// finishes after its parent, so that it counts what that module's finish() sends.
///
/// Besides LinkCounts, it records the levels `busy` and `queueLength`, and the backlog at its end as the scalar
/// `unsent`. The end of a transmission is no event, so in a vector it has the number of the event that noticed it.
class Link final : public Carrier {
public:
    /// Null for messages that have no length.
    using Measure = std::int64_t (*)(const void* message);
    explicit Link(Measure bitsOf) : measure_(bitsOf) {}

    /// In bits a second; infinite if it has none.
    double getDatarate() const;

    /// Going down loses what waits or is being sent, and all that comes until it is up again. A change of the
    /// parameter `up` calls this.
    ///
    /// A message that left at this very instant still arrives. Of a change and a call, the later one counts, and a call
    /// leaves the parameter as it is.
    void setUp(bool isUp);
    /// Has the link down for that time, whatever setUp() says. As it is known in advance, a Topology can follow it in a
    /// parallel run too.
    ///
    /// Outages may overlap.
    void planOutage(SimTime start, SimTime end = SimTime::never());
    bool isUp() const;
    /// The times for which it is down, unless setUp() is called again. The earliest comes first.
    std::vector<Outage> getOutages() const;

    bool isBusy() const { return getBacklog() != 0; }
    /// The messages that wait or are being sent, and their whole lengths.
    std::int64_t getBacklog() const { return current().countBacklog(); }
    std::int64_t getBacklogBits() const { return current().backlogBits_; }
    /// The messages that wait behind the one being sent.
    std::int64_t getQueueLength() const { return std::max<std::int64_t>(getBacklog() - 1, 0); }
    /// When all of the backlog will have left; now, if there is none.
    SimTime getFreeTime() const { return std::max(current().freeTime_, simTime()); }
    LinkCounts getCounts() const;

    /// Its settings, such as "1Gbps, 10us, queue 20".
    std::string str() const override;

    /// Tells of each lost message once, as soon as its loss is certain: for an error, that is as it enters.
    ///
    /// The counters take such a message as it leaves, or as `lostWhileDown` if the link goes down first. The backlog of
    /// a link that is deleted is not told. A handler may send, and may use the link.
    Signal<LinkLoss> lostMessage{this, "lostMessage"};

private:
    /// A link that delivers the first bit passes each message twice: its first bit, which is what arrives, and then its
    /// last bit, which keeps the link busy.
    enum Fate : std::uint8_t { Arrives, BitError, PacketError, FirstBit };
    // The note that the Carrier keeps for a message has its length, then whether it takes any time, then its fate.
    static constexpr std::uint64_t takesTime = 4;
    static constexpr int lengthShift = 3;

    Duration prepare() override;
    void carry(const Transit& transit) override;
    void departed(SimTime time, std::uint64_t note) override;
    void restored() override;
    void checkParameterChange(std::string_view name, const Value& value) const override;
    void parameterChanged(std::string_view name) override;
    void finish() override;

    /// The rule that a value of that parameter would break, or nothing.
    std::string findBrokenRule(std::string_view name, double value) const;
    void takeSettings();
    const Link& current() const;
    bool isUpNow() const;
    std::uint64_t measure(const Transit& transit) const;
    Fate drawFate(std::uint64_t bits);
    void admit(const Transit& transit, std::uint64_t bits, Fate fate);
    void admitAtRisk(const Transit& transit, std::uint64_t bits);
    void refuse(const Transit& transit, LossCause cause);
    std::int64_t countBacklog() const { return isFirstBitMode_ ? (countAboard() + 1) / 2 : countAboard(); }
    void rescheduleBacklog(bool hasNewRate);
    void loseBacklog();
    void beginOutage();

    Measure measure_;
    links::BitClock clock_;
    SimTime freeTime_{-Duration::never()};
    std::int64_t backlogBits_ = 0;
    std::int64_t longestQueue_ = 0;
    bool isSetUp_ = true;
    bool hasErrors_ = false;
    bool isFirstBitMode_ = false;
    bool hasPlannedRates_ = false;
    std::vector<Outage> outages_;            ///< The outages to come, as a heap with the earliest start in front.
    SimTime outageEnd_{-Duration::never()};  ///< The latest end of the outages that have begun.

    Counter sent_{this, "sent"};
    Counter sentBits_{this, "sentBits", {.unit = "b"}};
    Level busy_{this, "busy", {.onlyIfRecorded = true}};
    Level queueLength_{this, "queueLength", {.onlyIfRecorded = true}};
    Counter lostToQueue_{this, "lostToQueue"};
    Counter lostToBitErrors_{this, "lostToBitErrors"};
    Counter lostToPacketErrors_{this, "lostToPacketErrors"};
    Counter lostWhileDown_{this, "lostWhileDown"};
    Timer outage_{this, "outage", &Link::beginOutage};

    static constexpr double unlimited = std::numeric_limits<double>::infinity();
    Param<double> datarate_{
        this, "datarate", {.defaultValue = unlimited, .unit = "bps", .doc = "How fast it sends", .isMutable = true}};
    Param<Duration> latency_{
        this, "delay", {.defaultValue = Duration{}, .doc = "From leaving to arriving", .isMutable = true}};
    /// It cannot change, but a restore takes only a mutable parameter that an earlier release has not saved.
    Param<bool> deliversFirstBit_{
        this,
        "deliversFirstBit",
        {.defaultValue = false, .doc = "Whether a message arrives with its first bit", .isMutable = true}};
    Param<double> queue_{
        this, "queue", {.defaultValue = unlimited, .doc = "How many messages may wait", .isMutable = true}};
    Param<double> ber_{
        this, "ber", {.defaultValue = 0, .doc = "The probability that a bit is wrong", .isMutable = true}};
    Param<double> per_{
        this, "per", {.defaultValue = 0, .doc = "The probability that a message is lost", .isMutable = true}};
    Param<bool> up_{this, "up", {.defaultValue = true, .doc = "Whether it carries anything", .isMutable = true}};
    TICKWORK_STATE(clock_, freeTime_, backlogBits_, isSetUp_, outages_, outageEnd_)
};

namespace links {

AssignList listAssignments(const Channel& channel);

}  // namespace links

namespace detail {

/// A type in place of the function, as a checkpoint can keep that. Checkpoints store its qualified name, so it must
/// keep that name.
template <class T>
struct MeasureOf {
    operator Link::Measure() const {  // NOLINT(google-explicit-constructor)
        if constexpr (links::HasBitLength<T>) {
            return [](const void* message) {
                return static_cast<std::int64_t>(static_cast<const T*>(message)->bitLength());
            };
        }
        return nullptr;
    }
    TICKWORK_FIELDS()
};

}  // namespace detail

namespace links {

template <class From, class To>
Link& connectLink(From& from, To& to, const Channel& channel) {
    return connectThrough<Link>(from, to, detail::MeasureOf<typename From::Carries>{}, listAssignments(channel));
}

}  // namespace links

template <class From, class To>
Link& Channel::connect(From& from, To& to) const {
    if constexpr (areConnectable<From, To>()) {
#if __has_attribute(error)
        // Which fields are set is no part of the type, so only an optimiser can tell. Otherwise the link itself
        // refuses.
        if constexpr (!links::HasBitLength<typename From::Carries>) {
            const bool hasRate = datarate.has_value() && *datarate < std::numeric_limits<double>::infinity();
            if (__builtin_constant_p(hasRate) && hasRate) links::refuseMessageWithoutLength();
        }
#endif
        return links::connectLink(from, to, *this);
    } else {
        __builtin_unreachable();  // The compiler has given the cause, and need say no more.
    }
}

}  // namespace tickwork
