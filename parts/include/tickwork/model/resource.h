#pragma once

#include <tickwork/model/param.h>
#include <tickwork/model/wait_queue.h>
#include <tickwork/queueing/capacity.h>

#include <cstdint>
#include <memory>
#include <vector>

namespace tickwork {

class Resource;

struct ResourceOptions {
    std::int64_t capacity = 1;       ///< Unless the parameter `name.capacity` or `name.roster` is set.
    bool preemptive = false;         ///< A request may take units from less urgent holders.
    bool numbersUnits = false;       ///< Each Claim can tell which units it has.
    std::string_view timeUnit = {};  ///< Of the recorded waits, such as "min". The default is seconds.
};

struct ResourceRequest {
    std::int64_t amount = 1;
    int priority = 0;  ///< The smaller is more urgent.
    /// How long to wait at most before giving up (reneging). Zero only tries.
    Duration patience = Duration::never();
};

namespace queueing {

class UnitTracker;
struct Usage;

/// The `use` or `hold` that is running on a holding. It learns of a pre-emption, so that the process need not.
class Worker {
public:
    /// Called before any process is woken. Gives false if the work is done at this very instant.
    virtual bool onEvicted() { return true; }
    /// Called once the grant that caused the pre-emption is complete. Gives false if the process needs an interrupt.
    virtual bool handlePreemption() = 0;
    virtual void onReleased() {}

protected:
    ~Worker() = default;
};

/// Units of a resource that have been granted. Destroying it releases them.
struct Holding final : Ranked, Pooled {
    Holding(Resource& source, std::int64_t units, const ProcessRef& process);
    Holding(const Holding&) = delete;
    Holding& operator=(const Holding&) = delete;
    ~Holding();

    Resource* resource;  ///< Null once it is pre-empted, or the resource is gone.
    std::int64_t amount;
    ProcessRef holder;
    Worker* worker = nullptr;
    std::unique_ptr<Notice> notice;
    std::unique_ptr<Usage> usage;  ///< Null unless the resource numbers its units or records activities.
    bool isPreempted = false;
};

}  // namespace queueing

/// Units of a Resource, held until release() or the end of its scope. It belongs to the process that acquired it or
/// last called hold(), which is the one that a pre-emption interrupts.
///
/// How a process learns that its claim was pre-empted depends on what it is doing:
/// - In `use`, it learns nothing, and the work goes on later.
/// - In hold() of that claim, it learns by the result.
/// - In any other wait, it gets an interrupt, after those that were sent before.
/// - In a hold() that was interrupted at this instant, it gets that interrupt, and then finds the claim empty.
/// - If it is not waiting, or its wait has been met, it gets an interrupt at its next `co_await`, unless it has
///   released the claim by then.
class [[nodiscard]] Claim {
public:
    class Hold;

    Claim() = default;
    Claim(Claim&& other) noexcept : holding_(std::move(other.holding_)) { other.leaveRequest(); }
    Claim& operator=(Claim&& other) noexcept {
        leaveRequest();
        other.leaveRequest();
        holding_ = std::move(other.holding_);
        return *this;
    }
    ~Claim() { leaveRequest(); }

    /// False if patience ran out, after release(), and once the process has been told of a pre-emption.
    explicit operator bool() const {
        return holding_ && (!holding_->isPreempted || (holding_->notice && holding_->notice->isPending()));
    }
    /// Does nothing to an empty claim.
    void release() { holding_.reset(); }
    /// To be awaited. Gives the time that was left if the claim is pre-empted, or has been; otherwise zero.
    Hold hold(Duration length) &;
    /// The numbers of its units, which count from 0. A grant takes the lowest that are free. It is an error unless the
    /// resource was declared with `numbersUnits`, or if the claim is empty.
    std::vector<int> getUnits() const;
    /// The lowest of those.
    int getUnit() const;

private:
    friend Resource;

    Claim(std::unique_ptr<queueing::Holding> holding, Claim*& pointerInRequest)
        : holding_(std::move(holding)), pointerInRequest_(&pointerInRequest) {
        pointerInRequest = this;
    }
    void leaveRequest() {
        if (pointerInRequest_ != nullptr) *std::exchange(pointerInRequest_, nullptr) = nullptr;
    }

