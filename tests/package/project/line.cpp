#include <tickwork/tickwork.h>
#include <deque>
namespace tw = tickwork;
using namespace std::chrono_literals;

struct Job {
    tw::SimTime created;
};  // any movable type is a message

class Source : public tw::Module {
public:
    tw::Output<Job> out{this, "out"};

private:
    void initialize() override { next.scheduleAfter(0s); }
    void emit() {
        out.send(Job{simTime()});
        next.scheduleAfter(interval());  // evaluated at every read: exponential(1s) draws afresh
    }
    tw::VolatileParam<tw::Duration> interval{this, "interval", {.defaultValue = 1s}};
    tw::Timer next{this, &Source::emit};
};

class Server : public tw::Module {
public:
    tw::Input<Job> in{this, "in", &Server::arrive};
    tw::Output<Job> out{this, "out"};
    tw::Query<void, std::size_t> backlog{this, "backlog", &Server::countJobs};

private:
    void arrive(Job job) {
        jobs.push_back(job);
        length.set(jobs.size());
        if (!done.isScheduled()) done.scheduleAfter(service());
    }
    void depart() {
        out.send(jobs.front());
        jobs.pop_front();
        length.set(jobs.size());
        if (!jobs.empty()) done.scheduleAfter(service());
    }
    std::size_t countJobs() { return jobs.size(); }
    tw::VolatileParam<tw::Duration> service{this, "service"};  // no default: the ini file must set it
    tw::Timer done{this, &Server::depart};
    tw::Level length{this, "length"};  // weighted by time; starts at 0
    std::deque<Job> jobs;
};

class Sink : public tw::Module {
public:
    tw::Input<Job> in{this, "in", &Sink::receive};

private:
    void receive(Job job) { delay.record(simTime() - job.created); }
    tw::Statistic delay{this, "delay", {.unit = "s"}};
};

class Line : public tw::Module {
    void build() override {
        auto& source = add<Source>("source");
        auto servers = addVector<Server>("server", stages());
        auto& sink = add<Sink>("sink");
        connect(source.out, servers[0].in);
        for (int i = 1; i < stages(); ++i) connect(servers[i - 1].out, servers[i].in, 1ms);
        connect(servers[stages() - 1].out, sink.in);
    }
    tw::Param<int> stages{this, "stages", {.defaultValue = 2, .doc = "servers in series"}};
};
TICKWORK_REGISTER_CLASS(Line);
