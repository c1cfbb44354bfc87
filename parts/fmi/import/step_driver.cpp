#include "step_driver.h"

#include <tickwork/model/state.h>

#include <cmath>

namespace tickwork::fmi {

StepDriver::StepDriver(Module& module, const Package& package, Variables& variables, const Options& options)
    : Driver(module, package, variables, options.tolerance),
      step_(options.step),
      hasEventMode_(package.getDescription().hasEventMode),
      hasVariableStep_(package.getDescription().hasVariableStep && !options.isStepFixed),
      leads_(package.getDescription().mayReturnEarly && !options.isStepFixed),
      canRollBack_(leads_ && package.getDescription().canKeepState && variables.canChange()),
      limit_(module.getTimeLimit().value_or(SimTime::never())) {}

void StepDriver::onWake() {
    if (!hasStarted_) {
        const SimTime now = module_.simTime();
        progress_.present = {now, now.toSeconds()};
        progress_.nextOnGrid = now + step_;
        takeNote(start());
    } else if (progress_.ahead) {
        arrive(*std::exchange(progress_.ahead, std::nullopt));
    } else {
        // After a restore with a later limit, the time that was planned may no longer be a communication point.
        const Point target = findNextPoint();
        if (target.time > module_.simTime()) return planStep();
        arrive(stepTo(target));
    }
    variables_.sendOutputs(*instance_, true);
    if (hasEnded()) return;
    leads_ || variables_.areAnyWaiting() ? departure_.scheduleAt(module_.simTime(), last) : planStep();
}

void StepDriver::onInput() {
    if (!hasStarted_ || departure_.isScheduled()) return;
    if (canTakeInputs()) departure_.scheduleAt(module_.simTime(), last);
}

bool StepDriver::canTakeInputs() const {
    const bool canStopNow = hasVariableStep_ || progress_.present.time == module_.simTime();
    return canStopNow && (!progress_.ahead || canRollBack_);
}

void StepDriver::onDeparture() {
    if (hasEnded()) return;
    const bool mayGetAnswers = variables_.areAnyWaiting() && canTakeInputs() && takeInputs();
    if (hasEnded()) return;
    mayGetAnswers&& leads_ ? departure_.scheduleAt(module_.simTime(), last) : planStep();
}

bool StepDriver::takeInputs() {
    if (std::exchange(progress_.ahead, std::nullopt)) instance_->rollBack();
    const SimTime now = module_.simTime();
    const bool isBehind = progress_.present.time < now;
    while (progress_.present.time < now && !hasEnded()) arrive(stepTo({now, now.toSeconds()}));
    // Continuous outputs are not sent here: a module that answers each one would cause ever more communication points.
    if (isBehind) variables_.sendOutputs(*instance_, false);
    if (hasEnded()) return false;

    if (!hasEventMode_ || !variables_.isEventWaiting()) {
        variables_.setWaiting(*instance_);
        return isBehind;
    }
    instance_->enterEventMode();
    variables_.setWaiting(*instance_);
    takeNote(instance_->leaveEventMode());
    variables_.sendOutputs(*instance_, false);
    return true;
}

Point StepDriver::findNextPoint() const {
    SimTime time = progress_.nextOnGrid;
    if (hasVariableStep_) {
        if (progress_.present.time < limit_) time = std::min(time, limit_);
        if (progress_.nextEvent && progress_.nextEvent->time < time) return *progress_.nextEvent;
    }
    return {time, time.toSeconds()};
}

void StepDriver::planStep() {
    const Point target = findNextPoint();
    if (!leads_) return wake_.scheduleAt(target.time, first);
    if (target.time > limit_) {
        // The step is left to a run that is restored with a later limit.
        wake_.cancel();
        return departure_.scheduleAt(limit_ + Duration::fromTicks(1), last);
    }
    if (canRollBack_) instance_->keepState();
    progress_.ahead = stepTo(target);
    wake_.scheduleAt(std::max(progress_.ahead->end.time, module_.simTime()), first);
}

Step StepDriver::stepTo(Point target) {
    const Point& from = progress_.present;
    // A whole step always has the same length, as an FMU with a fixed step demands.
    double length = target.time - from.time == step_ ? step_.toSeconds() : target.seconds - from.seconds;
    if (target.time == limit_ && from.seconds + length != target.seconds) {
        length = target.seconds - from.seconds;
        while (from.seconds + length > target.seconds) length = std::nextafter(length, 0.0);
    }
    // Late in a long run, two instants can be closer than a double can tell.
    if (length <= 0) return {{target.time, from.seconds}, {}};

    Step step{target, instance_->doStep(from.seconds, length, canRollBack_)};
    if (const std::optional<double> early = step.result.earlyEnd)
        step.end = {std::clamp(toSimTime(*early), from.time, target.time), *early};
    return step;
}

void StepDriver::arrive(const Step& step) {
    constexpr int mostStepsInPlace = 100'000;
    progress_.stepsInPlace = step.end.time == progress_.present.time ? progress_.stepsInPlace + 1 : 0;
    if (progress_.stepsInPlace > mostStepsInPlace)
        throw Error(fmt::format("the FMU has returned early {} times without advancing", mostStepsInPlace));
    progress_.present = step.end;
    if (step.end.time == progress_.nextOnGrid) progress_.nextOnGrid += step_;
    if (step.result.terminates) return endRun();

    const bool isEventDue = progress_.nextEvent && progress_.nextEvent->time <= step.end.time;
    if (!hasEventMode_ || !(step.result.hasEvent || isEventDue)) return;
    instance_->enterEventMode();
    takeNote(instance_->leaveEventMode());
}

void StepDriver::takeNote(const EventResult& event) {
    if (event.terminates) endRun();
    progress_.nextEvent.reset();
    // Some FMUs write "never" as a huge number.
    constexpr double farthest = 1e18;
    const double seconds = event.nextEventTime.value_or(farthest);
    if (seconds > progress_.present.seconds && seconds < farthest && toSimTime(seconds) > progress_.present.time)
        progress_.nextEvent = {toSimTime(seconds), seconds};
}

void StepDriver::saveState(StateWriter& out) const {
    Driver::saveState(out);
    out.write(progress_);
}

void StepDriver::restoreState(StateReader& in) {
    Driver::restoreState(in);
    in.read(progress_);
}

}  // namespace tickwork::fmi
