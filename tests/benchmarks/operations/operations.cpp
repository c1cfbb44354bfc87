// The models of suites/operations.py. Each prints how many items or visits it has handled.

#include <tickwork/tickwork.h>

#include <algorithm>

namespace tw = tickwork;
using namespace std::chrono_literals;

/// Grants n items to as many processes, and cancels those before they receive them.
class GiveBack : public tw::Module {
    void initialize() override {
        std::vector<tw::ProcessRef> getters(n_());
        for (tw::ProcessRef& getter : getters) getter = spawn(get());
        for (int item = 0; item < n_(); ++item) static_cast<void>(store_.tryPut(item));
        if (order_() == "shuffled") std::shuffle(getters.begin(), getters.end(), rng());
        for (const tw::ProcessRef& getter : getters) getter.cancel();
        int inOrder = 0;
        while (store_.tryGet() == inOrder) ++inOrder;
        fmt::print("{}\n", inOrder);
    }
    tw::Process get() { co_await store_.get(); }

    tw::Param<int> n_{this, "n"};
    tw::Param<std::string> order_{this, "order"};
    tw::Store<int> store_{this, "store"};
};
TICKWORK_REGISTER_CLASS(GiveBack);

struct Desk : tw::Module {
    tw::Process visit() { served += co_await desk.use(5min) ? 1 : 0; }
    void finish() override { fmt::print("{}\n", served); }

    tw::Param<int> n{this, "n"};
    tw::Resource desk{this, "desk", {.capacity = 4}};
    int served = 0;
};

class Replay : public Desk {
    tw::ArrivalReplay visits_{this, "visits", [this](const tw::Table::Row& /*row*/) { return visit(); }};
};
TICKWORK_REGISTER_CLASS(Replay);

/// A backlog of n operations, which queue for a surgeon by their urgency and for a desk by their arrival.
class JointBacklog : public Desk {
    void initialize() override {
        for (int i = 0; i < n(); ++i) spawn(operation(static_cast<int>(rng().intuniform(1, n()))));
    }
    tw::Process operation(int urgency) {
        const auto claims = co_await tw::acquireAll(surgeon_.acquire({.priority = urgency}), desk.acquire());
        co_await tw::delay(5min);
        ++served;
    }

    tw::Resource surgeon_{this, "surgeon"};
};
TICKWORK_REGISTER_CLASS(JointBacklog);

class Visits : public Desk {
    void initialize() override { spawn(door()); }
    tw::Process door() {
        for (int i = 0; i < n(); ++i) {
            co_await tw::delay(rng().exponential(90s));
            spawn(visit());
        }
    }
};
TICKWORK_REGISTER_CLASS(Visits);
