// The cost of each thing that a model or an embedding program does. Usage: paths [CASE]. Without one, lists the cases;
// with one, prints nanoseconds per operation.

#include <tickwork/tickwork.h>

#include <array>
#include <chrono>
#include <functional>
#include <memory>
#include <vector>

namespace {

namespace tw = tickwork;
using namespace std::chrono_literals;

/// Gives the number of operations that it did.
using Case = std::function<std::uint64_t()>;

tw::Config limitedTo(std::string_view limit, std::string_view more = "") {
    return tw::Config::fromString(fmt::format("sim-time-limit = {}\n{}", limit, more));
}

template <class Network, class... Arguments>
std::uint64_t countEvents(const tw::Config& config, Arguments&&... arguments) {
    tw::Simulation sim{config};
    sim.build<Network>(std::forward<Arguments>(arguments)...);
    sim.run();
    return sim.getEventNumber();
}

/// Sends one message round and round.
template <class T>
class Loop : public tw::Module {
public:
    explicit Loop(T first) {
        connect(out_, in_, 1us);
        scheduleAfter(0s, in_, std::move(first));
    }

private:
    tw::Input<T> in_{this, "in", [this](T message) { out_.send(std::move(message)); }};
    tw::Output<T> out_{this, "out"};
};

class Ticker : public tw::Module {
public:
    explicit Ticker(std::function<void()> action = [] {}) : action_(std::move(action)) {
        timer_.schedulePeriodic(1us, 1us);
    }

private:
    std::function<void()> action_;
    tw::Timer timer_{this, [this] { action_(); }};
};

class Listener : public tw::Module {
public:
    tw::Input<int> in{this, "in", [](int /*value*/) {}};
    tw::Query<int, int> echo{this, "echo", [](int value) { return value; }};
};

class Broadcast : public Ticker {
public:
    explicit Broadcast(int targets) : Ticker([this] { out_.send(1); }) {
        for (Listener& listener : addVector<Listener>("listener", targets)) connect(out_, listener.in);
    }

private:
    tw::Output<int> out_{this, "out"};
};

class Asker : public Ticker {
public:
    Asker() : Ticker([this] { requestor_.ask(1); }) { connect(requestor_, add<Listener>("listener").echo); }

private:
    tw::Requestor<int, int> requestor_{this, "requestor"};
};

class Mayfly : public tw::Module {
public:
    tw::Input<int> in{this, "in", [this](int /*value*/) { deleteModule(); }};
};

/// Each tick adds a module, which is deleted when its message arrives: two events.
class Churn : public Ticker {
public:
    explicit Churn(tw::Duration life)
        : Ticker([this, life] { scheduleAfter(life, appendToVector<Mayfly>("mayfly").in, 1); }) {}
};

template <class T>
struct Reader : tw::Module {
    tw::VolatileParam<T> value{this, "value"};
};

template <class T>
Case readVolatile(const std::string& expression) {
    return [expression] {
        tw::Simulation sim{tw::Config::fromString("*.value = " + expression)};
        const auto& reader = sim.build<Reader<T>>();
        constexpr std::uint64_t reads = 2'000'000;
        for (std::uint64_t i = 0; i < reads; ++i) reader.value();
        return reads;
    };
}

Case drive(const std::function<void(tw::Simulation&)>& call, bool hasHandle = false) {
    return [=] {
        tw::Simulation sim;
        sim.build<Ticker>();
        if (hasHandle) sim.getHandle();
        constexpr std::uint64_t calls = 2'000'000;
        for (std::uint64_t i = 0; i < calls; ++i) call(sim);
        return calls;
    };
}

std::uint64_t makeSmallSimulations() {
    const tw::Config config = limitedTo("3us");
    constexpr std::uint64_t count = 1'000'000;
    for (std::uint64_t i = 0; i < count; ++i) countEvents<Broadcast>(config, 2);
    return count;
}

std::vector<std::pair<std::string, Case>> listCases() {
    using Kilobyte = std::array<char, 1024>;
    std::vector<std::pair<std::string, Case>> cases{
        {"send 8 bytes", [] { return countEvents<Loop<std::uint64_t>>(limitedTo("10s"), 1U); }},
        {"send 1 KB", [] { return countEvents<Loop<Kilobyte>>(limitedTo("3s"), Kilobyte{}); }},
        {"send move-only",
         [] { return countEvents<Loop<std::unique_ptr<int>>>(limitedTo("10s"), std::make_unique<int>()); }},
        {"fan out to 4, a delivery", [] { return countEvents<Broadcast>(limitedTo("2s"), 4); }},
        {"fan out to 10000, a delivery", [] { return countEvents<Broadcast>(limitedTo("1ms"), 10000); }},
        {"periodic timer", [] { return countEvents<Ticker>(limitedTo("10s")); }},
        {"timer and ask", [] { return countEvents<Asker>(limitedTo("5s")); }},
        {"timer with fingerprint", [] { return countEvents<Ticker>(limitedTo("5s", "record-fingerprint = true")); }},
        {"add and delete, 10 alive", [] { return countEvents<Churn>(limitedTo("500ms"), 10us) / 2; }},
        {"add and delete, 100000 alive", [] { return countEvents<Churn>(limitedTo("500ms"), 100ms) / 2; }},
        {"step()", drive([](tw::Simulation& sim) { sim.step(); })},
        {"step() with a handle", drive([](tw::Simulation& sim) { sim.step(); }, true)},
        {"stepTime()", drive([](tw::Simulation& sim) { sim.stepTime(); })},
        {"runUntil(), one event", drive([](tw::Simulation& sim) { sim.runUntil(1us); })},
        {"runUntil(next event's time)", drive([](tw::Simulation& sim) { sim.runUntil(*sim.getNextEventTime()); })},
        {"a small simulation", makeSmallSimulations},
    };
    for (const char* time : {"1ms", "exponential(1ms)", "uniform(1ms, 2ms)", "1ms + exponential(2ms)",
                             "normal(1s, 1ms)", "truncnormal(1ms, 1ms)", "triang(1s, 2s, 4s)"}) {
        cases.emplace_back(fmt::format("read {}", time), readVolatile<tw::Duration>(time));
    }
    for (const char* number : {"intuniform(1, 6)", "intuniformexcl(1, 6)", "bernoulli(0.3)", "lognormal(0, 1)",
                               "weibull(1, 1.5)", "cauchy(0, 1)", "gamma_d(2.5, 1)", "beta(2, 3)", "erlang_k(3, 1)",
                               "chi_square(4)", "student_t(5)", "pareto_shifted(2, 1, 0)", "binomial(1000, 0.3)",
                               "geometric(0.1)", "negbinomial(5, 0.3)", "poisson(4)", "poisson(1000)"}) {
        cases.emplace_back(fmt::format("read {}", number), readVolatile<double>(number));
    }
    return cases;
}

}  // namespace

int main(int argc, char** argv) {
    for (const auto& [name, run] : listCases()) {
        if (argc == 1) fmt::print("{}\n", name);
        if (argc == 1 || name != argv[1]) continue;
        const auto start = std::chrono::steady_clock::now();
        const auto operations = static_cast<double>(run());
        const std::chrono::duration<double, std::nano> elapsed = std::chrono::steady_clock::now() - start;
        fmt::print("{:.1f}\n", elapsed.count() / operations);
    }
}
