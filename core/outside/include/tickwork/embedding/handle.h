#pragma once

#include <tickwork/config/error.h>
#include <tickwork/embedding/mailbox.h>
#include <tickwork/model/input.h>
#include <tickwork/model/query.h>

#include <iosfwd>
#include <memory>

namespace tickwork {

enum class SchedulingCode {
    Ok,
    InvalidTime,    ///< The deadline is not after the current time.
    InvalidPeriod,  ///< The period is not above zero.
    ForeignPort,    ///< The id is not of this simulation.
    Closed,         ///< The simulation has finished, failed or been destroyed.
    Full,           ///< Outside input is at its bound, and no other thread is running the loop.
    Unsupported,    ///< The run takes no outside input: it is parallel, or a replay. Or it takes no holds.
};

std::ostream& operator<<(std::ostream& out, SchedulingCode code);

class SchedulingError : public Error {
public:
    SchedulingError(SchedulingCode code, const std::string& message) : Error(message), code_(code) {}
    SchedulingCode code() const { return code_; }

private:
    SchedulingCode code_;
};

/// What a `try...` call gives where the plain call returns something. `value` is of use only if the call succeeded.
template <class T>
struct [[nodiscard]] Attempt {
    SchedulingCode code;
    T value;

    explicit operator bool() const { return code == SchedulingCode::Ok; }
    friend bool operator==(const Attempt& attempt, SchedulingCode other) { return attempt.code == other; }
};

/// An absolute time, or a delay from the simulation's time at the moment of the call.
struct Deadline {
    // NOLINTBEGIN(google-explicit-constructor)
    Deadline(SimTime time) : value(time.sinceEpoch()), isRelative(false) {}
    Deadline(std::convertible_to<Duration> auto delay) : value(delay), isRelative(true) {}
    // NOLINTEND(google-explicit-constructor)

    /// The time that it means at `now`, or nothing if no run can come to that time.
    std::optional<SimTime> resolve(SimTime now) const;

    Duration value;
    bool isRelative;
};

/// A call of a handle.
struct HandleCall {
    PortId port;
    std::optional<Deadline> deadline;  ///< None for as soon as possible.
    std::optional<Duration> period;
    AnyMessage message;
};

class Party;
class TimeHold;

namespace detail {

class OutsideInterface;
class Inbox;
struct KeyState;

/// Throws unless the port is an input or a query that takes this message.
PortId addressTo(const Port& port, MessageView message);

template <class T>
InputId<T> toId(const Input<T>& input) {
    return input.id();
}
template <class T>
InputId<T> toId(InputId<T> id) {
    return id;
}
template <class Argument, class Reply>
QueryId<Argument, Reply> toId(const Query<Argument, Reply>& query) {
    return query.id();
}
template <class Argument, class Reply>
QueryId<Argument, Reply> toId(QueryId<Argument, Reply> id) {
    return id;
}

template <class Id>
struct Addressing;
template <class T>
struct Addressing<InputId<T>> {
    using Value = Message<T>;
};
template <class Argument, class R>
struct Addressing<QueryId<Argument, R>> {
    using Asked = Message<Argument>;
    using Reply = R;
};

/// For a port or its id.
template <class Target>
using AddressingOf = Addressing<decltype(toId(std::declval<const Target&>()))>;
template <class Target>
using ValueFor = typename AddressingOf<Target>::Value;
template <class Target>
using ArgumentFor = typename AddressingOf<Target>::Asked;
template <class Target>
using ReplyFor = typename AddressingOf<Target>::Reply;

/// The default of an argument that only a port for `void` lets the caller leave out.
template <class T>
T omitted() {
    static_assert(std::same_as<T, Nothing>, "this port takes a value; pass one");
    return {};
}

template <class Target>
AnyMessage makeQuestion(ArgumentFor<Target>&& argument, const Reader<ReplyFor<Target>>& reader) {
    return AnyMessage::of(Question<ArgumentFor<Target>, ReplyFor<Target>>{std::move(argument), MailboxWriter{reader}});
}

}  // namespace detail

/// Cancels a scheduled event, or a whole periodic series. Copies refer to the same one. Safe on any thread, also after
/// the simulation is gone.
class EventKey {
public:
    EventKey() = default;
    explicit EventKey(std::shared_ptr<detail::KeyState> state) : state_(std::move(state)) {}

