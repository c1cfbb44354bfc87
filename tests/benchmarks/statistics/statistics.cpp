// What one recorded value costs, and models with very many statistics and subscriptions.

#include <tickwork/tickwork.h>

#include <array>
#include <deque>

namespace {

namespace tw = tickwork;
using namespace std::chrono_literals;

/// In each of `size` events, gives a value to each of twenty recorders of one kind.
class Values : public tw::Module {
    struct Recorders {
        Recorders(tw::Module* owner, const std::string& suffix)
            : statistic(owner, "statistic" + suffix, {.onlyIfRecorded = true}),
              level(owner, "level" + suffix, {.onlyIfRecorded = true}),
              counter(owner, "counter" + suffix),
              signal(owner, "signal" + suffix) {}
        tw::Statistic statistic;
        tw::Level level;
        tw::Counter counter;
        tw::Signal<double> signal;
    };

    void initialize() override {
        for (std::size_t i = 0; i < all_.size(); ++i) all_[i] = std::make_unique<Recorders>(this, std::to_string(i));
        for (double& value : values_) value = rng().normal(0.0, 1.0);
        if (kind_() == "subscribed") subscribe<double>("**", [this](double value) { last_ = value; });
        step_ = kind_() == "statistic" ? step<[](Recorders& to, double value) { to.statistic.record(value); }>
                : kind_() == "level"   ? step<[](Recorders& to, double value) { to.level.set(value); }>
                : kind_() == "counter" ? step<[](Recorders& to, double /*value*/) { to.counter.add(); }>
                                       : step<[](Recorders& to, double value) { to.signal.emit(value); }>;
        next_.schedulePeriodic(1us, 1us);
    }
    template <auto give>
    static void step(Values& self) {
        for (const auto& recorders : self.all_) give(*recorders, self.values_[self.given_++ % self.values_.size()]);
        if (self.getEventNumber() == self.size_()) self.next_.cancel();
    }

    tw::Param<std::uint64_t> size_{this, "size"};
    tw::Param<std::string> kind_{this, "kind"};
    tw::Timer next_{this, [this] { step_(*this); }};
    void (*step_)(Values&) = nullptr;
    std::array<std::unique_ptr<Recorders>, 20> all_;
    std::array<double, 65536> values_{};
    std::size_t given_ = 0;
    double last_ = 0;
};

/// One module with `size` statistics, made in falling order of their names, whose results are all read back.
class Flows : public tw::Module {
    void initialize() override {
        tw::Results& results = getSimulation()->getResults();
        results.setVectorRetention(tw::VectorRetention::All);
        std::deque<tw::Statistic> flows;
        for (int i = size_(); i > 0; --i) flows.emplace_back(this, fmt::format("flow{}", i)).record(i);
        flows.clear();
        for (int i = size_(); i > 0; --i) {
            if (results.getScalar("Flows", fmt::format("flow{}:mean", i)) != i) throw tw::Error{"a mean is wrong"};
        }
    }

    tw::Param<int> size_{this, "size"};
};

struct Car : tw::Module {
    void initialize() override {
        speed.record(rng().exponential(20.0));
        started.emit();
    }
    tw::Statistic speed{this, "speed"};
    tw::Statistic crashes{this, "crashes"};
    tw::Signal<> started{this, "started"};
};

/// `size` cars, one after the other, each with a subscription of its own.
class Road : public tw::Module {
    void replaceCar() {
        if (car_) car_->deleteModule();
        subscription_.cancel();
        if (starts_.getCount() == size_()) return;
        subscription_ = subscribe<void>(fmt::format("car[{}].started", starts_.getCount()), [this] { starts_.add(); });
        car_ = appendToVector<Car>("car");
        next_.scheduleAfter(1s);
    }
    void initialize() override { next_.scheduleAfter(1s); }

    tw::Param<int> size_{this, "size"};
    tw::Ref<Car> car_;
    tw::Subscription subscription_;
    tw::Counter starts_{this, "starts"};
    tw::Timer next_{this, &Road::replaceCar};
};

/// `size` cars at once, each with a subscription from before it was made and one from after.
class CarPark : public tw::Module {
    void build() override {
        const auto subscribeToEach = [this] {
            for (int i = 0; i < size_(); ++i) subscribe<void>(fmt::format("car[{}].started", i), [] {});
        };
        subscribeToEach();
        addVector<Car>("car", size_());
        subscribeToEach();
    }

    tw::Param<int> size_{this, "size"};
};

}  // namespace

TICKWORK_REGISTER_CLASS(Values);
TICKWORK_REGISTER_CLASS(Flows);
TICKWORK_REGISTER_CLASS(Road);
TICKWORK_REGISTER_CLASS(CarPark);
