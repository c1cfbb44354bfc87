// The member's side of a Continuous: its parameters, samples and checkpoints.

#include <tickwork/config/error.h>
#include <tickwork/continuous.h>

#include <cmath>

#include "plant.h"

namespace tickwork {

ContinuousState::ContinuousState(Module* owner, std::string_view name, std::span<const double> initial,
                                 detail::Derivative derivative, const ContinuousOptions& options)
    : LazyMember(owner, name), plant_(std::make_unique<Plant>(*this, initial, std::move(derivative), options)) {}

ContinuousState::~ContinuousState() = default;

std::vector<std::pair<std::string, double>> ContinuousState::getVariables() const {
    std::vector<double> state(plant_->getSize());
    read(state.data());
    std::vector<std::pair<std::string, double>> variables;
    variables.reserve(state.size());
    for (std::size_t i = 0; i < state.size(); ++i) variables.emplace_back(plant_->getVariableName(i), state[i]);
    return variables;
}

void ContinuousState::prepareChange() { plant_->restart(); }
void ContinuousState::read(double* state) const { plant_->read(state); }
void ContinuousState::write(const double* state) { plant_->write(state); }
void ContinuousState::attach() { plant_->attach(); }
void ContinuousState::plan() { plant_->plan(); }
void ContinuousState::writeResults(Results& /*results*/) { plant_->requireNoneMissed(); }
void ContinuousState::saveState(StateWriter& out) const { plant_->save(out); }
void ContinuousState::restoreState(StateReader& in) { plant_->restore(in); }

void ContinuousState::addCrossing(detail::CrossingFunction function, Crossing direction,
                                  std::function<void()> handler) {
    if (!handler) throw Error(fmt::format("a crossing of {} needs a handler", getFullPath()));
    plant_->addCrossing({std::move(function), direction}, std::move(handler));
}

Condition::Wait<std::function<bool()>> ContinuousState::addWait(detail::CrossingFunction function, Crossing direction,
                                                                Duration patience) {
    Condition& crossed = plant_->getCondition();
    const auto hasCome = std::make_shared<bool>(false);
    plant_->addCrossing(
        {std::move(function), direction}, [&crossed] { crossed.notify(); }, hasCome);
    return crossed.until(std::function<bool()>{[hasCome] { return *hasCome; }}, patience);
}

ContinuousState::Plant::Plant(ContinuousState& member, std::span<const double> initial, detail::Derivative derivative,
                              const ContinuousOptions& options)
    : member_(member),
      names_(options.names),
      stiff_(&getOwner(), member.getName() + ".stiff",
             {.defaultValue = options.stiff, .doc = "Whether to use the implicit method, for stiff equations."}),
      relativeTolerance_(&getOwner(), member.getName() + ".relativeTolerance",
                         {.defaultValue = options.relativeTolerance, .doc = "The error of a step, over the value."}),
      absoluteTolerance_(&getOwner(), member.getName() + ".absoluteTolerance",
                         {.defaultValue = options.absoluteTolerance, .doc = "The error of a step, near zero."}),
      maxStep_(&getOwner(), member.getName() + ".maxStep",
               {.defaultValue = options.maxStep, .doc = "The longest step of the solver, or 0s for no limit."}),
      sampleInterval_(&getOwner(), member.getName() + ".sampleInterval",
                      {.defaultValue = options.sampleInterval, .doc = "How often to record the state, or 0s."}),
      minGap_(&getOwner(), member.getName() + ".minGap",
              {.defaultValue = options.minGap, .doc = "Crossings that keep coming sooner than this pile up."}),
      lookAhead_(&getOwner(), member.getName() + ".lookAhead",
                 {.defaultValue = options.lookAhead, .doc = "The most steps of one search for a crossing."}),
      timer_(&getOwner(), member.getName() + ".crossing", [this] { ring(); }),
      equation_{.derivative = std::move(derivative)},
      slope_(initial.size()) {
    if (!names_.empty() && names_.size() != initial.size()) {
        throw Error(fmt::format("{} has {} variables and {} names", member.getFullPath(), getSize(), names_.size()));
    }
    course_.origin = getOwner().simTime();
    course_.present = detail::SolverStep{getSize()};
    search_.progress.step = course_.present;
    search_.progress.state.resize(getSize());
    write(initial.data());
}

void ContinuousState::Plant::attach() {
    const auto require = [](const Parameter& parameter, bool holds, std::string_view rule) {
        if (holds) return;
        throw Error(fmt::format("{} is {} (from {}), and must be {}", parameter.getFullPath(), parameter.str(),
                                parameter.getSource(), rule));
    };
    require(relativeTolerance_, relativeTolerance_() >= 1e-15 && relativeTolerance_() < 1, "from 1e-15 to below 1");
    require(absoluteTolerance_, absoluteTolerance_() > 0 && std::isfinite(absoluteTolerance_()), "finite and above 0");
    for (const Param<Duration>* each : {&maxStep_, &sampleInterval_, &minGap_})
        require(*each, (*each)() >= Duration{}, "0s or more");
    require(lookAhead_, lookAhead_() > 0, "above 0");

    equation_.relativeTolerance = relativeTolerance_();
    equation_.absoluteTolerance = absoluteTolerance_();
    equation_.maxStep = maxStep_().toSeconds();
    equation_.shortStep = minGap_().toSeconds() / 1000;
    if (equation_.maxStep > 0) equation_.shortStep = std::min(equation_.shortStep, equation_.maxStep / 2);
    stepper_ = detail::Stepper::make(equation_, getSize(), stiff_());
    member_.requestPlan();
    if (sampleInterval_() == Duration{}) return;

    for (std::size_t i = 0; i < getSize(); ++i)
        samples_.push_back(
            std::make_unique<Statistic>(&getOwner(), getVariableName(i), StatisticOptions{.vector = true}));
    sampler_ = std::make_unique<Timer>(&getOwner(), member_.getName() + ".sample", [this] { recordSample(); });
    sampler_->schedulePeriodic(Duration{}, sampleInterval_());
}

std::string ContinuousState::Plant::getVariableName(std::size_t index) const {
    return fmt::format("{}.{}", member_.getName(), names_.empty() ? fmt::format("x{}", index) : names_[index]);
}

Condition& ContinuousState::Plant::getCondition() {
    if (!crossed_) crossed_ = std::make_unique<Condition>(&getOwner(), member_.getName());
    return *crossed_;
}

void ContinuousState::Plant::recordSample() {
    std::vector<double> state(getSize());
    read(state.data());
    for (std::size_t i = 0; i < getSize(); ++i) samples_[i]->record(state[i]);
}

void ContinuousState::Plant::save(StateWriter& out) {
    // Take the solver's steps up to now before saving. A restored run may have other parameters, and would take others.
    try {
        std::vector<double> state(getSize());
        read(state.data());
    } catch (const Error& error) {
        out.refuse(error.what());
    }
    // A restored run does not have the waits that have ended.
    dropEndedWaits();
    out.write(course_, search_.progress);
}

void ContinuousState::Plant::restore(StateReader& in) {
    in.read(course_, search_.progress);
    const auto fits = [size = getSize()](const detail::SolverStep& step) {
        return step.first.size() == size && step.last.size() == size && step.lastSlope.size() == size &&
               step.curve.size() == size * detail::SolverStep::terms;
    };
    if (!fits(course_.present)) {
        throw Error(fmt::format("it had {} variables, and has {} now", course_.present.last.size(), getSize()));
    }
    StateReader::require(fits(search_.progress.step) && search_.progress.state.size() == getSize());
    equation_.origin = course_.origin.toSeconds();
    isRestored_ = true;
}

}  // namespace tickwork
