// What the tests of the Python package drive.

#include <tickwork/continuous.h>
#include <tickwork/tickwork.h>

#include <cstdlib>
#include <map>
#include <thread>
#include <variant>

namespace tw = tickwork;
using namespace std::chrono_literals;

namespace {

struct Job {
    std::int8_t size = 0;
    tw::SimTime created;
    TICKWORK_FIELDS(size, created)
};

struct Parcel {
    double weight = 0;
    std::string label;
    std::vector<Job> jobs;
    std::optional<Job> spare;
    std::map<int, tw::Duration> waits;
    std::map<std::string, double> prices;
    std::variant<int, tw::Duration> either;
    TICKWORK_FIELDS(weight, label, jobs, spare, waits, prices, either)
};

struct Secret {
    int value = 0;
};

class Desk : public tw::Module {
public:
    tw::Input<Job> in{this, "in", &Desk::serve};
    tw::Output<Job> out{this, "out", {.optional = true}};
    tw::Input<Parcel> parcels{this, "parcels", [this](const Parcel& parcel) { echo.send(parcel); }};
    tw::Output<Parcel> echo{this, "echo"};
    tw::Input<Secret> secrets{this, "secrets", [](Secret) {}};
    tw::Output<Secret> whispers{this, "whispers"};
    tw::Input<std::string> command{this, "command", &Desk::obey};
    tw::Query<void, int> served{this, "served", [this] { return served_; }};
    tw::Query<tw::Duration, tw::SimTime> later{this, "later", [this](tw::Duration delay) { return simTime() + delay; }};
    tw::Signal<double> drew{this, "drew"};

private:
    void initialize() override {
        if (period_() > 0s) tick_.scheduleAfter(period_());
    }
    void finish() override { recordScalar("served", served_); }
    void serve(Job job) {
        ++served_;
        latest_ = job;
        size_.record(job.size);
        out.sendAfter(service_(), job);
    }
    void tick() {
        const double draw = rng().uniform(0, 1);
        draws_.record(draw);
        drew.emit(draw);
        if (draw < endChance_()) endSimulation();
        tick_.scheduleAfter(period_());
    }
    void obey(const std::string& order) {
        if (order == "throw") throw tw::Error("out of paper");
        if (order == "abort") std::abort();
        while (order == "hang") std::this_thread::sleep_for(10ms);
    }

    tw::VolatileParam<tw::Duration> service_{this, "service", {.defaultValue = 1s, .doc = "time for one job"}};
    tw::Param<tw::Duration> period_{this, "period", {.defaultValue = 0s}};
    tw::Param<double> endChance_{this, "endChance", {.defaultValue = 0}};
    tw::Param<std::vector<int>> shifts_{this, "shifts", {.defaultValue = {2, 5}}};
    tw::Statistic size_{this, "size"};
    tw::Statistic draws_{this, "draws"};
    tw::Timer tick_{this, "tick", &Desk::tick};
    int served_ = 0;
    std::optional<Job> latest_;
    TICKWORK_STATE(served_, latest_)
};

class Office : public tw::Module {
    void build() override { addVector<Desk>("desk", desks_()); }
    bool isParallelSafe() const override { return true; }

    tw::Param<int> desks_{this, "desks", {.defaultValue = 2}};
};

/// A desk that passes its jobs on to two others, to one of them by way of a link, and gives out what that one has done.
class Chain : public tw::Module {
public:
    tw::Output<Job> out{this, "out", {.optional = true}};

private:
    void build() override {
        auto& first = add<Desk>("first");
        auto& far = add<Desk>("far");
        connect(first.out, add<Desk>("near").in);
        connect(first.out, far.in, tw::Channel{.delay = 1s});
        connect(far.out, out);
    }
    void initialize() override { ticker_.schedulePeriodic(1s, 1s); }
    bool isParallelSafe() const override { return true; }
    void tick() {
        auto& first = static_cast<Desk&>(*findChild("first"));
        if (isFed_()) scheduleAfter(0s, first.in, Job{1, simTime()});
        if (simTime() == tw::SimTime{3s} && grows_()) connect(add<Desk>("late").out, first.in);
    }

    tw::Param<bool> isFed_{this, "fed", {.defaultValue = false}};
    tw::Param<bool> grows_{this, "grows", {.defaultValue = false}};
    tw::Timer ticker_{this, "ticker", &Chain::tick};
    TICKWORK_STATE()
};

/// A desk in a compound module. It may be joined to the module's output by a link.
class Booth : public tw::Module {
public:
    tw::Output<Job> out{this, "out", {.optional = true}};

private:
    void build() override {
        auto& desk = add<Desk>("desk");
        if (hasLink_()) {
            connect(desk.out, out, tw::Channel{.delay = 1s});
        } else {
            connect(desk.out, out);
        }
    }

    tw::Param<bool> hasLink_{this, "hasLink", {.defaultValue = false}};
};

/// Has the booth `early` from the start, and adds the booth `late` at 1 s.
class Hall : public tw::Module {
    void build() override { connect(add<Booth>("early").out, in_); }
    void initialize() override { opening_.scheduleAfter(1s); }

    tw::Input<Job> in_{this, "in", [](Job) {}};
    tw::Timer opening_{this, "opening", [this] { connect(add<Booth>("late").out, in_); }};
};

/// Loses 2 litres a second.
class Tank : public tw::Module {
    using State = std::array<double, 1>;

    tw::Continuous<1> water_{this, "water", {10}, [](const State&) { return State{-2}; }, {.names = {"litres"}}};
};

}  // namespace

TICKWORK_REGISTER_CLASS(Chain);
TICKWORK_REGISTER_CLASS(Desk);
TICKWORK_REGISTER_CLASS(Hall);
TICKWORK_REGISTER_CLASS(Office);
TICKWORK_REGISTER_CLASS(Tank);