    std::unique_ptr<queueing::Holding> holding_;
    Claim** pointerInRequest_ = nullptr;  ///< See ~Acquire().
};

class [[nodiscard]] Claim::Hold final : public Waiter, private queueing::Worker {
public:
    Hold(Hold&&) = default;
    ~Hold() override {
        if (holding_ != nullptr) holding_->worker = nullptr;
    }

    std::string describe() const override;
    Duration getRemaining() const override { return isWaiting() ? getTimeToAlarm() : left_; }
    Duration takeResult() const { return left_; }

private:
    friend Claim;

    Hold(Claim& claim, Duration length) : claim_(&claim), left_(length) {}
    void begin() override;
    bool onAlarm() override;
    bool handlePreemption() override;
    void onReleased() override;

    Claim* claim_;
    queueing::Holding* holding_ = nullptr;
    Duration left_;
};

/// Servers, machines or staff: units that processes queue for, hold and release. Besides what its WaitQueue does, it
/// records `name.capacity`, `name.inUse` and `name.utilization`.
///
/// An amount is an error if it is negative, or above the greatest capacity that the resource has had or that its roster
/// has. A resource that has only been closed so far, or whose capacity has a `change-at`, accepts any amount.
///
/// On a preemptive resource, the first in line evicts less urgent holders: the least urgent and latest first. It spares
/// any that it turns out not to need, and evicts none if it still would not fit.
///
/// The parameter `name.capacity` overrides the declaration, and takes `inf` and `change-at`. When the capacity falls
/// below the units in use, nobody starts until fewer are in use than the capacity. With `shift-end = "preempt"`, the
/// least urgent and latest holders are pre-empted, except those whose work ends at that instant.
///
/// If the resource is deleted, the waits for it throw an Error, and its holders go on undisturbed.
class Resource final : public Member {
public:
    class Acquire;
    class JointRequest;
    class Use;

    Resource(Module* owner, std::string_view name, ResourceOptions options = {});
    ~Resource() override;

    /// To be awaited. Gives a Claim, which is empty if patience ran out.
    Acquire acquire(ResourceRequest request = {});
    /// To be awaited: acquires, holds and releases. After a pre-emption it waits in its old place for the rest of the
    /// work. Gives false if patience ran out before the work began.
    Use use(Duration work, ResourceRequest request = {});

    /// Holds until the next change by a call, the parameter or the roster. Lowering it evicts nobody, unless the option
    /// `shift-end` says so.
    void setCapacity(std::int64_t capacity);
    std::int64_t getCapacity() const;
    std::int64_t getInUse() const { return inUse_; }
    std::size_t getQueueLength() const { return queue_.getLength(); }
    /// The process of each claim or `use`. It is empty where a claim has outlived its process.
    std::vector<ProcessRef> listHolders() const;
    /// From the front of the line.
    std::vector<ProcessRef> listWaiting() const { return queue_.listWaiting(); }

private:
    class Request;
    struct Extras;
    friend Claim;
    friend queueing::Holding;

    std::size_t getObjectSize() const override { return Member::sizeOf(*this); }
    void attach() override;
    void writeResults(Results& results) override;
    void saveState(StateWriter& out) const override;
    void restoreState(StateReader& in) override;
    void outliveOwner() override { close(); }
    void close();
    Extras& getExtras();
    /// Null unless the resource numbers its units or records activities.
    queueing::UnitTracker* findTracker() const;
    void recordUnfinished();

    void configureShifts();
    void followRoster();
    void changeCapacity(std::int64_t capacity);
    void prepareEndOfInstant();
    /// Keeps others from passing a request of acquireAll() until the instant ends, since what else it waits for may be
    /// freed in the same instant. Gives false if there is no need.
    bool holdPassing();
    /// Allows passing again, and evicts at the end of a shift. By then, those whose work ends in this instant have
    /// left.
    void endInstant();

