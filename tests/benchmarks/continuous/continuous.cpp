// Solves one equation with a Continuous, or with the same stepper of Odeint in a bare loop, and prints the end state.

#include <tickwork/continuous.h>
#include <tickwork/tickwork.h>

#include <boost/numeric/odeint/stepper/controlled_runge_kutta.hpp>
#include <boost/numeric/odeint/stepper/dense_output_runge_kutta.hpp>
#include <boost/numeric/odeint/stepper/runge_kutta_dopri5.hpp>

#include <cmath>

namespace {

namespace tw = tickwork;
namespace odeint = boost::numeric::odeint;

constexpr double tolerance = 1e-10;

/// N / 2 van der Pol oscillators in a ring.
template <std::size_t N>
class Oscillators : public tw::Module {
    using State = std::array<double, N>;

    static State findSlope(const State& x) {
        State slope;
        for (std::size_t i = 0; i < N; i += 2) {
            slope[i] = x[i + 1];
            slope[i + 1] = (1 - x[i] * x[i]) * x[i + 1] - x[i] + 0.1 * (x[(i + 2) % N] - x[i]);
        }
        return slope;
    }

    void initialize() override {
        if (isBare_()) return;
        if (isWatched_())
            state_.onCrossing([](const State& x) { return x[0]; }, tw::Crossing::Rising, [this] { ++crossings_; });
        end_.scheduleAt(*getTimeLimit());
    }
    void finish() override {
        const double position = isBare_() ? solveBare() : state_.get()[0];
        fmt::print("{} {}\n", crossings_, position);
    }

    double solveBare() {
        using Controlled = odeint::controlled_runge_kutta<odeint::runge_kutta_dopri5<State>>;
        odeint::dense_output_runge_kutta<Controlled> stepper{
            Controlled{typename Controlled::error_checker_type{tolerance, tolerance, 1, 0}}};
        const auto system = [](const State& x, State& slope, double /*time*/) { slope = findSlope(x); };
        const double end = getTimeLimit()->toSeconds();
        const bool isWatched = isWatched_();
        State x{2};
        stepper.initialize(x, 0.0, 1e-6);
        while (stepper.current_time() < end) {
            auto [before, after] = stepper.do_step(system);
            if (!isWatched || stepper.previous_state()[0] >= 0 || stepper.current_state()[0] < 0) continue;
            while (after - before > 1e-9) {
                const double middle = (before + after) / 2;
                stepper.calc_state(middle, x);
                (x[0] < 0 ? before : after) = middle;
            }
            crossings_ += after <= end ? 1 : 0;
        }
        stepper.calc_state(end, x);
        return x[0];
    }

    tw::Param<bool> isBare_{this, "isBare"};
    tw::Param<bool> isWatched_{this, "isWatched"};
    tw::Continuous<N> state_{this,
                             "state",
                             State{2},
                             [](const State& x) { return findSlope(x); },
                             {.relativeTolerance = tolerance, .absoluteTolerance = tolerance}};
    tw::Timer end_{this, "end", [] {}};
    int crossings_ = 0;
};

struct Oscillators2 : Oscillators<2> {};
struct Oscillators4 : Oscillators<4> {};
struct Oscillators6 : Oscillators<6> {};
struct Oscillators20 : Oscillators<20> {};
TICKWORK_REGISTER_CLASS(Oscillators2);
TICKWORK_REGISTER_CLASS(Oscillators4);
TICKWORK_REGISTER_CLASS(Oscillators6);
TICKWORK_REGISTER_CLASS(Oscillators20);

}  // namespace
