#pragma once

#include <tickwork/model/wait_queue.h>

namespace tickwork::detail {

/// What Store and Tank share: a line to get, a line to put, and the record of how much there is.
class Stock : public Member {
public:
    std::size_t getQueueLength() const { return getters_.getLength(); }
    std::size_t getPutQueueLength() const { return putters_.getLength(); }

protected:
    /// What one side is served may let the other side go on.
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

    Stock(Module* owner, std::string_view name);

    void serveBothSides() {
        getters_.serve();
        putters_.serve();
    }
    void close();

    WaitQueue getters_;
    WaitQueue putters_;  ///< Recorded only if there is a bound.
    Level levelRecord_;

private:
    void outliveOwner() override { close(); }
};

}  // namespace tickwork::detail
