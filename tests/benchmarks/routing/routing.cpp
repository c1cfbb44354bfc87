// A store-and-forward network with the statistics that such models usually have. All are `onlyIfRecorded`, so that a
// run with recording off shows what the rest of the model costs.

#include <tickwork/tickwork.h>

#include <deque>
#include <vector>

namespace {

namespace tw = tickwork;
using namespace std::chrono_literals;

struct Packet {
    int destination = 0;
    int hops = 0;
    int bytes = 0;
    tw::SimTime created;
    tw::SimTime queued;
};

constexpr tw::StatisticOptions summary{.onlyIfRecorded = true};
constexpr tw::StatisticOptions withHistogram{.histogram = true, .onlyIfRecorded = true};

class Interface : public tw::Module {
public:
    tw::Input<Packet> in{this, "in", &Interface::enqueue};
    tw::Output<Packet> line{this, "line"};

private:
    void enqueue(Packet packet) {
        if (queue_.size() == 50) return drops_.add();
        packet.queued = simTime();
        queue_.push_back(packet);
        if (queue_.size() == 1) return transmit();
        length_.set(queue_.size() - 1);
    }
    void transmit() {
        wait_.record(simTime() - queue_.front().queued);
        busy_.set(1);
        sent_.scheduleAfter(800ns * queue_.front().bytes);
    }
    void finishTransmission() {
        bytes_.add(queue_.front().bytes);
        line.send(queue_.front());
        queue_.pop_front();
        if (queue_.empty()) return busy_.set(0);
        length_.set(queue_.size() - 1);
        transmit();
    }

    std::deque<Packet> queue_;
    tw::Timer sent_{this, &Interface::finishTransmission};
    tw::Level length_{this, "length", withHistogram};
    tw::Statistic wait_{this, "wait", withHistogram};
    tw::Level busy_{this, "busy", summary};
    tw::Counter bytes_{this, "bytes"};
    tw::Counter drops_{this, "drops"};
};

/// One of a grid of 10 by 6, which routes along its row first.
class Router : public tw::Module {
public:
    static constexpr int columns = 10;
    static constexpr int count = 60;

    tw::Input<Packet> in{this, "in", &Router::route};
    tw::OutputVector<Packet> out{this, "out"};

private:
    void initialize() override { next_.scheduleAfter(gap_()); }
    void generate() {
        route({static_cast<int>(rng().intuniform(0, count - 1)), 0, bytes_(), simTime(), {}});
        next_.scheduleAfter(gap_());
    }
    void route(Packet packet) {
        if (packet.destination == getIndex()) {
            delay_.record(simTime() - packet.created);
            hops_.record(packet.hops);
            return;
        }
        ++packet.hops;
        const int across = packet.destination % columns - getIndex() % columns;
        out[across > 0 ? 0 : across < 0 ? 1 : packet.destination > getIndex() ? 2 : 3].send(packet);
    }

    tw::VolatileParam<tw::Duration> gap_{this, "gap"};
    tw::VolatileParam<int> bytes_{this, "bytes"};
    tw::Timer next_{this, &Router::generate};
    tw::Statistic delay_{this, "delay", withHistogram};
    tw::Statistic hops_{this, "hops", withHistogram};
};

class Grid : public tw::Module {
    void build() override {
        const auto routers = addVector<Router>("router", Router::count);
        for (int i = 0; i < Router::count; ++i) {
            for (const int step : {1, -1, Router::columns, -Router::columns}) {
                auto& port = appendToVector<Interface>("interface");
                connect(routers[i].out.append(), port.in);
                connect(port.line, routers[(i + step + Router::count) % Router::count].in, 100us);
            }
        }
    }
};

}  // namespace

TICKWORK_REGISTER_CLASS(Grid);
