#pragma once

#include <tickwork/config/config.h>
#include <tickwork/embedding/stop_reason.h>
#include <tickwork/embedding/time_hold.h>
#include <tickwork/extension/lifecycle.h>
#include <tickwork/extension/observer.h>
#include <tickwork/model/module.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace tickwork {

class Checkpoints;
struct Finding;

class OutsideInput;
class PartitionGroup;
class Scheduler;

/// A checkpoint in memory. Its bytes are those of a checkpoint file.
struct Snapshot {
    std::string bytes;
};

/// One run of one network. Simulations share no mutable state, so many can run at once on different threads.
///
/// Its functions are for one thread at a time, unless they say otherwise; other threads use a SchedulerHandle. An error
/// in the model comes out of the call that met it, as an Error that names the module, the time and the event. The
/// simulation has then failed, and what it recorded so far is kept and marked as partial.
class Simulation {
public:
    explicit Simulation(const Config& config = {});
    Simulation(const Simulation&) = delete;
    Simulation& operator=(const Simulation&) = delete;
    ~Simulation();

    // Building.

    /// Takes the arguments of Module::add.
    template <class T, class... Arguments>
    T& build(Arguments&&... arguments) {
        const auto use = [this](const detail::Blueprint& plan) -> Module& {
            return buildNamed(detail::demangle(typeid(T)), plan);
        };
        return detail::withBlueprint<T>(use, std::forward<Arguments>(arguments)...);
    }
    /// Builds the registered class that the `network` option names.
    Module& build();
    /// Null until it is built.
    Module* getNetwork() const;
    /// A module, or the port, timer, parameter or statistic that T asks for. A missing one, or one of another class, is
    /// an error.
    template <class T = Module>
    T& find(std::string_view path) const {
        if constexpr (std::derived_from<T, Member>) {
            const auto [owner, name] = findOwner(path);
            if (T* found = owner.template findMember<T>(name)) return *found;
            throwNoMember(owner, name, typeid(T));
        } else {
            Module& module = findModule(path);
            if (auto* found = dynamic_cast<T*>(&module)) return *found;
            throwWrongClass(module, typeid(T));
        }
    }
    /// The parameter lines of the configuration that have had no effect so far.
    std::vector<Finding> findUnusedEntries() const;

    // Stepping. The first call builds and initialises the network, as far as that has not been done.

    void initialize();
    /// One event.
    StopReason step();
    /// All events of the next instant.
    StopReason stepTime();
    /// All events up to and at that time, which is then the current time.
    StopReason runUntil(Deadline target);
    StopReason run();
    /// Delivers a message now, and runs the rest of the instant. Nothing is delivered if a halt was pending. A
    /// halted run stays halted.
    template <class Target>
    StopReason processEvent(const Target& input,
                            detail::ValueFor<Target> value = detail::omitted<detail::ValueFor<Target>>()) {
        return process(detail::toId(input), AnyMessage::of(std::move(value)));
    }
    /// Likewise. Gives nothing if the query was not answered, as after a halt.
    template <class Target>
    std::optional<detail::ReplyFor<Target>> processQuery(
        const Target& query, detail::ArgumentFor<Target> argument = detail::omitted<detail::ArgumentFor<Target>>()) {
        const ReplyReader<detail::ReplyFor<Target>> reader;
        process(detail::toId(query), detail::makeQuestion<Target>(std::move(argument), reader));
        return reader.tryRead();
    }
    /// The same for a message of the port's getMessageType(). A query is also answered between the end of the run and
    /// finish(), and is then no event.
    StopReason processAny(Port& port, AnyMessage message);
    /// Gives a volatile or mutable parameter a new value, in the language of the ini file, and calls its module's
    /// parameterChanged(). That is outside input, at the current time. A refused value changes nothing.
    ///
    /// Under MPI every rank must call it, as it must save().
    void setParam(std::string_view path, std::string_view text);

