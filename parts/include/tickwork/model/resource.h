#pragma once

#include <tickwork/model/param.h>
#include <tickwork/model/wait_queue.h>

#include <cstdint>
#include <memory>

namespace tickwork {

class Resource;

struct ResourceOptions {
    std::int64_t capacity = 1;  ///< Unless the parameter `name.capacity` is set.
    bool preemptive = false;    ///< A request may take units from less urgent holders.
};

struct ResourceRequest {
    std::int64_t amount = 1;
    int priority = 0;  ///< The smaller is more urgent.
    /// How long to wait at most. Zero only tries.
    Duration patience = Duration::never();
};

namespace detail {

/// What is to hear of a pre-emption in place of the process.
class Worker {
public:
    /// Before anybody is woken.
    virtual void onEvicted() {}
    /// False if the process is to be interrupted after all.
    virtual bool takeNews() = 0;
    virtual void onReleased() {}

protected:
    ~Worker() = default;
};

/// Units of a resource that have been granted. Destroying it releases them.
struct Holding final : Ranked, Pooled {
    Holding(Resource& source, std::int64_t units, const ProcessRef& process)
        : resource(&source), amount(units), holder(process) {}
    Holding(const Holding&) = delete;
    Holding& operator=(const Holding&) = delete;
    ~Holding();

    Resource* resource;  ///< Null once it is pre-empted, or the resource is gone.
    std::int64_t amount;
    ProcessRef holder;
    Worker* worker = nullptr;
    std::unique_ptr<Notice> notice;
    bool isPreempted = false;
};

}  // namespace detail

/// Units of a Resource, held until release() or the end of its scope. It belongs to the process that acquired it or
/// last called hold(), which is the one that a pre-emption interrupts.
class [[nodiscard]] Claim {
public:
    class Hold;

    Claim() = default;

    /// False if patience ran out, after release(), and once the process has been told of a pre-emption.
    explicit operator bool() const {
        return holding_ && (!holding_->isPreempted || (holding_->notice && holding_->notice->isPending()));
    }
    /// Does nothing to an empty claim.
    void release() { holding_.reset(); }
    /// To be awaited. Gives the time that was left if the claim is pre-empted, or has been; otherwise zero.
    Hold hold(Duration length) &;

private:
    friend Resource;

    std::unique_ptr<detail::Holding> holding_;
};

class [[nodiscard]] Claim::Hold final : public Waiter, private detail::Worker {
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
    bool takeNews() override;
    void onReleased() override;

    Claim* claim_;
    detail::Holding* holding_ = nullptr;
    Duration left_;
};

/// Servers, machines or staff: units that processes queue for, hold and release. Besides what its WaitQueue does, it
/// records `name.inUse` and `name.utilization`.
class Resource final : public Member {
public:
    class Acquire;
    class Use;

    Resource(Module* owner, std::string_view name, ResourceOptions options = {});
    ~Resource() override { close(); }

    /// To be awaited. Gives a Claim, which is empty if patience ran out.
    Acquire acquire(ResourceRequest request = {});
    /// To be awaited: acquires, holds and releases. After a pre-emption it waits in its old place for the rest of the
    /// work. Gives false if patience ran out before the work began.
    Use use(Duration work, ResourceRequest request = {});

    /// Lowering it evicts nobody.
    void setCapacity(std::int64_t capacity);
    std::int64_t getCapacity() const { return capacity_ >= 0 ? capacity_ : firstCapacity_(); }
    std::int64_t getInUse() const { return inUse_; }
    std::size_t getQueueLength() const { return queue_.getLength(); }

private:
    class Request;
    friend detail::Holding;

    std::size_t getObjectSize() const override { return Member::sizeOf(*this); }
    void attach() override;
    void saveState(StateWriter& out) const override;
    void restoreState(StateReader& in) override;
    void outliveOwner() override { close(); }
    void close();
    void requirePossible(std::int64_t amount) const;
    /// For an amount that does not fit: evicts holders so that it does, or none and gives false.
    bool makeRoom(std::int64_t amount, int priority);
    void tellEvicted();
    void release(detail::Holding& holding);
    void recordUse();

    std::int64_t capacity_ = -1;  ///< Until the parameter has been read.
    std::int64_t greatestCapacity_ = 0;
    std::int64_t inUse_ = 0;
    std::uint64_t grants_ = 0;
    bool isPreemptive_;
    detail::RankedList holders_;
    IntrusiveList<detail::Ranked> evicted_;  ///< Those that are yet to be told.
    Param<std::int64_t> firstCapacity_;
    Level inUseRecord_;
    Level utilization_;
    WaitQueue queue_;
};

class Resource::Request : public WaitQueue::Place {
public:
    ProcessRef findHolder() const override;

protected:
    Request(Resource& resource, ResourceRequest request)
        : Place(resource.queue_, {request.priority, request.patience}), resource_(&resource), amount_(request.amount) {}

    void begin() override;
    bool tryTake() override;
    bool fits() const { return amount_ <= resource_->capacity_ - resource_->inUse_; }
    void grant();

    Resource* resource_;
    std::int64_t amount_;
    std::unique_ptr<detail::Holding> holding_;
};

class [[nodiscard]] Resource::Acquire final : public Request {
public:
    bool tryAtOnce(const Module& waitingModule) {
        if (!isUnhindered(waitingModule) || amount_ < 0 || !fits() || resource_->isPreemptive_) return false;
        grant();
        resource_->queue_.recordServiceAtOnce();
        return true;
    }
    Claim takeResult() {
        Claim claim;
        claim.holding_ = std::move(holding_);
        return claim;
    }

private:
    friend Resource;

    Acquire(Resource& resource, ResourceRequest request) : Request(resource, request) {}
    void onTaken() override;
};

class [[nodiscard]] Resource::Use final : public Request, private detail::Worker {
public:
    std::string describe() const override;
    ProcessRef findHolder() const override { return isWorking_ ? ProcessRef{} : Request::findHolder(); }
    Duration getRemaining() const override { return isWorking_ ? getTimeToAlarm() : work_; }
    bool takeResult() const { return isWorking_; }

private:
    friend Resource;

    Use(Resource& resource, Duration work, ResourceRequest request) : Request(resource, request), work_(work) {}
    void begin() override;
    void onTaken() override;
    void withdraw() override;
    void onEvicted() override;
    bool takeNews() override { return true; }

    bool isWorking_ = false;
    Duration work_;  ///< What is left of it, while it waits in line.
};

inline Resource::Acquire Resource::acquire(ResourceRequest request) { return {*this, request}; }
inline Resource::Use Resource::use(Duration work, ResourceRequest request) { return {*this, work, request}; }

}  // namespace tickwork
