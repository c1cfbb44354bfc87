// This model has a bug on purpose. docs/debugging.md finds it.

#include <tickwork/tickwork.h>

#include <chrono>
#include <optional>
#include <set>
#include <string>

namespace tw = tickwork;
using namespace std::chrono_literals;

struct Order {
    int number = 0;
    int items = 0;

    TICKWORK_FIELDS(number, items)
};

/// Orders every two seconds, and repeats an order whose parcel is late.
class Customer : public tw::Module {
public:
    tw::Output<Order> orders{this, "orders"};
    tw::Input<Order> parcels{this, "parcels", &Customer::unpack};

    std::string str() const override { return open_ ? fmt::format("waits for order {}", open_->number) : "content"; }

private:
    void initialize() override { shopping_.schedulePeriodic(2s, 2s); }
    void shop() {
        open_ = Order{++ordered_, items_()};
        ask();
    }
    void ask() {
        orders.send(*open_);
        retry_.scheduleAfter(patience_());
    }
    void unpack(const Order& parcel) {
        if (!open_ || open_->number != parcel.number) throw tw::Error("a parcel that nobody is waiting for");
        open_.reset();
        retry_.cancel();
    }

    tw::VolatileParam<int> items_{this, "items"};
    tw::Param<tw::Duration> patience_{this, "patience"};
    tw::Timer shopping_{this, "shopping", &Customer::shop};
    tw::Timer retry_{this, "retry", &Customer::ask};
    std::optional<Order> open_;
    int ordered_ = 0;
    TICKWORK_STATE(open_, ordered_)
};

/// Two packers send one parcel for each order, however often it is repeated.
class Warehouse : public tw::Module {
public:
    tw::Input<Order> orders{this, "orders", &Warehouse::accept};
    tw::Output<Order> parcels{this, "parcels"};

private:
    void initialize() override {
        spawn(pack());
        spawn(pack());
    }
    void accept(const Order& order) {
        if (known_.contains(order.number)) return;
        if (!inbox_.tryPut(order)) throw tw::Error("the inbox is full");
    }
    tw::Process pack() {
        for (;;) {
            const Order order = co_await inbox_.get();
            co_await tw::delay(order.items * 100ms);
            known_.insert(order.number);
            parcels.send(order);
        }
    }

    tw::Store<Order> inbox_{this, "inbox"};
    std::set<int> known_;
    TICKWORK_STATE(known_)
};

class Shop : public tw::Module {
    void build() override {
        auto& customer = add<Customer>("customer");
        auto& warehouse = add<Warehouse>("warehouse");
        connect(customer.orders, warehouse.orders, 10ms);
        connect(warehouse.parcels, customer.parcels, tw::Channel{.delay = 10ms});
    }
};
TICKWORK_REGISTER_CLASS(Shop);