    /// Writes a checkpoint, between two events. If anything cannot be saved, the Error names all of it; the run can go
    /// on, and an earlier file stays.
    ///
    /// With a checkpoint option set, the same check runs before the first event, and then covers the message type of
    /// every input. These cannot be saved:
    /// - a class that adds data and has no TICKWORK_STATE, or one without it between two that have it;
    /// - a member that has changed since build() and is not listed, though a class with a reinitialize() gets only a
    ///   warning;
    /// - a shared object that may change, if one of its owners is not saved;
    /// - a pending message or a stored item without fields, and a hash table inside a cereal `serialize` member;
    /// - a suspended process, a Claim, a watched descriptor or an open device;
    /// - a subscription, Topology, statistic or timer that was made after build(), unless reinitialize() makes it
    ///   again, for which a timer needs a name of its own;
    /// - a module that was added during the run with other arguments than fields and modules, since it is made again
    ///   from copies of them;
    /// - a Member of your own that does not override Member::saveState and Member::restoreState.
    ///
    /// Global variables are not saved, nor are collectors, observers and traces. The events of handles are.
    ///
    /// This file, like those of `checkpoint-at`, holds the vector samples so far. The other checkpoints append them to
    /// a `.vectors` file beside them. Until then the samples wait in an unnamed file in the checkpoint's folder or,
    /// with no checkpoint option, in `TMPDIR`. Any checkpoint option makes Ctrl-C, SIGTERM and the limits on CPU and
    /// wall time save one. A periodic checkpoint that fails is only a warning. Checkpoints stay after the run is
    /// complete.
    ///
    /// A crash while saving leaves the old file or the new one. Numbers are in the byte order of the machine.
    void save(const std::string& path);
    Snapshot save();
    /// In place of initialising: goes on from a checkpoint. Builds the network first, if that has not been done.
    ///
    /// These may differ from the saved run:
    /// - the scheduler, the partitions and `sim-time-limit`;
    /// - `seed-set`, which gives new streams from here on. If the restore builds the network, it does so with the saved
    ///   seed set, so that a random graph stays as it was;
    /// - a volatile or mutable parameter, as if by a `change-at` at this time: build() reads the old value, and the
    ///   module then gets parameterChanged(). The restore is refused if a network that was built earlier has read the
    ///   new value;
    /// - a parameter that is declared `isExternal`;
    /// - `warmup-period`, if the old and the new one both end after the checkpoint.
    ///
    /// Another module, class, listed member, parameter, recording mode or `tie-order` is refused by name, and so is
    /// `record-event-counts`. So is a data file that has changed, though data files may move together with the ini
    /// file. To go on with other data, name another file in a volatile parameter. A checkpoint that is cut, damaged or
    /// of a later version is refused before anything runs.
    ///
    /// A message that is on its way to a collector arrives if the collector is attached before this call.
    void restore(const std::string& path);
    void restore(const Snapshot& snapshot);

    /// Calls finish() on the modules, which completes the results. Does nothing the second time, or after a failure.
    void finish();
    /// For a process that is ending inside the model's code, as in exit(): completes the results, as partial, without
    /// calling the model. Nothing but the results may be used afterwards.
    void abandon(std::string reason);

    // From other threads.

    /// Safe on any thread. Until the first call, the simulation pays nothing for outside input; if another thread is
    /// running the loop then, that call waits for the current event to end.
    SchedulerHandle getHandle();
    /// As SchedulerHandle::halt. Safe on any thread, and in a signal handler.
    void halt() noexcept;
    /// Has the loop call `action` between two events, soon, and also during a wait. Safe on any thread. The action may
    /// look at the simulation, for a progress display say, but must not change it.
    void interject(std::function<void()> action);
    /// The same for a partition of this process, on its thread. Only once the network is initialised.
    void interject(int partition, std::function<void()> action);

    // State.

