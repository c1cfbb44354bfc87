// Ordinary uses of co_await that compilers have got wrong. A compiler may be trusted with processes if it passes these.

#include <tickwork/tickwork.h>

#include <cstdio>
#include <cstdlib>
#include <set>
#include <stdexcept>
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
        for (const bool isFirst : {true, false}) co_await checkGuards(isFirst);
        co_await checkBodiesWithoutLocals();
        co_await checkExits();
        co_await checkAlignment<32>();
        co_await checkAlignment<64>();
        co_await checkAlignment<256>();
        co_await checkAlignment<4096>();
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
        expect(!co_await changed_.until([wanted] { return wanted.get() == 8; }, 1s));
    }

    tw::Process checkAggregates() {
        Job named{.payload = Tracked{1}, .size = 1};
        co_await jobs_.put(named);
        co_await jobs_.putFrom(named);
        co_await jobs_.put(Job{Tracked{1}, 1});
        co_await jobs_.put({.payload = Tracked{2}, .size = 2});
        co_await sizes_.put({.width = 2, .height = 3});
        expect((co_await sizes_.get()).height == 3);
    }
    /// These note that they were called.
    tw::Duration draw(char name) {
        calls_ += name;
        return 1s;
    }
    Tracked make(char name) {
        calls_ += name;
        return Tracked{1};
    }
    tw::Task<bool> ask(char name) {
        co_await tw::delay(draw(name));
        co_return calls_.size() < 3;
    }
    std::string takeCalls() { return std::exchange(calls_, {}); }

    /// What a condition guards is evaluated only if the condition says so.
    tw::Process checkGuards(bool isFirst) {
        co_await tw::delay(isFirst ? draw('a') : draw('b'));
        expect(takeCalls() == (isFirst ? "a" : "b"));
        co_await tw::delay(isFirst ? tw::Duration{1h} : draw('a') + draw('a') / 2);
        expect(takeCalls() == (isFirst ? "" : "aa"));
        co_await sum(isFirst ? make('a') : make('b'), Tracked{0});
        expect(takeCalls() == (isFirst ? "a" : "b"));
        co_await sum(Tracked{isFirst && draw('a') > 0s ? 1 : 0}, Tracked{isFirst || make('b').get() > 0 ? 1 : 0});
        expect(takeCalls() == (isFirst ? "a" : "b"));
        expect(isFirst ? co_await ask('a') : co_await ask('b'));
        expect(takeCalls() == (isFirst ? "a" : "b"));
        expect((isFirst ? co_await twice(make('a')) : make('b')).get() == (isFirst ? 2 : 1));
        expect(takeCalls() == (isFirst ? "a" : "b"));
        expect((isFirst && (co_await twice(make('a'))).get() == 2) == isFirst);
        expect(takeCalls() == (isFirst ? "a" : ""));
        while (isFirst && co_await ask('a')) continue;
        expect(takeCalls() == (isFirst ? "aaa" : ""));
        do co_await tw::delay(1s);
        while (!isFirst && co_await ask('b'));
        expect(takeCalls() == (isFirst ? "" : "bbb"));
    }

    tw::Process branch() {
        if (co_await nurses_.use(5min, {.patience = 10min})) calls_ += 'i';
    }
    tw::Process loop() {
        while (co_await ask('w')) calls_ += '.';
    }
    tw::Process choose() {
        switch (co_await sum(Tracked{1}, Tracked{2})) {
            case 3:
                calls_ += 's';
                break;
            default:
                calls_ += '?';
        }
    }
    tw::Process checkBodiesWithoutLocals() {
        co_await branch();
        expect(takeCalls() == "i");
        co_await loop();
        expect(takeCalls() == "w.w");
        co_await choose();
        expect(takeCalls() == "s");
    }

    static tw::Task<int> fail(Tracked /*argument*/) {
        co_await tw::delay(1s);
        throw std::runtime_error{"on purpose"};
    }
    static tw::Process waitWithTemporaries() {
        co_await sum(Tracked{1}, Tracked{co_await sum(Tracked{2}, Tracked{3})});
        expect(false);
    }
    /// An exception or a cancellation in the middle of an expression destroys what the expression has made so far.
    tw::Process checkExits() {
        const std::size_t liveBefore = Tracked::live.size();
        try {
            co_await sum(Tracked{1}, Tracked{co_await fail(Tracked{2})});
            expect(false);
        } catch (const std::runtime_error&) {
            expect(Tracked::live.size() <= liveBefore);
        }
        for (const tw::Duration lifetime : {500ms, 1500ms}) {
            tw::ProcessRef process = spawn(waitWithTemporaries());
            co_await tw::delay(lifetime);
            process.cancel();
        }
    }

    template <std::size_t Alignment>
    static tw::Process keepAligned() {
        struct alignas(Alignment) Vector {
            double x = 0;
        } vector;
        alignas(64) char line = 0;
        // The compiler must not work the remainders out from the declarations.
        const void* volatile addresses[] = {&vector, &line};
        co_await tw::delay(1s);
        expect(reinterpret_cast<std::uintptr_t>(addresses[0]) % Alignment == 0);
        expect(reinterpret_cast<std::uintptr_t>(addresses[1]) % 64 == 0);
    }
    template <std::size_t Alignment>
    tw::Process checkAlignment() {
        for (int copy = 0; copy < 5; ++copy) spawn(keepAligned<Alignment>());
        co_await keepAligned<Alignment>();
    }

    tw::Process drain() {
        for (;;) {
            const Job job = co_await jobs_.get();
            expect(job.payload.get() == job.size);
            co_await tw::delay(1s);
        }
    }

    std::string calls_;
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
