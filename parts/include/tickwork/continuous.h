#pragma once

#include <tickwork/extension/lazy_member.h>
#include <tickwork/model/condition.h>
#include <tickwork/model/module.h>

#include <algorithm>
#include <array>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace tickwork {

/// The way in which a function of the state changes its sign.
enum class Crossing : std::uint8_t { Rising, Falling, Either };

/// All but `names` are the defaults of parameters, such as `ball.relativeTolerance`.
struct ContinuousOptions {
    /// One for each variable, as "height" gives `ball.height`. Without them, the variables are `ball.x0` and so on.
    std::vector<std::string> names = {};
    /// Chooses Rosenbrock's implicit method of order 4 over Dormand and Prince's explicit one of order 5.
    bool stiff = false;
    /// The error of a step in each variable x stays below `absoluteTolerance + relativeTolerance * |x|`.
    double relativeTolerance = 1e-12;
    double absoluteTolerance = 1e-12;
    /// Zero for no limit. Set it if the derivative or a crossing has a pulse so short that a step could pass over it.
    Duration maxStep = {};
    /// Records each variable as a statistic with a vector, at this interval. Zero records nothing.
    Duration sampleInterval = {};
    /// A crossing piles up if it comes 1,000 times in a row with gaps below this, and below a ten-thousandth of its
    /// longest gap. Likewise, 100,000 steps in a row below a thousandth of this have shrunk to nothing.
    Duration minGap = std::chrono::microseconds{1};
    /// The most steps of one search for a crossing. With a `sim-time-limit`, an event then continues the search.
    /// Without one the search ends with a warning, and it is an error if the run then passes a crossing.
    std::int64_t lookAhead = 1'000'000;
};

namespace detail {

/// Takes the state, the place for its derivative, and the time in seconds.
using Derivative = std::function<void(const double*, double*, double)>;
using CrossingFunction = std::function<double(const double*)>;

}  // namespace detail

/// What a Continuous of any size is to a tool that lists a module's members.
class ContinuousState : public LazyMember {
public:
    ~ContinuousState() override;

    /// Each variable's name, such as "ball.height", and its value now.
    std::vector<std::pair<std::string, double>> getVariables() const;
    /// Brings the state up to now. The rest of the current handler may then change what the derivative and the
    /// crossings read. The handler of one of its own crossings needs no such call, nor does one that has called set().
    void prepareChange();

protected:
    ContinuousState(Module* owner, std::string_view name, std::span<const double> initial,
                    detail::Derivative derivative, const ContinuousOptions& options);

    void read(double* state) const;
    void write(const double* state);
    void addCrossing(detail::CrossingFunction function, Crossing direction, std::function<void()> handler);
    Condition::Wait<std::function<bool()>> addWait(detail::CrossingFunction function, Crossing direction,
                                                   Duration patience);

private:
    class Plant;

    void attach() override;
    void plan() override;
    void beforeParameterChange() override { prepareChange(); }
    void writeResults(Results& results) override;
    void saveState(StateWriter& out) const override;
    void restoreState(StateReader& in) override;

    std::unique_ptr<Plant> plant_;
};

/// N variables that follow a differential equation between events.
///
/// The derivative and the functions of crossings are also called for times to come. So they must change nothing, draw
/// no random number, and read neither `simTime()` nor another Continuous. They may read the owner's parameters, and
/// whatever changes only after set() or prepareChange(). A derivative that is seen to have changed otherwise is an
/// error.
template <std::size_t N>
class Continuous final : public ContinuousState {
    static_assert(N > 0, "a Continuous has at least one variable");

public:
    using State = std::array<double, N>;

    /// The derivative takes the state and, if it wants, the simulated time in seconds. It gives the change per second.
    template <class Function>
    Continuous(Module* owner, std::string_view name, const State& initial, Function derivative,
               const ContinuousOptions& options = {})
        : ContinuousState(owner, name, initial, adaptDerivative(std::move(derivative)), options) {
        attachIfLate();
    }

    /// The state now. Reading it never changes the trajectory.
    State get() const {
        State state;
        read(state.data());
        return state;
    }
    /// Makes the state jump. A jump is no crossing, even if it changes the sign of a crossing's function.
    void set(const State& state) { write(state.data()); }

    /// Calls the handler in an event each time that `function(state)` changes its sign in that direction. To start at
    /// zero and leave it is no crossing. Crossings of one instant are handled in the order of these calls.
    ///
    /// A checkpoint holds no functions, so call this in the constructor or build(), or again in reinitialize().
    template <std::invocable<const State&> Function>
    void onCrossing(Function function, Crossing direction, std::function<void()> handler) {
        addCrossing(adaptCrossing(std::move(function)), direction, std::move(handler));
    }
    /// For `co_await`: gives true at the next such crossing, or false if patience runs out.
    template <std::invocable<const State&> Function>
    auto nextCrossing(Function function, Crossing direction, Duration patience = Duration::never()) {
        return addWait(adaptCrossing(std::move(function)), direction, patience);
    }

    std::string getTypeName() const override { return fmt::format("std::array<double, {}>", N); }

private:
    std::size_t getObjectSize() const override { return Member::sizeOf(*this); }

    static State toState(const double* values) {
        State state;
        std::copy_n(values, N, state.begin());
        return state;
    }
    template <class Function>
    static detail::Derivative adaptDerivative(Function function) {
        return [function = std::move(function)](const double* state, double* slope, [[maybe_unused]] double time) {
            State result;
            if constexpr (std::invocable<const Function&, const State&>) {
                result = function(toState(state));
            } else {
                static_assert(std::invocable<const Function&, const State&, double>,
                              "the derivative takes (const State&) or (const State&, double seconds)");
                result = function(toState(state), time);
            }
            for (std::size_t i = 0; i < N; ++i) slope[i] = result[i];
        };
    }
    template <class Function>
    static detail::CrossingFunction adaptCrossing(Function function) {
        static_assert(!std::same_as<std::invoke_result_t<Function, const State&>, bool>,
                      "the function of a crossing gives a number that changes its sign: x[0] - 20, not x[0] > 20");
        return [function = std::move(function)](const double* state) -> double { return function(toState(state)); };
    }
};

}  // namespace tickwork