    SimTime getTime() const;
    /// How many of the model's events have begun.
    std::uint64_t getEventNumber() const;
    /// When the next event or the time limit is due, if there is one.
    std::optional<SimTime> getNextEventTime();
    SimTime getStartTime() const;
    SimTime getWarmupEnd() const;
    std::optional<SimTime> getTimeLimit() const;
    /// What `tie-order` says, or else the default for the network, which must have been built.
    TieOrder getTieOrder() const;
    /// Why the last stepping call returned, in words: "simulation time limit reached".
    std::string_view describeStop() const { return stopDescription_; }
    /// The module whose code is running in the calling thread's partition, or null. Safe in a signal handler.
    const Module* getRunningModule() const;
    bool hasFailed() const { return phase_ == Phase::Failed; }
    /// The hash of every module's events, after finish() and if the configuration asked for it.
    std::optional<std::string> getFingerprint() const;

    const Config& getConfig() const;
    Results& getResults() const;
    /// These three are those of the calling thread's partition.
    Partition& getPartition() const;
    FutureEventSet* getFES() const { return &getPartition().getFES(); }
    Scheduler* getScheduler() const { return &getPartition().getScheduler(); }
    int getPartitionCount() const;

    // Extending. The simulation owns neither listeners nor observers.

    /// Adding a listener again does nothing.
    void addLifecycleListener(LifecycleListener* listener);
    void removeLifecycleListener(LifecycleListener* listener);
    /// The first listener of that class, or null. This is how a part finds a service of the run.
    template <class T>
    T* findLifecycleListener() const {
        for (LifecycleListener* listener : listLifecycleListeners()) {
            if (auto* found = dynamic_cast<T*>(listener)) return found;
        }
        return nullptr;
    }
    void addObserver(EventObserver* observer);
    void removeObserver(EventObserver* observer);
    /// Replaces the sink that prints to standard output.
    void setLogSink(LogSink sink);
    /// Gives what modules log to `tap` as well, also in express mode. An empty function ends that. Between two events.
    void tapLog(LogSink tap);
    /// Overrules `tie-order`. Only before the network is initialised.
    void setTieOrder(TieOrder order);
    /// These three are for schedulers and tools that do more than pick the next event.
    OutsideInput& getOutsideInput() const;
    PartitionGroup& getPartitions() const;
    Checkpoints& getCheckpoints() const;

private:
    enum class Phase { Empty, Built, Initialized, Started, Finished, Failed };
    enum class Resuming { Never, AfterHalt, Always };
    struct Parts;

    Module& buildNamed(std::string_view className, const detail::Blueprint& blueprint);
    const std::vector<LifecycleListener*>& listLifecycleListeners() const;
    Module& findModule(std::string_view path) const;
    std::pair<Module&, std::string_view> findOwner(std::string_view memberPath) const;
    [[noreturn]] static void throwWrongClass(const Module& module, const std::type_info& wanted);
    [[noreturn]] static void throwNoMember(const Module& owner, std::string_view name, const std::type_info& wanted);

    StopReason process(PortId port, AnyMessage message);
    /// Runs the body of a stepping call, with the work that comes before and after each.
    template <class Body>
    StopReason drive(Resuming resuming, const Body& body);
    StopReason conclude(StopReason reason);
    /// Initialises the modules, or restores them from the checkpoint that is open.
    void start();
    /// `open` opens the checkpoint that the simulation is to go on from.
    void restoreFrom(const std::function<void()>& open);
    /// Brings all partitions to one time, and does the tasks that are waiting between two events.
    void synchronize(std::string_view call);
    void requireSequential(std::string_view call);
    /// Runs the model's code; an exception fails the simulation, and leaves with the place added.
    template <class Body>
    auto guard(const Body& body);
    [[noreturn]] void fail();
    std::string describePlace() const;
    void endRun() noexcept;
    void tearDown() noexcept;

    std::unique_ptr<Parts> parts_;
    Phase phase_ = Phase::Empty;
    bool isPaused_ = false;
    bool isRunOpen_ = false;
    std::optional<StopReason> finalStop_;  ///< Set once no further event can run.
    std::string_view stopDescription_;
    std::string failure_;
};

}  // namespace tickwork
