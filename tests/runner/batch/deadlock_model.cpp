#include <tickwork/tickwork.h>

namespace tw = tickwork;
using namespace std::chrono_literals;

/// Two processes that take two resources in opposite orders.
class Crossing : public tw::Module {
    void initialize() override {
        spawn(drive(north_, south_)).setName("car");
        spawn(drive(south_, north_)).setName("bus");
    }
    static tw::Process drive(tw::Resource& from, tw::Resource& to) {
        const tw::Claim lane = co_await from.acquire();
        co_await tw::delay(1s);
        co_await to.use(1s);
    }

    tw::Resource north_{this, "north"};
    tw::Resource south_{this, "south"};
};
TICKWORK_REGISTER_CLASS(Crossing);
