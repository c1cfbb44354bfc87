#include <tickwork/tickwork.h>

#include <deque>

namespace tw = tickwork;
using namespace std::chrono_literals;

struct Job {
    tw::SimTime created;
    TICKWORK_FIELDS(created)
};

class Source : public tw::Module {
public:
    tw::Output<Job> out{this, "out"};

private:
    void initialize() override { next_.scheduleAfter(0s); }
    void emit() {
        out.send(Job{simTime()});
        next_.scheduleAfter(interval_());
    }

    tw::VolatileParam<tw::Duration> interval_{this, "interval", {.defaultValue = 1s, .doc = "time between jobs"}};
    tw::Timer next_{this, &Source::emit};
    TICKWORK_STATE()
};

class Server : public tw::Module {
public:
    tw::Input<Job> in{this, "in", &Server::arrive};
    tw::Output<Job> out{this, "out"};
    tw::Query<void, std::size_t> backlog{this, "backlog", [this] { return jobs_.size(); }};

private:
    void arrive(Job job) {
        jobs_.push_back(job);
        length_.set(jobs_.size());
        if (!done_.isScheduled()) done_.scheduleAfter(service_());
    }
    void depart() {
        out.send(jobs_.front());
        jobs_.pop_front();
        length_.set(jobs_.size());
        if (!jobs_.empty()) done_.scheduleAfter(service_());
    }

    tw::VolatileParam<tw::Duration> service_{this, "service", {.doc = "time that one job takes"}};
    tw::Timer done_{this, &Server::depart};
    tw::Level length_{this, "length"};
    std::deque<Job> jobs_;
    TICKWORK_STATE(jobs_)
};

class Sink : public tw::Module {
public:
    tw::Input<Job> in{this, "in", &Sink::receive};

private:
    void receive(Job job) { delay_.record(simTime() - job.created); }

    tw::Statistic delay_{this, "delay", {.unit = "s"}};
    TICKWORK_STATE()
};

class Line : public tw::Module {
    void build() override {
        auto& source = add<Source>("source");
        auto servers = addVector<Server>("server", stages_());
        auto& sink = add<Sink>("sink");
        connect(source.out, servers[0].in);
        for (int i = 1; i < stages_(); ++i) connect(servers[i - 1].out, servers[i].in, 1ms);
        connect(servers[stages_() - 1].out, sink.in);
    }

    tw::Param<int> stages_{this, "stages", {.defaultValue = 2, .doc = "servers in series"}};
    TICKWORK_STATE()
};
TICKWORK_REGISTER_CLASS(Line);