    /// Works up to the moment of dispatch. True if this call prevented an event.
    bool cancel() const;
    bool isPending() const;

    /// Names it in a checkpoint; see SchedulerHandle::findRestoredKey. Zero for an empty key.
    std::uint64_t getId() const;
    friend bool operator==(const EventKey&, const EventKey&) = default;

private:
    friend struct detail::StateAccess;
    void saveLink(StateWriter& out) const;
    void restoreLink(StateReader& in);

    std::shared_ptr<detail::KeyState> state_;
};

/// Cancels its event when it is destroyed or assigned to.
class ScopedEventKey {
public:
    ScopedEventKey() = default;
    ScopedEventKey(EventKey key) : key_(std::move(key)) {}  // NOLINT(google-explicit-constructor)
    ScopedEventKey(ScopedEventKey&& other) noexcept : key_(other.release()) {}
    ScopedEventKey& operator=(ScopedEventKey&& other) noexcept {
        std::exchange(key_, other.release()).cancel();
        return *this;
    }
    ~ScopedEventKey() { cancel(); }

    bool cancel() const { return key_.cancel(); }
    bool isPending() const { return key_.isPending(); }
    /// Gives up the key without cancelling.
    EventKey release() { return std::exchange(key_, {}); }

private:
    friend struct detail::StateAccess;
    void saveLink(StateWriter& out) const { out.write(key_); }
    void restoreLink(StateReader& in) { in.read(key_); }

    EventKey key_;
};

/// Reaches a simulation from any thread, and from handlers. Copies are cheap, and may outlive the simulation.
///
/// A target is a port or its id(); for a port that carries `void`, leave the value out. An accepted event runs at
/// exactly its deadline, which must be after time(). Of two calls for one time, one that returned before the other
/// began runs first. A refused call throws SchedulingError and queues nothing; its `try` form returns the code.
///
/// An event for a deleted module, or past the end of the run, is dropped. `outside-input-limit` bounds the pending
/// events. At that bound a call waits if another thread is running the loop, and is refused otherwise. A handler's own
/// calls always pass.
class SchedulerHandle {
public:
    explicit SchedulerHandle(std::shared_ptr<detail::Inbox> inbox) : inbox_(std::move(inbox)) {}
    // No moving, so that no handle is ever empty.
    SchedulerHandle(const SchedulerHandle&) = default;
    SchedulerHandle& operator=(const SchedulerHandle&) = default;

    SimTime time() const;
    /// Makes the current or the next stepping call return Halted, and ends any wait at once.
    void halt() const;
    /// From now on, time waits for a party of this name, which must be unique. It needs LockStepScheduler. In a
    /// replay, a module gets a hold that does nothing. Any other case is refused as Unsupported.
    [[nodiscard]] TimeHold holdTime(std::string name) const;
    /// The key of an event that a checkpoint has brought back, by the EventKey::getId() that it had. Empty if none.
    EventKey findRestoredKey(std::uint64_t id) const;
    std::string str() const;

    template <class Target, class Value = detail::ValueFor<Target>>
    using Given = std::type_identity_t<Value>;

    template <class Target>
    void scheduleEvent(Deadline when, const Target& input, Given<Target> value = none<Target>()) const {
        require(tryScheduleEvent(when, input, std::move(value)), when);
    }
    template <class Target>
    EventKey scheduleKeyedEvent(Deadline when, const Target& input, Given<Target> value = none<Target>()) const {
        return require(tryScheduleKeyedEvent(when, input, std::move(value)), when);
    }
    template <class Target>
    void schedulePeriodicEvent(Deadline first, Duration period, const Target& input,
                               Given<Target> value = none<Target>()) const {
        require(trySchedulePeriodicEvent(first, period, input, std::move(value)), first);
    }
    template <class Target>
    EventKey scheduleKeyedPeriodicEvent(Deadline first, Duration period, const Target& input,
                                        Given<Target> value = none<Target>()) const {
        return require(tryScheduleKeyedPeriodicEvent(first, period, input, std::move(value)), first);
    }
    template <class Target, class Argument = detail::ArgumentFor<Target>>
    ReplyReader<detail::ReplyFor<Target>> scheduleQuery(
        Deadline when, const Target& query, Given<Target, Argument> argument = detail::omitted<Argument>()) const {
        return require(tryScheduleQuery(when, query, std::move(argument)), when);
    }
    /// As soon as possible, so it cannot be late.
    template <class Target>
    void inject(const Target& input, Given<Target> value = none<Target>()) const {
        require(tryInject(input, std::move(value)), Duration{});
    }

