#include <tickwork/tickwork.h>

#include <algorithm>
#include <array>
#include <chrono>

namespace tw = tickwork;
using namespace std::chrono_literals;

struct Packet {
    int row = 0;  // of the destination
    int column = 0;
    tw::SimTime created;

    TICKWORK_FIELDS(row, column, created)
};

enum Direction { East, West, South, North, DirectionCount };

/// Sends packets to random routers, and forwards those of others: first along the row, then along the column.
class Router : public tw::Module {
public:
    explicit Router(int side) : side_(side) { out.resize(int{DirectionCount}); }

    tw::Input<Packet> in{this, "in", &Router::route};
    tw::OutputVector<Packet> out{this, "out"};

private:
    void initialize() override { source_.scheduleAfter(interval_()); }
    void emit() {
        const auto pick = [this] { return static_cast<int>(rng().intuniformexcl(0, side_)); };
        route({pick(), pick(), simTime()});
        source_.scheduleAfter(interval_());
    }
    void route(Packet packet) {
        const int across = (packet.column - getIndex() % side_ + side_) % side_;
        const int down = (packet.row - getIndex() / side_ + side_) % side_;
        if (across != 0) return transmit(packet, across <= side_ / 2 ? East : West);
        if (down != 0) return transmit(packet, down <= side_ / 2 ? South : North);
        delay_.record(simTime() - packet.created);
    }
    /// A link sends one packet at a time, in order.
    void transmit(Packet packet, int direction) {
        tw::SimTime& freeAt = freeAt_.at(direction);
        freeAt = std::max(freeAt, simTime()) + transmission_();
        out[direction].sendAfter(freeAt - simTime(), packet);
    }

    tw::VolatileParam<tw::Duration> interval_{this, "interval", {.doc = "between the router's own packets"}};
    tw::Param<tw::Duration> transmission_{this, "transmission", {.defaultValue = 12us, .doc = "time for one packet"}};
    tw::Timer source_{this, &Router::emit};
    tw::Statistic delay_{this, "delay", {.unit = "s"}};
    std::array<tw::SimTime, DirectionCount> freeAt_;
    int side_;
};

/// A square of routers whose edges wrap round.
class Torus : public tw::Module {
    // The routers have nothing in common but their links.
    bool isParallelSafe() const override { return true; }

    void build() override {
        const int side = side_();
        const auto routers = addVector<Router>("router", side * side, side);
        const auto at = [&](int row, int column) -> Router& { return routers[row % side * side + column % side]; };
        const auto join = [&](Router& a, int forth, Router& b, int back) {
            connect(a.out[forth], b.in, linkDelay_());
            connect(b.out[back], a.in, linkDelay_());
        };
        for (int row = 0; row < side; ++row) {
            for (int column = 0; column < side; ++column) {
                join(at(row, column), East, at(row, column + 1), West);
                join(at(row, column), South, at(row + 1, column), North);
            }
        }
    }

    tw::Param<int> side_{this, "side", {.defaultValue = 64}};
    tw::Param<tw::Duration> linkDelay_{this, "linkDelay", {.defaultValue = 100us}};
};
TICKWORK_REGISTER_CLASS(Torus);
