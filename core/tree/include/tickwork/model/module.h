#pragma once

#include <tickwork/config/format_text.h>
#include <tickwork/detail/blueprint.h>
#include <tickwork/detail/linking.h>
#include <tickwork/detail/model_partition.h>
#include <tickwork/detail/recipe.h>
#include <tickwork/model/assign.h>
#include <tickwork/model/log.h>
#include <tickwork/model/member.h>
#include <tickwork/model/module_vector.h>
#include <tickwork/model/ref.h>
#include <tickwork/model/registry.h>
#include <tickwork/model/rng.h>
#include <tickwork/model/schedule_key.h>

#include <atomic>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace tickwork {

template <class T>
class Input;
class Subscription;
template <class T>
class Task;
class ProcessRef;

namespace detail {

struct ChildGroup;
struct ModuleExtras;
class ModuleTree;

enum class ModulePhase : std::uint8_t { Constructing, Building, Built, Initialized, Finishing, Finished, Destroying };

/// The kernel's data in a module. A network may have millions of modules, so a bare Module fills just one cache line.
/// What only some modules need is in their ModuleExtras.
struct TreeNode {
    Module* parent = nullptr;
    ChildGroup* group = nullptr;
    Member* newestMember = nullptr;
    std::atomic<ModuleExtras*> extras = nullptr;  ///< Owned. Another partition may create it, by making a Ref.
    int index = -1;
    std::uint32_t place = 0;  ///< The position among the parent's children.
    SenderRank rank{};
    std::uint8_t stagesDone = 0;
    ModulePhase phase = ModulePhase::Constructing;
    LogLevel logLevel = LogLevel::Off;
    bool overridesFinish : 1 = false;
    bool overridesReinitialize : 1 = false;
    bool hasUnlistedData : 1 = false;
    bool isAuxiliary : 1 = false;  ///< See Blueprint::isAuxiliary.
    bool wasAddedInRun : 1 = false;
    bool wasDistributed : 1 = false;  ///< The module existed when the network was split into partitions.
    ModelPartition* partition = nullptr;
};

inline TreeNode& nodeOf(const Module& module);
inline ModelPartition& partitionOf(const Module& module) { return *nodeOf(module).partition; }
inline ModulePhase phaseOf(const Module& module) { return nodeOf(module).phase; }
inline SenderRank rankOf(const Module& module) { return nodeOf(module).rank; }
inline bool canReinitialize(const Module& module) { return nodeOf(module).overridesReinitialize; }
/// Gives an event of this sender its place among ties, and puts it in the event set.
inline void schedule(const Module& sender, KernelEvent& event) { partitionOf(sender).schedule(rankOf(sender), event); }

}  // namespace detail

/// A part of a model: state, and handlers that change it. Modules form a tree, and only `add` and `build` make them.
///
/// Modules are destroyed children first, and siblings in the order of their creation. A destructor finds only the
/// modules that are left, and what it sends to one that is gone is dropped.
///
/// The tree may be 500 deep, or as deep as `max-module-nesting` says. A network may have 2^27 ports, and a module
/// vector as many elements.
class Module {
public:
    Module();
    Module(const Module&) = delete;
    Module& operator=(const Module&) = delete;
    virtual ~Module();

    // The tree.

    const std::string& getName() const;
    /// With the index, for an element of a vector: "server[2]".
    std::string getFullName() const;
    std::string getFullPath() const;
    std::string getClassName() const;
    /// The place in a module vector, or -1.
    int getIndex() const { return treeNode_.index; }
    /// Null for the network.
    Module* getOwner() const { return treeNode_.parent; }
    /// In creation order.
    void forEachChild(const std::function<void(Module&)>& visit) const;
    /// Ports, timers, parameters and statistics, in declaration order.
    void forEachMember(const std::function<void(Member&)>& visit) const;
    /// Null if there is none. Takes a full name.
    Module* findChild(std::string_view fullName) const;
    /// Null if there is none of that class. Takes a full name, such as "out[2]".
    template <class T = Member>
    T* findMember(std::string_view fullName) const {
        return dynamic_cast<T*>(
            findMemberThat([](Member* each) { return dynamic_cast<T*>(each) != nullptr; }, fullName));
    }
    /// True if its class has a finish() of its own.
    bool overridesFinish() const { return treeNode_.overridesFinish; }
    /// True if it was made after the initialisation had begun.
    bool wasAddedInRun() const { return treeNode_.wasAddedInRun; }
    /// One line about the module's state.
    virtual std::string str() const { return {}; }