    void requirePossible(std::int64_t amount) const;
    /// For an amount that does not fit: the most urgent holder that must go so that it does, or null if there is none.
    queueing::Holding* findVictim(std::int64_t amount, std::int64_t priority) const;
    /// For an amount that does not fit: evicts holders so that it does, or none and gives false.
    bool makeRoom(std::int64_t amount, std::int64_t priority);
    void tellEvicted();
    void release(queueing::Holding& holding);
    void recordUse();
    bool recordsCapacity() const;

    std::int64_t capacity_ = -1;  ///< Nothing fits until the resource is attached.
    std::int64_t greatestCapacity_ = 0;
    std::int64_t inUse_ = 0;
    std::uint64_t grants_ = 0;
    bool isPreemptive_;
    bool ranksHolders_;  ///< By their priority, as only pre-emption needs.
    bool numbersUnits_;
    bool isAttached_ = false;
    bool isPlain_;  ///< A request that fits needs nothing but the grant.
    std::unique_ptr<Extras> extras_;
    queueing::RankedList holders_;
    IntrusiveList<queueing::Ranked> evicted_;  ///< The holders that are yet to be told.
    queueing::Capacity<std::int64_t> firstCapacity_;
    Param<std::string> rosterFile_;
    Level capacityRecord_;
    Level inUseRecord_;
    Level utilization_;
    WaitQueue queue_;
};

class Resource::Request : public WaitQueue::Place {
public:
    ProcessRef findHolder() const override;
    Obstacles findObstacles() const override;

protected:
    friend Resource;

    Request(Resource& resource, ResourceRequest request)
        : Place(resource.queue_, {request.priority, request.patience}), resource_(&resource), amount_(request.amount) {}

    void begin() override;
    void withdraw() override;
    bool tryTake() override;
    void requireValid();
    void recordReneging();
    Claim takeClaim() {
        Claim claim;
        claim.holding_ = std::move(holding_);
        return claim;
    }
    bool fits() const { return amount_ <= resource_->capacity_ - resource_->inUse_; }
    void grant();

    Resource* resource_;
    std::int64_t amount_;
    std::unique_ptr<queueing::Holding> holding_;
};

class [[nodiscard]] Resource::Acquire final : public Request {
public:
    Acquire(Acquire&&) = default;
    /// Clang 14 does not destroy the first member of `Team{co_await a.acquire(), co_await b.acquire()}` if the process
    /// is cancelled in the second wait. It does destroy the first request, which therefore releases the claim.
    ~Acquire() override {
        if (claim_ == nullptr) return;
        if (claim_->holding_ && claim_->holding_->holder == ProcessRef{}) claim_->release();
        claim_->leaveRequest();
    }

    bool tryAtOnce(const Module& waitingModule) {
        if (!isUnhindered(waitingModule) || amount_ < 0 || !fits() || !resource_->isPlain_) return false;
        grant();
        resource_->queue_.recordServiceAtOnce();
        return true;
    }
    Claim takeResult() { return {std::move(holding_), claim_}; }

private:
    friend Resource;

    Acquire(Resource& resource, ResourceRequest request) : Request(resource, request) {}
    void onTaken() override;

    Claim* claim_ = nullptr;  ///< The result, until it is moved or destroyed.
};

class [[nodiscard]] Resource::Use final : public Request, private queueing::Worker {
public:
    std::string describe() const override;
    ProcessRef findHolder() const override { return isWorking_ ? ProcessRef{} : Request::findHolder(); }
    void setPriority(int newPriority) override;
    Duration getRemaining() const override { return isWorking_ ? getTimeToAlarm() : work_; }
    bool takeResult() const { return isWorking_; }

private:
    friend Resource;

    Use(Resource& resource, Duration work, ResourceRequest request) : Request(resource, request), work_(work) {}
    void begin() override;
    void onTaken() override;
    bool onAlarm() override;
    void withdraw() override;
    bool onEvicted() override;
    bool handlePreemption() override { return true; }

    bool isWorking_ = false;
    Duration work_;  ///< What is left of it, while it waits in line.
};

inline Resource::Acquire Resource::acquire(ResourceRequest request) { return {*this, request}; }
inline Resource::Use Resource::use(Duration work, ResourceRequest request) { return {*this, work, request}; }

}  // namespace tickwork
