#pragma once
// A random network that does all that a link can do, on a grid of times so coarse that ties abound.

#include <tickwork/tickwork.h>

#include <chrono>
#include <cstdint>
#include <deque>
#include <vector>

namespace mesh {

namespace tw = tickwork;
using namespace std::chrono_literals;

struct Frame {
    std::int64_t target = 0;
    std::int64_t bits = 0;
    int hopsLeft = 0;
    std::int64_t bitLength() const { return bits; }
    TICKWORK_FIELDS(target, bits, hopsLeft)
};

class Station : public tw::Module {
public:
    Station(const tw::Topology* topology, const tw::ModuleVector<Station>* all) : topology_(topology), all_(all) {}

    void receive(Frame frame) {
        // The draws show the order of the arrivals.
        seen_.record(frame.bits * rng().intuniform(1, 100));
        if (--frame.hopsLeft > 0) forward(frame);
    }

    tw::Input<Frame> in{this, "in", &Station::receive};
    tw::OutputVector<Frame> routed{this, "routed"};
    tw::Output<Frame> side{this, "side"};
    tw::Link* sideLink = nullptr;  ///< No part of the topology, so it may go down without warning.

private:
    void build() override { scheduleKeyedAfter(3ms, in, {0, 1, 1}); }
    void initialize() override {
        for (int i = 0; i < 4; ++i) side.send({0, 2 * i, 1});
        act();
    }
    void forward(const Frame& frame) {
        const int hop = topology_->nextHop(*this, (*all_)[frame.target]);
        const tw::Priority priority{static_cast<int>(rng().intuniform(0, 4) / 4)};
        (hop >= 0 ? routed[hop] : side).sendAfter(rng().intuniform(0, 5) / 5 * 1ms, frame, priority);
    }
    void act() {
        forward({rng().intuniform(0, all_->size() - 1), rng().intuniform(0, 3), 5});
        if (rng().bernoulli(sideLink->isUp() ? 0.15 : 0.7)) sideLink->setUp(!sideLink->isUp());
        backlog_.record(sideLink->getBacklog());
        timeouts_.push_back(scheduleKeyedAfter(rng().intuniform(0, 6) * 1ms, in, {0, 1, 2}));
        if (timeouts_.size() > 2) {
            backlog_.record(cancelEvent(timeouts_.front()) ? -1 : -2);
            timeouts_.pop_front();
        }
        next_.scheduleAfter(rng().intuniform(0, 3) * 1ms);
    }

    const tw::Topology* topology_;
    const tw::ModuleVector<Station>* all_;
    std::deque<tw::ScheduleKey> timeouts_;
    tw::Timer next_{this, &Station::act};
    tw::Statistic seen_{this, "seen"};
    tw::Statistic backlog_{this, "backlog"};
};

struct Splitter : tw::Module {
    tw::Input<Frame> in{this, "in"};
};

class Mesh : public tw::Module {
    bool isParallelSafe() const override { return true; }
    tw::Channel drawChannel() {
        return {.datarate = rng().bernoulli(0.8) ? 1000.0 : 3000.0,
                .delay = rng().intuniform(1, 3) * 1ms,
                .queue = rng().intuniform(0, 6),
                .ber = rng().bernoulli(0.3) ? 0.1 : 0};
    }
    Station& drawStation() { return stations_[rng().intuniform(0, stations_.size() - 1)]; }
    void build() override {
        stations_ = addVector<Station>("station", 10, &topology_, &stations_);
        for (Station& station : stations_) {
            for (int i = 0; i < 3; ++i) {
                tw::Link& link = connect(station.routed.append(), drawStation().in, drawChannel());
                const tw::SimTime start{rng().intuniform(0, 100) * 1ms};
                link.planOutage(start, start + rng().intuniform(1, 10) * 1ms);
            }
            auto& splitter = appendToVector<Splitter>("splitter");
            station.sideLink = &connect(station.side, splitter.in, drawChannel());
            connect(splitter.in, drawStation().in);
            if (rng().bernoulli(0.5)) connect(splitter.in, drawStation().in, drawChannel());
        }
        topology_ = tw::Topology{stations_, {.metric = tw::Metric::Delay, .outputs = "routed"}};
    }

    tw::ModuleVector<Station> stations_;
    tw::Topology topology_;
};

}  // namespace mesh