    Simulation* getSimulation() const { return &treeNode_.partition->getSimulation(); }
    Partition& getPartition() const { return *treeNode_.partition; }
    SimTime simTime() const { return treeNode_.partition->getTime(); }
    std::uint64_t getEventNumber() const { return treeNode_.partition->getEventNumber(); }
    /// What `warmup-period` says.
    Duration getWarmupPeriod() const;
    /// The time at which `sim-time-limit` ends the run, if it is set.
    ///
    /// The limit and the warm-up count from `sim-start-time`. The run ends at this time even if its events run out
    /// sooner. The limits on CPU and wall time leave out building and initialising, and stop a run between two events
    /// or during a wait.
    std::optional<SimTime> getTimeLimit() const;

    // Building.

    /// Constructs a child, resolves its parameters and runs its build(). Assign arguments set parameters, and all
    /// others go to the constructor. A child that is added during a run is initialised when the current handler
    /// returns.
    template <class T, class... Arguments>
    T& add(std::string_view name, Arguments&&... arguments) {
        return addAs<T>(name, false, std::forward<Arguments>(arguments)...);
    }
    /// As add(), for one more element of a module vector. An index is never used twice.
    template <class T, class... Arguments>
    T& appendToVector(std::string_view name, Arguments&&... arguments) {
        return addAs<T>(name, true, std::forward<Arguments>(arguments)...);
    }
    /// As add(), for that many elements. The result does not show elements that are appended later.
    template <class T, class... Arguments>
    ModuleVector<T> addVector(std::string_view name, std::integral auto size, Arguments&&... arguments) {
        return fillModuleVector<T>(name, size, [&]() -> T& { return appendToVector<T>(name, arguments...); });
    }
    /// The class is the registered one that the child's `typename` option names, or else `defaultClass`.
    template <class Base = Module, std::same_as<Assign>... Assignments>
    Base& addByTypename(std::string_view name, std::string_view defaultClass = {}, Assignments... assignments) {
        return addNamed<Base>(name, false, defaultClass, {std::move(assignments)...});
    }
    template <class Base = Module, std::same_as<Assign>... Assignments>
    Base& addByTypename(std::string_view name, Assign first, Assignments... others) {
        return addByTypename<Base>(name, "", std::move(first), std::move(others)...);
    }
    template <class Base = Module, std::same_as<Assign>... Assignments>
    ModuleVector<Base> addVectorByTypename(std::string_view name, std::integral auto size,
                                           std::string_view defaultClass = {}, Assignments... assignments) {
        return fillModuleVector<Base>(
            name, size, [&]() -> Base& { return addNamed<Base>(name, true, defaultClass, {assignments...}); });
    }

    /// Links an output to an input, or a requestor to a query. A compound module links its own input to a child's, and
    /// a child's output to its own. The delays of a chain add up. Ports whose types are not known to the compiler, such
    /// as an AnyInput, are compared when the call is made.
    template <class From, class To>
    static void connect(From& from, To& to, Duration delay = {}) {
        if constexpr (requires { from.connectTo(to, delay); }) {
            from.connectTo(to, delay);  // A group of ports, such as a DuplexPort, connects its own.
        } else if constexpr (areConnectable<From, To>()) {
            if constexpr (!detail::TypedPort<From> || !detail::TypedPort<To>) detail::requireSameType(from, to);
            detail::linkPorts(from, to, delay);
        }
    }
    /// The same through a channel: a Channel, which gives a Link, or whatever else has a `connect(from, to)`.
    template <class From, class To>
    [[gnu::always_inline]] static auto connect(From& from, To& to, const auto& channel)
        -> decltype(channel.connect(from, to)) {
        return channel.connect(from, to);
    }