    template <class Target>
    [[nodiscard]] SchedulingCode tryScheduleEvent(Deadline when, const Target& input,
                                                  Given<Target> value = none<Target>()) const {
        return submit({detail::toId(input), when, {}, AnyMessage::of(std::move(value))});
    }
    template <class Target>
    Attempt<EventKey> tryScheduleKeyedEvent(Deadline when, const Target& input,
                                            Given<Target> value = none<Target>()) const {
        return submitKeyed({detail::toId(input), when, {}, AnyMessage::of(std::move(value))});
    }
    template <class Target>
    [[nodiscard]] SchedulingCode trySchedulePeriodicEvent(Deadline first, Duration period, const Target& input,
                                                          Given<Target> value = none<Target>()) const {
        return submit({detail::toId(input), first, period, repeatable(std::move(value))});
    }
    template <class Target>
    Attempt<EventKey> tryScheduleKeyedPeriodicEvent(Deadline first, Duration period, const Target& input,
                                                    Given<Target> value = none<Target>()) const {
        return submitKeyed({detail::toId(input), first, period, repeatable(std::move(value))});
    }
    template <class Target, class Argument = detail::ArgumentFor<Target>>
    Attempt<ReplyReader<detail::ReplyFor<Target>>> tryScheduleQuery(
        Deadline when, const Target& query, Given<Target, Argument> argument = detail::omitted<Argument>()) const {
        ReplyReader<detail::ReplyFor<Target>> reader;
        return {submit({detail::toId(query), when, {}, detail::makeQuestion<Target>(std::move(argument), reader)}),
                reader};
    }
    template <class Target>
    [[nodiscard]] SchedulingCode tryInject(const Target& input, Given<Target> value = none<Target>()) const {
        return submit({detail::toId(input), {}, {}, AnyMessage::of(std::move(value))});
    }

    // For an input or a query whose type is not known. The message must be of the port's getMessageType().

    EventKey scheduleAny(Deadline first, const Port& port, AnyMessage message,
                         std::optional<Duration> period = {}) const;
    void injectAny(const Port& port, AnyMessage message) const;

private:
    friend class Module;
    friend class TimeHold;
    friend class detail::OutsideInterface;

    template <class Target>
    static detail::ValueFor<Target> none() {
        return detail::omitted<detail::ValueFor<Target>>();
    }
    template <class T>
    static AnyMessage repeatable(T value) {
        static_assert(detail::isCopyable<T>(), "a move-only message cannot be periodic");
        return AnyMessage::of(std::move(value));
    }
    SchedulingCode submit(HandleCall&& request) const;
    Attempt<EventKey> submitKeyed(HandleCall&& request) const;

    void require(SchedulingCode code, const Deadline& deadline) const {
        if (code != SchedulingCode::Ok) refuse(code, deadline);
    }
    template <class T>
    T require(Attempt<T> attempt, const Deadline& deadline) const {
        require(attempt.code, deadline);
        return std::move(attempt.value);
    }
    [[noreturn]] void refuse(SchedulingCode code, const Deadline& deadline) const;

    std::shared_ptr<detail::Inbox> inbox_;
    std::shared_ptr<Party> party_;  ///< Null unless this is the handle of a TimeHold.
};

std::ostream& operator<<(std::ostream& out, const SchedulerHandle& handle);

}  // namespace tickwork

template <>
struct fmt::formatter<tickwork::SchedulerHandle> : tickwork::detail::StrFormatter {};
