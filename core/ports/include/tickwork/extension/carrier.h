#pragma once

#include <tickwork/model/output.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

namespace tickwork {

/// A message that has entered a Carrier.
struct Transit {
    MessageView message;
    Priority priority;
};

/// A message that has yet to leave a Carrier. It is empty, and has the default priority, if it will arrive nowhere.
struct MessageAboard : MessageView {
    Priority priority;
    SimTime leaves;
};

/// The kind of change that Carrier::announceChange reports.
enum class CarrierChange : std::uint8_t {
    Passage,  ///< The carrier starts or stops letting messages through.
    Setting,  ///< Only a setting changes, such as the delay, which routing may weigh.
};

namespace detail {

class Wiring;
template <class T>
class CarrierEntry;

/// The two ports of a carrier, which depend on the type of its messages.
struct CarrierPorts {
    std::unique_ptr<Port> entry;
    std::unique_ptr<AnyOutput> exit;
};
using MakeCarrierPorts = CarrierPorts (*)(Carrier& carrier, PortOptions exitOptions);

/// Adds a carrier between the two ports. If the name is empty, the carrier is named after `from`.
Module& addCarrier(Port& from, Port& to, const Blueprint& blueprint, MakeCarrierPorts makePorts, std::string name = {});
/// Calls Carrier::catchUp() before a statistic of the carrier is read.
void catchUpForReader(Carrier& carrier);
/// Makes the carrier forget the messages in it, before a checkpoint gives it others.
void dropMessages(Carrier& carrier);

}  // namespace detail

// The library has this instance, so that models need not compile it.
extern template void registerState(Carrier* module);

/// A module that stands in a connection, and decides when each message leaves and whether it arrives: the base of Link
/// and of any other kind of channel. `connectThrough` makes one.
///
/// It is a child of the sending port's module, with a path such as `Net.host.out[2].link`, and is deleted when either
/// port is. A message enters it during the sender's event, and takes just one event, for its arrival. A message for
/// another partition gets its order key at once, but stays here until it leaves. So recall() has the same effect under
/// every scheduler.
class Carrier : public Module {
public:
    ~Carrier() override;

    /// The ports that it connects. Once either port is destroyed, both are null until the carrier is deleted.
    Port* getSource() const { return source_; }
    Port* getTarget() const { return target_; }
    /// The carrier's own output, which is connected to the target with the delay.
    const Port& getExit() const { return *ports_.exit; }
    Duration getDelay() const { return delay_; }

protected:
    Carrier();

    /// Called once, when the parameters have their values. Gives the least time from leaving to arriving, which is the
    /// lookahead of a parallel run.
    virtual Duration prepare() = 0;
    /// Called for each message that enters. The message is lost unless this function calls pass().
    virtual void carry(const Transit& transit) = 0;
    /// Called in order for each message that has left, but only at the next catchUp(). So it may update counts and
    /// statistics, and must not send or schedule.
    virtual void departed(SimTime /*time*/, std::uint64_t /*note*/) {}
    /// Called when a checkpoint has restored the state and the parameters, which may have changed since prepare().
    virtual void restored() {}

    /// Moves from the message, which arrives getDelay() and `extraDelay` after it leaves. No message leaves before the
    /// one before it. The note is for departed().
    void pass(const Transit& transit, SimTime leaves, std::uint64_t note = 0, Duration extraDelay = {});
    /// As pass(), for a message that occupies the carrier until it leaves, and then arrives nowhere.
    void passLost(SimTime leaves, std::uint64_t note = 0);
    /// Loses the messages that have not left by now, and counts them.
    std::int64_t recall();
    /// Shows the messages that recall() would lose, in order. `visit` may only read them, or move from them if recall()
    /// follows.
    void forEachAboard(const std::function<void(const MessageAboard& message, std::uint64_t note)>& visit);
    /// Changes getDelay() for the messages that are passed from now on. In a parallel run, a delay below the lookahead
    /// is refused if the connection leads into another partition.
    void setDelay(Duration delay);
    /// Calls departed() for the messages that have left by now. This is done before carry(), before recall(), and
    /// before a statistic is read or written.
    void catchUp() {
        if (first_ != departures_.size() && departures_[first_].leaves <= simTime()) departAllDue();
    }
    /// The messages that were passed, and have neither been recalled nor reported to departed().
    std::int64_t countAboard() const { return countAboard_; }
    /// To be called before a change that may alter the paths through here. Each WiringObserver hears of it, and may
    /// refuse it by throwing.
    void announceChange(CarrierChange change = CarrierChange::Passage) const;

private:
    template <class T>
    friend class detail::CarrierEntry;
    friend class detail::Wiring;
    friend void detail::catchUpForReader(Carrier&);
    friend Module& detail::addCarrier(Port&, Port&, const detail::Blueprint&, detail::MakeCarrierPorts, std::string);
    friend void detail::dropMessages(Carrier&);

