#pragma once

#include <tickwork/model/wait_queue.h>
#include <tickwork/queueing/capacity.h>

namespace tickwork::queueing {

/// What Store and Tank share: a line to get, a line to put, and the record of how much there is.
class Stock : public Member {
public:
    std::size_t getQueueLength() const { return getters_.getLength(); }
    std::size_t getPutQueueLength() const { return putters_.getLength(); }
    /// The processes that wait to get, from the front of their line, and then those that wait to put.
    std::vector<ProcessRef> listWaiting() const;

protected:
    /// A wait in either line. Serving a get may make room for a put, and the other way round.
    template <class Owner>
    class Side : public WaitQueue::Place {
    protected:
        Side(Owner& owner, WaitQueue& queue, WaitOptions options) : Place(queue, options), stock_(&owner) {}

        void onTaken() override {
            finish();
            stock_->settle();
        }

        Owner* stock_;
    };

    Stock(Module* owner, std::string_view name, std::string_view timeUnit);

    /// Called when the capacity has changed: serves both lines, and records the level.
    virtual void followCapacity() = 0;
    static void followCapacityOf(Member& stock) { static_cast<Stock&>(stock).followCapacity(); }

    void serveBothSides() {
        getters_.serve();
        putters_.serve();
    }
    void close();

    WaitQueue getters_;
    WaitQueue putters_;  ///< Recorded only if there is a bound at the start.
    Level levelRecord_;

private:
    void outliveOwner() override { close(); }
};

}  // namespace tickwork::queueing
