// Sensors roam a field and broadcast their readings, with the unslotted CSMA/CA of IEEE 802.15.4.
#include <tickwork/wireless.h>

#include <deque>

namespace tw = tickwork;
using namespace std::chrono_literals;

struct Reading {
    int source = 0;
    int sequence = 0;
    std::int64_t bytes = 0;  ///< With all headers.
    tw::SimTime taken;
    std::int64_t bitLength() const { return 8 * bytes; }
    TICKWORK_FIELDS(source, sequence, bytes, taken)
};

/// Waits a random time before each frame, and then listens. While the channel is busy, it doubles the longest wait.
class Csma : public tw::Module {
public:
    explicit Csma(tw::Radio<Reading>& radio) : radio_(radio) {}

    tw::Input<Reading> in{this, "in", &Csma::enqueue};

private:
    static constexpr auto backoffPeriod = 320us, listeningTime = 128us;
    static constexpr int lowestExponent = 3, highestExponent = 5, mostBackoffs = 4;

    void build() override {
        connect(down, radio_.in);
        connect(radio_.done, done);
    }
    void enqueue(const Reading& reading) {
        queue.push_back(reading);
        if (queue.size() == 1) backOff();
    }
    void backOff() {
        const int exponent = std::min(lowestExponent + backoffs, highestExponent);
        attempt.scheduleAfter(backoffPeriod * rng().intuniform(0, (1 << exponent) - 1) + listeningTime);
    }
    void sendIfClear() {
        if (!radio_.isChannelBusy()) return down.send(queue.front());
        if (++backoffs <= mostBackoffs) return backOff();
        givenUp.add();
        takeNext();
    }
    void takeNext() {
        queue.pop_front();
        backoffs = 0;
        if (!queue.empty()) backOff();
    }

    tw::Radio<Reading>& radio_;
    tw::Output<Reading> down{this, "down"};
    tw::Input<void> done{this, "done", &Csma::takeNext};
    tw::Timer attempt{this, "attempt", &Csma::sendIfClear};
    tw::Counter givenUp{this, "givenUp", {.pooled = true}};
    std::deque<Reading> queue;
    int backoffs = 0;
    TICKWORK_STATE(queue, backoffs)
};

class Sensor : public tw::Module {
public:
    explicit Sensor(tw::Medium<Reading>& air) : air_(air) {}

private:
    void build() override {
        auto& radio = add<tw::Radio<Reading>>("radio", air_, add<tw::Mobility>("mobility"));
        connect(out, add<Csma>("mac", radio).in);
        connect(radio.out, in);
    }
    void initialize() override { next.scheduleAfter(interval()); }
    void measure() {
        taken.add();
        out.send({getIndex(), sequence++, bytes(), simTime()});
        next.scheduleAfter(interval());
    }

    tw::Medium<Reading>& air_;
    tw::Output<Reading> out{this, "out"};
    tw::Input<Reading> in{this, "in", [this](const Reading& heard) { age.record(simTime() - heard.taken); }};
    tw::VolatileParam<tw::Duration> interval{this, "interval"};
    tw::Param<int> bytes{this, "bytes", {.defaultValue = 67, .unit = "B"}};
    tw::Timer next{this, "next", &Sensor::measure};
    tw::Counter taken{this, "taken", {.pooled = true}};
    tw::Statistic age{this, "age", {.unit = "ms", .pooled = true}};
    int sequence = 0;
    TICKWORK_STATE(sequence)
};

class SensorField : public tw::Module {
    bool isParallelSafe() const override { return true; }
    void build() override { addVector<Sensor>("sensor", sensors(), add<tw::Medium<Reading>>("air")); }

    tw::Param<int> sensors{this, "sensors"};
    TICKWORK_STATE()
};
TICKWORK_REGISTER_CLASS(SensorField);
