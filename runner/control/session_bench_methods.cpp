// The methods that a test bench needs: holds on time, faults, and the pace of a real-time run.

#include <tickwork/runner/faults.h>
#include <tickwork/schedulers/real_time_scheduler.h>

#include "inspection.h"
#include "overview.h"
#include "session.h"

namespace tickwork::control {

Session::Progress Session::hold(Request& request) {
    prepareForInput();
    TimeHold taken = simulation_.getHandle().holdTime(request.params.getText("name"));
    request.ticket.answer(std::to_string(holds_.add(std::move(taken), *request.ticket.client.lock())));
    return Progress::Done;
}

Session::Progress Session::advance(Request& request) {
    const Params& params = request.params;
    TimeHold& hold = holds_.find(request);
    const bool waits = params.isSet("wait");
    if (driver_.hasEnded()) {
        request.ticket.answer("false");
        return Progress::Done;
    }
    // Advancing to the same time lets the party's injections run.
    hold.advanceTo(params.has("until") ? SimTime{params.getTime("until")} : hold.getTime());
    driver_.noteInput();
    if (!waits) {
        request.ticket.answer("true");
    } else if (holds_.await(request) && driver_.getGoal() == nullptr) {
        driver_.setGoal({.isForParties = true});
    }
    return Progress::Done;
}

Session::Progress Session::release(Request& request) {
    holds_.release(request);
    request.ticket.answer("null");
    return Progress::Done;
}

bool Session::havePartiesArrived() const {
    return driver_.getGoal() != nullptr && driver_.getGoal()->isForParties && !holds_.hasWaiters();
}

void Session::noteHoldReached() {
    // Either way the reply is sent, and the client's next requests are served.
    havePartiesArrived() ? driver_.pause() : alert();
}

void Session::serveHolds() {
    if (driver_.isStepping()) return;
    if (havePartiesArrived()) return driver_.arrive();
    if (holds_.hasWaiters() && driver_.getGoal() == nullptr) {
        // A stepping call that has come to its own end leaves the parties waiting. A halt or the run's end does not.
        driver_.getReason() == StopReason::Reached ? driver_.setGoal({.isForParties = true}) : holds_.giveUp();
    }
}

Session::Progress Session::setFault(Request& request) {
    const std::string path = findMember(simulation_, request.params, MemberKind::Output).getFullPath();
    prepareForInput();
    request.ticket.answer(dump(tickwork::setFault(simulation_, path, request.params.getText("faults"))));
    return Progress::Done;
}

Session::Progress Session::timeAfter(Request& request) {
    request.ticket.answer(dump(readTarget(request.params).value_or(SimTime::never()).sinceEpoch().toDecimal()));
    return Progress::Done;
}

Session::Progress Session::pace(Request& request) {
    auto* realTime = dynamic_cast<RealTimeScheduler*>(simulation_.getScheduler());
    if (realTime == nullptr) throw Error("only a run under RealTimeScheduler has a speed and a lateness");
    if (const std::optional<double> speed = readSpeed(request.params)) realTime->setScaling(*speed);
    request.ticket.answer(
        dump({{"speed", realTime->getScaling()}, {"lateness", describeLateness(realTime->getLateness())}}));
    return Progress::Done;
}

}  // namespace tickwork::control