    /// Takes effect when the current handler returns: calls finish(), keeps the results, and drops the module's events.
    ///
    /// The modules that the handler has added are initialised first. The children and the links of a deleted module go
    /// with it, and what it has sent still arrives. Its name is free once the handler has returned.
    void deleteModule();

    // Scheduling, to any input and with no connection.

    /// The time may be now, but not in the past.
    template <class T>
    void scheduleAt(SimTime time, Input<T>& input, std::type_identity_t<T> message, Priority priority = {}) {
        if (treeNode_.partition->admits(time)) input.post(*this, time, priority, std::move(message));
    }
    template <class T>
    void scheduleAfter(Duration delay, Input<T>& input, std::type_identity_t<T> message, Priority priority = {}) {
        if (delay != Duration::never())
            input.post(*this, treeNode_.partition->after(delay), priority, std::move(message));
    }
    template <std::same_as<void> T>
    void scheduleAt(SimTime time, Input<T>& input, Priority priority = {}) {
        if (treeNode_.partition->admits(time)) input.post(*this, time, priority, detail::Nothing{});
    }
    template <std::same_as<void> T>
    void scheduleAfter(Duration delay, Input<T>& input, Priority priority = {}) {
        if (delay != Duration::never())
            input.post(*this, treeNode_.partition->after(delay), priority, detail::Nothing{});
    }

    /// The same, with a key by which this module can cancel the event. The input must have a handler.
    template <class T>
    ScheduleKey scheduleKeyedAt(SimTime time, Input<T>& input, std::type_identity_t<detail::Message<T>> message,
                                Priority priority = {}) {
        if (!treeNode_.partition->admits(time)) return {};
        return detail::scheduleKeyed(*this, input, time, priority, &message);
    }
    template <class T>
    ScheduleKey scheduleKeyedAfter(Duration delay, Input<T>& input, std::type_identity_t<detail::Message<T>> message,
                                   Priority priority = {}) {
        if (delay == Duration::never()) return {};
        return scheduleKeyedAt(treeNode_.partition->after(delay), input, std::move(message), priority);
    }
    template <std::same_as<void> T>
    ScheduleKey scheduleKeyedAt(SimTime time, Input<T>& input, Priority priority = {}) {
        return scheduleKeyedAt(time, input, detail::Nothing{}, priority);
    }
    template <std::same_as<void> T>
    ScheduleKey scheduleKeyedAfter(Duration delay, Input<T>& input, Priority priority = {}) {
        return scheduleKeyedAfter(delay, input, detail::Nothing{}, priority);
    }
    /// False if the event was no longer pending, or the key is empty.
    ///
    /// Only the module that scheduled an event may cancel it or ask about it, and not if the event is in another
    /// partition.
    bool cancelEvent(ScheduleKey key);
    bool isEventPending(ScheduleKey key) const;
    /// Runs a process at once, up to its first wait. It belongs to this module, and is destroyed before its members
    /// are.
    ///
    /// A constructor must not call this. An exception that leaves the process fails the run. When modules are destroyed
    /// together, all their processes go before the members of any, and what those release is granted only to processes
    /// that stay.
    ProcessRef spawn(Task<void> process);

    /// Hands the model what a Watch callback has read. Unlike scheduling, this is outside input, and so is recorded.
    template <class T>
    void inject(Input<T>& input, std::type_identity_t<T> message) {
        injectMessage(input, AnyMessage::of(std::move(message)));
    }
    template <std::same_as<void> T>
    void inject(Input<T>& input) {
        injectMessage(input, AnyMessage::of(detail::Nothing{}));
    }
    /// True if a recording supplies the outside input, so that the module should leave its device alone.
    bool isReplaying() const;

