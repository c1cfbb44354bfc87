// Temporaries, aggregates and designated initialisers inside co_await expressions, which compilers have got wrong.

#include <tickwork/tickwork.h>

#include <cstdio>
#include <cstdlib>
#include <set>
#include <string>

namespace {

namespace tw = tickwork;
using namespace std::chrono_literals;

int faults = 0;

void expect(bool isRight, int line = __builtin_LINE()) {
    if (!isRight) std::printf("wrong at line %d, fault %d\n", line, ++faults);
}

/// Notices if it is copied as bytes, used after its end, destroyed twice or never.
class Tracked {
public:
    explicit Tracked(int value) : value_(value) { live.insert(this); }
    Tracked(const Tracked& other) : Tracked(other.get()) {}
    Tracked& operator=(const Tracked&) = default;
    ~Tracked() { expect(live.erase(this) == 1); }

    int get() const {
        expect(live.contains(this));
        return value_;
    }

    static inline std::set<const Tracked*> live;

private:
    int value_;
};

struct Job {
    Tracked payload;
    int size = 0;
};

struct Size {
    int width = 0;
    int height = 0;
};

class Shop : public tw::Module {
public:
    bool isDone = false;

private:
    void initialize() override {
        spawn(checkAll());
        spawn(drain());
    }
    tw::Process checkAll() {
        co_await checkRequests(true);
        co_await checkRequests(false);
        co_await checkStores();
        co_await checkCalls();
        co_await checkAggregates();
        isDone = true;
    }

    tw::Process checkRequests(bool isUrgent) {
        const tw::SimTime start = simTime();
        tw::Claim nurse = co_await nurses_.acquire({.patience = 30min});
        const tw::Claim second = co_await nurses_.acquire({.priority = isUrgent ? 0 : 1, .patience = 30min});
        expect(nurse && !second && simTime() == start + 30min);
        expect(co_await nurse.hold(isUrgent ? 1min : 2min) == 0s);
        nurse.release();
        co_await nurses_.use(treatment_(), {.priority = isUrgent ? 0 : 1});
        if (const tw::Claim again = co_await nurses_.acquire()) co_await tw::delay(treatment_());
        expect(simTime() == start + (isUrgent ? 41min : 42min) && nurses_.getInUse() == 0);
        const tw::SimTime end = simTime() + (isUrgent ? 7s : 3s);
        co_await tw::delay(1s), co_await tw::delay(2s);
        for (int round = 0; isUrgent && round < 2; co_await tw::delay(2s)) ++round;
        expect(simTime() == end);
    }

    tw::Process checkStores() {
        const std::string job = "a text that is too long to be stored in place";
        co_await texts_.put(job);
        co_await texts_.put(job + "!");
        co_await texts_.put("short");
        expect(co_await texts_.get() == job);
        co_await texts_.put(co_await texts_.get() + "?");
        expect((co_await texts_.get({.patience = 1s})).value_or("") == "short");
        const auto either = co_await tw::anyOf(tw::delay(1s), texts_.get());
        expect(std::get<1>(either) == job + "!?");
        while (const std::optional<std::string> extra = co_await texts_.get(1s)) expect(false);
    }

    static tw::Task<Tracked> twice(const Tracked& number) {
        co_await tw::delay(1s);
        co_return Tracked{2 * number.get()};
    }
    static tw::Task<int> sum(Tracked a, Tracked b) {
        co_await tw::delay(1s);
        co_return a.get() + b.get();
    }
    tw::Process checkCalls() {
        expect((co_await twice(co_await twice(Tracked{1}))).get() == 4);
        expect(co_await sum(co_await twice(Tracked{1}), co_await twice(Tracked{2})) == 6);
        const auto [a, b] = co_await tw::allOf(twice(Tracked{5}), sum(Tracked{1}, Tracked{2}));
        expect(a.get() == 10 && b == 3);
        const Tracked wanted{7};
        expect(!co_await changed_.until([&] { return wanted.get() == 8; }, {.patience = 1s}));
        const auto isEight = [wanted] { return wanted.get() == 8; };
        expect(!co_await changed_.until(isEight, 1s));
    }

    tw::Process checkAggregates() {
        Job named{.payload = Tracked{1}, .size = 1};
        co_await jobs_.put(named);
        co_await jobs_.putFrom(named);
#if defined(__clang__) || __GNUC__ >= 13
        co_await jobs_.put(Job{Tracked{1}, 1});
        co_await jobs_.put({.payload = Tracked{2}, .size = 2});
#endif
        co_await sizes_.put({.width = 2, .height = 3});
        expect((co_await sizes_.get()).height == 3);
    }
    tw::Process drain() {
        for (;;) {
            const Job job = co_await jobs_.get();
            expect(job.payload.get() == job.size);
            co_await tw::delay(1s);
        }
    }

    tw::Resource nurses_{this, "nurses"};
    tw::Store<std::string> texts_{this, "texts"};
    tw::Store<Job> jobs_{this, "jobs", {.capacity = 1}};
    tw::Store<Size> sizes_{this, "sizes"};
    tw::Condition changed_;
    tw::VolatileParam<tw::Duration> treatment_{this, "treatment", {.defaultValue = 5min}};
};

}  // namespace

int main() {
    {
        tw::Simulation sim;
        const auto& shop = sim.build<Shop>();
        sim.run();
        expect(shop.isDone && tw::listProcesses(shop).at(0).getName() == "drain");
    }
    expect(Tracked::live.empty());
    return faults == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