    /// A message that has yet to leave.
    struct Departure {
        SimTime leaves;
        detail::KernelEvent* delivery = nullptr;  ///< Null if it arrives nowhere. It dangles once the target is gone.
        std::uint64_t note = 0;
        PortKey target = {};
        bool isScheduled = false;  ///< False if it is lost or is for another partition. It then needs the alarm.
        bool isCopy = false;       ///< It is a copy of the next message, for a further destination.
    };
    /// Wakes the carrier without counting as an event. It is the carrier's first member, so its writeResults() brings
    /// the statistics up to date before they are written.
    class Alarm final : public Member {
    public:
        explicit Alarm(Carrier* owner) : Member(owner, "departure", MemberKind::Other) {}
        /// Sets the alarm for that time, unless it is set for an earlier one.
        void ringBy(SimTime time);
        void cancel();

    private:
        static void ring(detail::KernelEvent& event, detail::KernelPartition& partition);
        void writeResults(Results& /*results*/) override { static_cast<Carrier*>(getOwner())->catchUp(); }
        void saveState(StateWriter& out) const override { static_cast<Carrier*>(getOwner())->saveDepartures(out); }
        void restoreState(StateReader& in) override { static_cast<Carrier*>(getOwner())->restoreDepartures(in); }

        detail::KernelEvent* event_ = nullptr;
    };

    void build() final;
    void enterCarrier(const Transit& transit) {
        catchUp();
        carry(transit);
    }
    void passToAll(const Transit& transit, SimTime leaves, std::uint64_t note, Duration extraDelay);
    bool mustWaitFor(SimTime leaves) const;
    void addDeparture(const Departure& departure);
    void departAllDue();
    /// After the network is split: takes back the deliveries for other partitions, and appends them to `kept`.
    void keepCrossings(std::vector<const detail::KernelEvent*>& kept);
    void setAlarm();
    void withdrawAll();
    void saveDepartures(StateWriter& out) const;
    void restoreDepartures(StateReader& in);

    std::vector<Departure> departures_;  ///< Those before `first_` have left.
    std::size_t first_ = 0;
    std::int64_t countAboard_ = 0;
    bool isCatchingUp_ = false;
    SimTime lastLeaves_{-Duration::never()};
    detail::CarrierPorts ports_;
    Duration delay_;
    Alarm alarm_{this};
    Port* source_ = nullptr;
    Port* target_ = nullptr;
    detail::MakeCarrierPorts makePorts_ = nullptr;
    TICKWORK_STATE()
};

namespace detail {

template <class T>
class CarrierEntry final : public Receiver<T> {
public:
    explicit CarrierEntry(Carrier& carrier)
        : Receiver<T>(&carrier, "in", MemberKind::Input, -1, &Receiver<T>::template kindFor<Call, true>) {}
    Carrier* getCarrier() const override { return static_cast<Carrier*>(this->getOwner()); }

private:
    struct Call {
        static void handle(Receiver<T>& port, T&& message, Priority priority) {
            static_cast<Carrier*>(port.getOwner())->enterCarrier({{&messageType<T>, &message}, priority});
        }
    };
};

template <class T>
inline constexpr MakeCarrierPorts makeCarrierPorts = [](Carrier& carrier, PortOptions exitOptions) {
    CarrierPorts ports;
    ports.entry = std::make_unique<CarrierEntry<Message<T>>>(carrier);
    ports.exit = std::make_unique<Output<T>>(&carrier, "out", exitOptions);
    return ports;
};

}  // namespace detail

/// Connects two ports through a new Carrier of class `Kind`. The further arguments are those of `Module::add`.
template <std::derived_from<Carrier> Kind, class From, class To, class... Arguments>
Kind& connectThrough(From& from, To& to, Arguments&&... arguments) {
    static_assert(!detail::SinglePort<From> || detail::TypedPort<From>,
                  "connect: a channel must know its type of message, so it starts at an Output<T> or an Input<T>");
    if constexpr (areConnectable<From, To>()) {
        if constexpr (!detail::TypedPort<To>) detail::requireSameType(from, to);
        using T = typename From::Carries;
        static_assert(std::same_as<From, Output<T>> || std::same_as<From, Input<T>>,
                      "connect: a query is answered at once, so it cannot pass through a channel");
        static_cast<void>(&detail::typeEntry<detail::CarrierEntry<detail::Message<T>>, detail::makeCarrierPorts<T>>);
        const auto use = [&](const detail::Blueprint& blueprint) -> Module& {
            return detail::addCarrier(from, to, blueprint, detail::makeCarrierPorts<T>);
        };
        return detail::withBlueprint<Kind>(use, std::forward<Arguments>(arguments)...);
    }
}

}  // namespace tickwork