    /// Has the handler called for every matching signal of this module and those inside it, now or added later. It
    /// takes `(Module& source, const T& value)` or the value alone. With MessageView for T it is a SignalHandler, for
    /// any type. A pattern that starts with `*` or the network's name is for full paths; any other starts here.
    ///
    /// The subscription lasts as long as this module, unless it is cancelled. These are errors:
    /// - a pattern that is malformed, or that names a place outside this module;
    /// - a matching signal of another type, as soon as both exist;
    /// - subscribing in a module that is already spread over partitions;
    /// - a pattern that has matched nothing when this module finishes, if a signal inside has that name or a similar
    ///   one. Without such a signal it is a warning in the log. See Subscription::allowNoMatch.
    template <class T, class Handler>
    Subscription subscribe(std::string_view pattern, Handler handler);

    /// Ends the run. The rest of the handler is skipped.
    ///
    /// It may also be called in initialize() and in a process. It throws something that is no std::exception, so a
    /// `catch (...)` must rethrow.
    [[noreturn]] void endSimulation();

    /// The module's random stream of this number.
    ///
    /// It is derived from `seed-set` and the module's path. A module that is created again under the same path gets a
    /// new stream.
    ///
    /// With `stream-per-parameter`, a parameter draws from a stream of its own, unless its expression names a stream
    /// from 1 up. A checkpoint and the runs that restore it must agree on that option if building the network draws
    /// from parameters.
    ///
    /// With `rng-class = cMersenneTwister`, which `num-rngs`, `seed-N-mt` and `rng-N` imply, the modules share
    /// generators as in OMNeT++, and there is no `stream-per-parameter`. Stream k is then generator k, unless `rng-N`
    /// maps it, and generator k has the seed `seed-set` * `num-rngs` + k. The values of `truncnormal` differ from
    /// OMNeT++'s only if the mean lies over 4.75 deviations below zero. A distribution whose values differ also moves
    /// the generator on by another amount.
    Rng& rng(int number = 0);
    /// The warm-up does not affect a scalar that is recorded in this way.
    void recordScalar(std::string_view name, double value, std::string_view unit = {});
    void recordScalar(std::string_view name, std::integral auto value, std::string_view unit = {}) {
        recordScalar(name, static_cast<double>(value), unit);
    }
    void recordScalar(std::string_view name, Duration value) { recordScalar(name, value.toSeconds(), "s"); }
    void recordScalar(std::string_view name, SimTime value) { recordScalar(name, value.sinceEpoch()); }

    // Logging, in fmt's syntax. A level that is off costs one branch.

    bool isLogging(LogLevel level) const { return level >= treeNode_.logLevel; }
    template <class... Arguments>
    void logAt(LogLevel level, fmt::format_string<Arguments...> format, Arguments&&... arguments) const {
        if (isLogging(level)) [[unlikely]] {
            writeLog(level, detail::textOfFormat(format), fmt::make_format_args(arguments...));
        }
    }
#define TICKWORK_DETAIL_LOG_FUNCTION(Level)                                                    \
    template <class... Arguments>                                                              \
    void log##Level(fmt::format_string<Arguments...> format, Arguments&&... arguments) const { \
        logAt(LogLevel::Level, format, std::forward<Arguments>(arguments)...);                 \
    }
    TICKWORK_DETAIL_LOG_FUNCTION(Trace)
    TICKWORK_DETAIL_LOG_FUNCTION(Debug)
    TICKWORK_DETAIL_LOG_FUNCTION(Detail)
    TICKWORK_DETAIL_LOG_FUNCTION(Info)
    TICKWORK_DETAIL_LOG_FUNCTION(Warn)
    TICKWORK_DETAIL_LOG_FUNCTION(Error)
    TICKWORK_DETAIL_LOG_FUNCTION(Fatal)
#undef TICKWORK_DETAIL_LOG_FUNCTION

    /// A network overrides this to state that its modules share no mutable state, and never call each other directly.
    virtual bool isParallelSafe() const { return false; }

