#include "ublas_in_cpp20.h"

#include "stepper.h"

#include <boost/numeric/odeint/stepper/controlled_runge_kutta.hpp>
#include <boost/numeric/odeint/stepper/rosenbrock4.hpp>
#include <boost/numeric/odeint/stepper/runge_kutta_dopri5.hpp>

#include <cmath>
#include <limits>

namespace tickwork::detail {
namespace {

namespace odeint = boost::numeric::odeint;

constexpr double infinity = std::numeric_limits<double>::infinity();

template <class State>
State makeZeros(std::size_t size) {
    if constexpr (requires { std::tuple_size<State>::value; })
        return State{};
    else
        return State(size, 0.0);
}

/// The states at the two ends of a step that is being tried.
template <class State>
struct Trial {
    explicit Trial(std::size_t size)
        : first(makeZeros<State>(size)), firstSlope(first), last(first), lastSlope(first), error(first), zeros(first) {}

    State first, firstSlope, last, lastSlope, error, zeros;
};

template <class StateType>
class DormandPrince {
public:
    using State = StateType;
    static constexpr int order = 5;

    void tryStep(const Equation& equation, Trial<State>& trial, double time, double length) {
        const auto system = [&](const State& x, State& slope, double t) {
            equation.derivative(x.data(), slope.data(), t);
        };
        stepper_.do_step(system, trial.first, trial.firstSlope, time, trial.last, trial.lastSlope, length, trial.error);
    }
    /// The change of the state over a fraction of the last step, divided by the length of the whole step.
    [[gnu::always_inline, gnu::flatten]] void findChange(const Trial<State>& trial, double /*length*/, double fraction,
                                                         State& change) {
        stepper_.calc_state(fraction, change, trial.zeros, trial.firstSlope, 0.0, trial.zeros, trial.lastSlope, 1.0);
    }

private:
    odeint::runge_kutta_dopri5<State> stepper_;
};

class Rosenbrock {
    /// The weights of the time derivative sum to the rows of the method's matrix only if d4 is negative. Odeint has it
    /// positive, which costs the method its order where the derivative depends on the time.
    struct Coefficients : odeint::default_rosenbrock_coefficients<double> {
        double d4 = -std::abs(default_rosenbrock_coefficients::d4);
    };
    using Method = odeint::rosenbrock4<double, Coefficients>;

public:
    using State = Method::state_type;
    static constexpr int order = 4;

    void tryStep(const Equation& equation, Trial<State>& trial, double time, double length) {
        const auto system = [&](const State& x, State& slope, double t) { equation.derivative(&x[0], &slope[0], t); };
        const auto jacobian = [&](const State& x, Method::matrix_type& byState, double t, State& byTime) {
            constexpr double nudge = 0x1p-26;  // The square root of a double's precision.
            moved_ = x;
            slope_.resize(x.size(), false);
            for (std::size_t column = 0; column < x.size(); ++column) {
                const double scale = std::max(std::abs(x[column]), std::abs(trial.firstSlope[column]) * length);
                moved_[column] += nudge * std::max(scale, equation.absoluteTolerance / nudge * 1e-2);
                system(moved_, slope_, t);
                const double distance = moved_[column] - x[column];
                for (std::size_t row = 0; row < x.size(); ++row)
                    byState(row, column) = (slope_[row] - trial.firstSlope[row]) / distance;
                moved_[column] = x[column];
            }
            const double later = t + nudge * std::max(length, std::sqrt(t * length));
            system(x, slope_, later);
            byTime.assign((slope_ - trial.firstSlope) * (later > t ? 1 / (later - t) : 0));
        };
        stepper_.do_step(std::pair{system, jacobian}, trial.first, time, trial.last, length, trial.error);
        system(trial.last, trial.lastSlope, time + length);
    }
    void findChange(const Trial<State>& trial, double length, double fraction, State& change) {
        stepper_.prepare_dense_output();
        moved_.assign(trial.last - trial.first);
        stepper_.calc_state(fraction, change, trial.zeros, 0.0, moved_, 1.0);
        change /= length;
    }

private:
    Method stepper_;
    State moved_;
    State slope_;
};

template <class Method>
class ControlledStepper final : public Stepper {
    using State = typename Method::State;

public:
    ControlledStepper(const Equation& equation, std::size_t size)
        : equation_(equation), trial_(size), change_(trial_.zeros) {}

