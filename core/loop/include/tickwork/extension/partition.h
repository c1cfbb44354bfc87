#pragma once

#include <tickwork/detail/event_pool.h>
#include <tickwork/detail/port_atlas.h>
#include <tickwork/extension/future_event_set.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

namespace tickwork {

class EventLoop;
class Scheduler;
struct Crossing;
class Simulation;

namespace detail {
class Catalogue;
}

/// A part of a simulation that one thread drives: an event set, a clock, an event pool, a loop and a scheduler.
/// A sequential run has one.
class alignas(64) Partition {
public:
    Partition(Simulation& simulation, int index, std::unique_ptr<FutureEventSet> events,
              std::unique_ptr<Scheduler> scheduler);
    ~Partition();

    Simulation& getSimulation() const { return *simulation_; }
    int getIndex() const { return index_; }
    FutureEventSet& getFES() const { return *events_; }
    Scheduler& getScheduler() const { return *scheduler_; }
    /// False if another process runs it. It then has no scheduler.
    bool isLocal() const { return scheduler_ != nullptr; }
    SimTime getTime() const { return now_; }
    /// How many of the model's events have begun here.
    std::uint64_t getEventNumber() const { return eventNumber_; }

    // For schedulers that keep several partitions in step.

    /// The key that the next scheduling call takes.
    OrderKey getNextOrderKey() const { return nextOrder_; }
    void setNextOrderKey(OrderKey key) { nextOrder_ = key; }
    /// From now on, every local event that takes an order key is appended to `journal`. An entry may be stale by the
    /// time that it is read, but renumbering it is always safe.
    void keepJournal(std::vector<Event*>& journal);
    /// The first keys since the last stepping call may have gone to calls of the embedding program. Gives a number for
    /// each of those, which orders them across partitions.
    std::vector<std::uint64_t> takeOutsideCalls() { return std::exchange(outsideCalls_, {}); }
    /// Schedules a message that came from another partition, moving from it.
    void receive(Port& input, SimTime time, Priority priority, OrderKey order, void* message);
    /// Catches up with what other processes did. The clock only goes forwards.
    void synchronize(SimTime time, std::uint64_t eventsElsewhere);

    // The rest is the kernel's.

    /// The time `delay` from now, for a scheduling call of `caller`. A negative delay is an error.
    SimTime after(Duration delay) const {
        // The clock stays below 2^126, so a delay of 64 bits needs no further check.
        if (delay.ticks() >> 64 != 0) [[unlikely]] {
            return afterUnusual(delay);
        }
        return SimTime::fromTicks(now_.ticks() + delay.ticks());
    }
    /// False for `never`. A time in the past is an error.
    bool admits(SimTime time) const { return (time >= now_ && time.ticks() < horizon) || admitsUnusual(time); }

    EventPool& getPool() { return pool_; }
    /// Gives the event its order key, and stores it.
    void schedule(Event& event) {
        event.setOrderKey(takeOrderKey(event));
        events_->insert(&event);
    }
    OrderKey takeOrderKey(Event& event) {
        if (journal_ != nullptr) [[unlikely]] {
            addToJournal(event);
        }
        return nextOrder_++;
    }
    /// True if the input is known to be another partition's, without a look at it.
    bool isKnownRemote(const Port& input) const {
        if (atlas_ == nullptr) [[likely]] {
            return false;
        }
        const int partition = atlas_->findPartition(input);
        return partition != index_ && partition != detail::PortAtlas::unknown;
    }
    /// True if the model has declared that it schedules directly to the inputs of other partitions.
    bool schedulesAcross() const { return schedulesAcross_; }
    /// Throws if the input is another partition's, which does not expect messages for it, and so may delete it.
    void requireReachable(const Port& input) const;
    /// For an input that is known to be remote: hands the message to the scheduler, moving from it.
    void sendAcross(Port& input, SimTime time, Priority priority, const MessageType& type, void* message);
    /// True if a delivery to an input with this home needs nothing but `schedule`.
    bool isPlainHome(std::uint32_t home) const { return home == plainHome_; }
    /// Schedules any delivery: it may be observed, for a collector, or for another partition.
    void dispatch(const Module& sender, Event& delivery);
    void cancel(Event& event);
    /// Keeps the events that `keep` accepts; one that it refuses is then its business.
    void filterEvents(const std::function<bool(Event&)>& keep) { events_->filter(keep); }
    void retirePort(std::uint32_t slot);

    /// Differs between partitions, also those of different simulations, and is never zero.
    std::uint32_t getHome() const { return home_; }
    /// Changes whenever routes that start here may have changed. Never zero.
    std::uint32_t getTopologyVersion() const { return topologyVersion_; }
    void noteTopologyChange() { topologyVersion_ = topologyVersion_ % UINT32_MAX + 1; }
    /// The module whose code is running, for messages.
    Module* getCurrentModule() const { return currentModule_; }
    void setCurrentModule(Module* module) { currentModule_ = module; }
    EventLoop& getLoop() const { return *loop_; }
    detail::Catalogue& getCatalogue() const { return *catalogue_; }

private:
    friend class EventLoop;
    friend class Simulation;

    static constexpr Ticks horizon = Ticks{1} << 125;

    SimTime afterUnusual(Duration delay) const;
    bool admitsUnusual(SimTime time) const;
    void addToJournal(Event& event);
    void noteCall();
    void cross(const Crossing& crossing);
    void sweep();
    void setObserved(bool isObserved);
    /// Hands each event to the partition of its module.
    void distributeEvents();
    void dropEvents();

    SimTime now_;
    std::uint64_t eventNumber_ = 0;
    OrderKey nextOrder_ = 0;
    std::unique_ptr<FutureEventSet> events_;
    std::vector<Event*>* journal_ = nullptr;
    const detail::PortAtlas* atlas_ = nullptr;  ///< Null unless the run is parallel and unobserved.
    Module* currentModule_ = nullptr;
    std::uint32_t plainHome_;
    std::uint32_t topologyVersion_ = 1;
    EventPool pool_;

    Simulation* simulation_;
    std::uint64_t eventsElsewhere_ = 0;
    int index_;
    std::uint32_t home_;
    bool schedulesAcross_ = false;
    /// While a split simulation stands still: the count of calls that all its partitions share.
    std::uint64_t* outsideCallCount_ = nullptr;
    std::vector<std::uint64_t> outsideCalls_;
    std::unique_ptr<Scheduler> scheduler_;
    std::unique_ptr<EventLoop> loop_;
    std::unique_ptr<detail::Catalogue> catalogue_;
};

}  // namespace tickwork