protected:
    /// Adds and connects the children.
    virtual void build() {}
    /// Each stage is done everywhere, parents before children, before the next begins.
    ///
    /// Siblings go in the order of their creation. There may be 255 stages.
    virtual int numInitStages() const { return 1; }
    virtual void initialize(int stage) {
        if (stage == 0) initialize();
    }
    virtual void initialize() {}
    /// Children before parents; only if the module was initialised and the run did not fail.
    virtual void finish() {}
    /// Called in place of initialize() when a checkpoint is restored, with the members of TICKWORK_STATE in place. It
    /// makes again what cannot be saved: subscriptions, a Topology, or members that came after build(). Whatever it
    /// schedules, records or draws is replaced by what was saved.
    ///
    /// The parameters, connections, timers, statistics, links and stores are back by then too. As the items of a store
    /// are replaced again afterwards, it must keep no pointer to one.
    virtual void reinitialize() {}
    /// May throw an Error that says why a parameter cannot go from its first value to this one. It is asked before
    /// anything is changed, and for `change-at` before build(). A random value is drawn again when the change is made.
    virtual void checkParameterChange(std::string_view /*name*/, const Value& /*value*/) const {}
    /// A volatile or mutable parameter of this module has been given a new value during the run.
    virtual void parameterChanged(std::string_view /*name*/) {}

private:
    friend class detail::ModuleTree;
    friend detail::TreeNode& detail::nodeOf(const Module& module);
    template <class T, class... Arguments>
    friend std::unique_ptr<Module> detail::makeModule(Arguments&&... arguments);

    // A private name hides a global one from every model, so none of these is a word that a model would use.

    template <class T, class... Arguments>
    T& addAs(std::string_view name, bool isElement, Arguments&&... arguments) {
        const auto use = [&](const detail::Blueprint& plan) -> Module& { return addChild(name, isElement, plan); };
        return detail::withBlueprint<T>(use, std::forward<Arguments>(arguments)...);
    }
    template <class Base>
    Base& addNamed(std::string_view name, bool isElement, std::string_view defaultClass, std::vector<Assign>&& fixed) {
        const auto fits = [](Module& child) { return dynamic_cast<Base*>(&child) != nullptr; };
        return dynamic_cast<Base&>(addRegistered(name, isElement, defaultClass, std::move(fixed), typeid(Base), fits));
    }
    template <class T>
    ModuleVector<T> fillModuleVector(std::string_view name, Ticks size, const auto& addElement) {
        ModuleVector<T> modules;
        modules.modules_ =
            addViewedVector(name, size, [&]() -> Module& { return dynamic_cast<Module&>(addElement()); });
        return modules;
    }
    Module& addChild(std::string_view name, bool isElement, const detail::Blueprint& blueprint);
    Module& addRegistered(std::string_view name, bool isElement, std::string_view defaultClass,
                          std::vector<Assign> assignments, const std::type_info& base, bool (*fits)(Module&));
    std::shared_ptr<detail::ViewedModules> addViewedVector(std::string_view name, Ticks size,
                                                           const std::function<Module&()>& addElement);
    void injectMessage(const Port& input, AnyMessage message);
    void writeLog(LogLevel level, fmt::string_view format, fmt::format_args arguments) const;
    /// The expression is ill-formed, or has another type, if T or a class between has a finish() of its own.
    template <class T>
    static constexpr bool inheritsFinish() {
        return requires {
            { &T::finish } -> std::same_as<void (Module::*)()>;
        };
    }
    template <class T>
    static constexpr bool inheritsReinitialize() {
        return requires {
            { &T::reinitialize } -> std::same_as<void (Module::*)()>;
        };
    }
    Member* findMemberThat(bool (*fits)(Member*), std::string_view fullName) const;

    mutable detail::TreeNode treeNode_;
};

inline detail::TreeNode& detail::nodeOf(const Module& module) { return module.treeNode_; }

template <class T, class... Arguments>
std::unique_ptr<Module> detail::makeModule(Arguments&&... arguments) {
    // A constant that fitted its parameter at the call of `add` is a variable here.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wfloat-conversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
    std::unique_ptr<Module> module{new T(std::forward<Arguments>(arguments)...)};
#pragma GCC diagnostic pop
    module->treeNode_.overridesFinish = !Module::inheritsFinish<T>();
    module->treeNode_.overridesReinitialize = !Module::inheritsReinitialize<T>();
    module->treeNode_.hasUnlistedData = hasUnlistedData<T>();
    return module;
}

}  // namespace tickwork