    void advance(SolverStep& step, double time) override {
        const std::size_t size = trial_.first.size();
        for (std::size_t i = 0; i < size; ++i) {
            trial_.last[i] = step.last[i];
            trial_.lastSlope[i] = step.lastSlope[i];
        }
        double start = 0;
        double end = step.end;
        double nextLength = step.nextLength;
        int shortSteps = step.shortSteps;
        do {
            for (std::size_t i = 0; i < size; ++i) {
                trial_.first[i] = trial_.last[i];
                trial_.firstSlope[i] = trial_.lastSlope[i];
            }
            start = end;
            end = takeStep(start, nextLength);
            constexpr int mostShortSteps = 100'000;
            shortSteps = end - start < equation_.shortStep ? shortSteps + 1 : 0;
            if (shortSteps > mostShortSteps) throwVanished(start);
        } while (end < time);

        step.start = start;
        step.end = end;
        step.nextLength = nextLength;
        step.shortSteps = shortSteps;
        for (std::size_t i = 0; i < size; ++i) {
            step.first[i] = trial_.first[i];
            step.last[i] = trial_.last[i];
            step.lastSlope[i] = trial_.lastSlope[i];
        }
        fitCurve(step);
    }

private:
    /// Gives the end of the step, and leaves in `length` what to try next.
    double takeStep(double start, double& length) {
        const odeint::default_step_adjuster<double, double> adjuster{equation_.maxStep};
        while (true) {
            const double end = start + length;
            const double error = tryStep(start, end - start);
            if (error <= 1) {
                length = adjuster.increase_step(length, error, Method::order);
                return end;
            }
            length = adjuster.decrease_step(length, error, Method::order - 1);
            constexpr double shortest = 1e-24;
            if (length > std::max(shortest, start * std::numeric_limits<double>::epsilon())) continue;
            if (error < infinity) throwVanished(start);
            throw SolverFailure{
                start, thrown_.empty() ? "becomes NaN or infinite" : "has a derivative that fails: " + thrown_};
        }
    }

    /// Gives the error in tolerances. A step that is too long may leave the derivative's domain, so a NaN or an
    /// exception only counts as an infinite error.
    double tryStep(double start, double length) try {
        method_.tryStep(equation_, trial_, equation_.origin + start, length);
        thrown_.clear();
        double error = 0;
        bool isFinite = true;
        for (std::size_t i = 0; i < trial_.first.size(); ++i) {
            const double size = std::max(std::abs(trial_.first[i]), std::abs(trial_.last[i]));
            const double tolerance = equation_.absoluteTolerance + equation_.relativeTolerance * size;
            error = std::max(error, std::abs(trial_.error[i]) / tolerance);
            isFinite &= std::isfinite(trial_.last[i] + trial_.lastSlope[i] + trial_.error[i]);
        }
        return isFinite ? error : infinity;
    } catch (const std::exception& error) {
        thrown_ = error.what();
        return infinity;
    }

    void fitCurve(SolverStep& step) {
        constexpr std::size_t terms = SolverStep::terms;
        const std::size_t size = change_.size();
        const auto takeNodes = [&]<std::size_t... Node>(std::index_sequence<Node...>) {
            const auto take = [&](auto node) {
                constexpr double fraction = (decltype(node)::value + 1.0) / terms;
                method_.findChange(trial_, step.end - step.start, fraction, change_);
                for (std::size_t i = 0; i < size; ++i) step.curve[terms * i + node] = change_[i] * (1 / fraction);
            };
            (take(std::integral_constant<std::size_t, Node>{}), ...);
        };
        // With constant fractions, the compiler works out the weights of the dense output.
        takeNodes(std::make_index_sequence<terms>{});
        for (std::size_t i = 0; i < size; ++i) {
            double* term = &step.curve[terms * i];
            for (std::size_t degree = 1; degree < terms; ++degree)
                for (std::size_t node = terms - 1; node >= degree; --node) term[node] -= term[node - 1];
        }
    }

    [[noreturn]] static void throwVanished(double time) {
        throw SolverFailure{time,
                            "needs steps that shrink to nothing; the state may grow without bound, the derivative may "
                            "jump where a crossing should switch it, or the equation may need `stiff = true`"};
    }

    const Equation& equation_;
    Method method_;
    Trial<State> trial_;
    State change_;
    std::string thrown_;
};

template <class Method>
std::unique_ptr<Stepper> makeControlled(const Equation& equation, std::size_t size) {
    return std::make_unique<ControlledStepper<Method>>(equation, size);
}

}  // namespace

std::unique_ptr<Stepper> Stepper::make(const Equation& equation, std::size_t size, bool isStiff) {
    if (isStiff) return makeControlled<Rosenbrock>(equation, size);
    // For a few variables, loops of unknown length would cost as much as the arithmetic in them.
    constexpr std::array small{
        makeControlled<DormandPrince<std::array<double, 1>>>, makeControlled<DormandPrince<std::array<double, 2>>>,
        makeControlled<DormandPrince<std::array<double, 3>>>, makeControlled<DormandPrince<std::array<double, 4>>>};
    return (size <= small.size() ? small[size - 1] : makeControlled<DormandPrince<std::vector<double>>>)(equation,
                                                                                                         size);
}

}  // namespace tickwork::detail
