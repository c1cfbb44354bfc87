#pragma once

#include <deque>

#include "workload.h"

namespace workloads {

class TandemSource : public Node {
public:
    tw::Output<Tag> out{this, "out"};

private:
    void initialize() override { next_.scheduleAfter(exponential(1e6)); }
    void emit() {
        see(serial_);
        out.send(serial_++);
        next_.scheduleAfter(exponential(1e6));
    }

    tw::Timer next_{this, &TandemSource::emit};
    Tag serial_ = 0;
};

class TandemStation : public Node {
public:
    tw::Input<Tag> in{this, "in", &TandemStation::arrive};
    tw::Output<Tag> out{this, "out"};

private:
    void arrive(Tag job) {
        see(job);
        jobs_.push_back(job);
        if (jobs_.size() == 1) done_.scheduleAfter(exponential(8e5));
    }
    void depart() {
        see(jobs_.front());
        out.send(jobs_.front());
        jobs_.pop_front();
        if (!jobs_.empty()) done_.scheduleAfter(exponential(8e5));
    }

    tw::Timer done_{this, &TandemStation::depart};
    std::deque<Tag> jobs_;
};

class TandemSink : public Node {
public:
    tw::Input<Tag> in{this, "in", &TandemSink::receive};

private:
    void receive(Tag job) { see(job); }
};

/// n queues in series. Half of the events are deliveries with no delay.
class Tandem : public Workload {
    void build() override {
        auto& source = addNode<TandemSource>("source");
        auto stations = addNodes<TandemStation>("station");
        auto& sink = addNode<TandemSink>("sink");
        connect(source.out, stations[0].in);
        for (int i = 1; i < n(); ++i) connect(stations[i - 1].out, stations[i].in);
        connect(stations[n() - 1].out, sink.in);
    }
};

}  // namespace workloads
