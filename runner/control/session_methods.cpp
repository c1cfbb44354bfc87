// What each method of the protocol does.

#include "session_methods.h"

#include <tickwork/extension/outside_input.h>

#include "inspection.h"
#include "overview.h"
#include "scene.h"

namespace tickwork::control {
namespace {

constexpr std::uint64_t defaultCollectionLimit = 1'000'000;

FieldJson readAbout(Simulation& simulation, const Params& /*params*/) { return describeSimulation(simulation); }

template <FieldJson (*Describe)(Module&)>
FieldJson readOfModule(Simulation& simulation, const Params& params) {
    return Describe(findModule(simulation, params));
}

FieldJson search(Simulation& simulation, const Params& params) {
    return searchModules(*simulation.getNetwork(), params.getText("text"));
}

}  // namespace

template <auto Inspect>
Session::Progress Session::inspect(Request& request) {
    request.ticket.answer(dump(Inspect(simulation_, request.params)));
    return Progress::Done;
}

const Session::Method& Session::findMethod(const std::string& name) {
    using enum Needs;
    static constexpr Method methods[] = {
        {"status", "", Built, &Session::status},
        {"step", "count", Standing, &Session::step},
        {"run", "until after events", Standing, &Session::runOn},
        {"start", "until event call when path speed", Initialised, &Session::start},
        {"halt", "", Standing, &Session::halt},
        {"inject", "path value values hold", Built, &Session::inject},
        {"schedule", "path value at after period hold", Built, &Session::schedule},
        {"schedule_many", "path events hold", Built, &Session::scheduleMany},
        {"cancel", "key", Built, &Session::cancel},
        {"is_pending", "key", Built, &Session::isPending},
        {"query", "path value shape", Initialised, &Session::query},
        {"collect", "path pattern limit when_full", Built, &Session::collect},
        {"read", "collector wait", Built, &Session::read},
        {"stop_collecting", "collector", Built, &Session::stopCollecting},
        {"modules", "path depth", Built, &Session::inspect<listModules>},
        {"members", "path", Built, &Session::inspect<listMembers>},
        {"get_param", "path", Built, &Session::inspect<readParameter>},
        {"statistic", "path pooled", Initialised, &Session::inspect<readStatistic>},
        {"next_event_time", "", Initialised, &Session::inspect<readNextEventTime>},
        {"state", "path", Initialised, &Session::inspect<readState>},
        {"states", "path", Initialised, &Session::inspect<readStates>},
        {"device", "path", Initialised, &Session::inspect<readDevice>},
        {"time_after", "after", Initialised, &Session::timeAfter},
        {"pace", "speed", Initialised, &Session::pace},
        {"about", "", Initialised, &Session::inspect<readAbout>},
        {"graph", "path", Initialised, &Session::inspect<readOfModule<describeGraph>>},
        {"scene", "path", Initialised, &Session::inspect<readOfModule<describeScene>>},
        {"inspect", "path", Initialised, &Session::inspect<readOfModule<describeModule>>},
        {"numbers", "path", Initialised, &Session::inspect<readOfModule<listNumbers>>},
        {"search", "text", Built, &Session::inspect<search>},
        {"watch", "from filter off", Built, &Session::watch},
        {"journal", "from most", Initialised, &Session::readJournal},
        {"extremes", "numbers", Initialised, &Session::readExtremes},
        {"set_param", "path value", Standing, &Session::setParam},
        {"set_fault", "path faults", Standing, &Session::setFault},
        {"hold", "name", Built, &Session::hold},
        {"advance", "hold until wait", Initialised, &Session::advance},
        {"release", "hold failure", Built, &Session::release},
        {"save", "file", Standing, &Session::save},
        {"restore", "file", Built, &Session::restore},
        {"finish", "partial scalars", Standing, &Session::finish},
    };
    for (const Method& method : methods) {
        if (method.name == name) return method;
    }
    std::vector<std::string> names;
    for (const Method& method : methods) names.emplace_back(method.name);
    const std::string shown = name.substr(0, 60);
    throw ProtocolError(ErrorCode::UnknownMethod,
                        fmt::format("there is no method '{}'{}", shown, suggestNames(shown, names)));
}

Session::Progress Session::status(Request& request) {
    request.ticket.answer(driver_.describe());
    return Progress::Done;
}

void Session::setGoal(Goal goal) {
    if (const Goal* other = driver_.getGoal(); other != nullptr && other->caller) {
        throw Error("another call is stepping the run; wait for it, or halt it");
    }
    driver_.setGoal(std::move(goal));
}

Session::Progress Session::step(Request& request) {
    if (simulation_.getPartitionCount() > 1) throw Error("a parallel run has no single steps; run it until a time");
    const std::uint64_t done = simulation_.getEventNumber();
    const std::uint64_t count = std::min(request.params.getCount("count", 1), UINT64_MAX - done);
    setGoal({.lastEvent = done + count, .caller = request.ticket});
    return Progress::Done;
}

std::optional<SimTime> Session::readTarget(const Params& params) const {
    const SimTime now = simulation_.getTime();
    if (params.has("until") && params.has("after")) {
        throw ProtocolError(ErrorCode::BadParams, "give 'until' or 'after', not both");
    }
    std::optional<SimTime> until;
    if (params.has("until") || params.has("after")) {
        const Duration time = params.getTime(params.has("until") ? "until" : "after");
        if (time != Duration::never()) until = params.has("until") ? SimTime{time} : now + time;
    }
    if (until && *until < now) throw Error(fmt::format("cannot run until t={}, as it is t={} already", *until, now));
    return until;
}

Session::Progress Session::runOn(Request& request) {
    Goal goal{.until = readTarget(request.params), .caller = request.ticket};
    if (request.params.has("events")) {
        const std::uint64_t done = simulation_.getEventNumber();
        const std::uint64_t count = std::min(request.params.getCount("events"), UINT64_MAX - done);
        goal.breakpoint = std::make_shared<Breakpoint>(simulation_, Breakpoint::Setting{.lastEvent = done + count});
    }
    setGoal(std::move(goal));
    return Progress::Done;
}

Session::Progress Session::halt(Request& request) {
    driver_.halt();
    return status(request);
}

void Session::prepareForInput() {
    if (driver_.hasEnded()) {
        throw Error(fmt::format("the run is over, and takes no more input: {}", simulation_.describeStop()));
    }
    driver_.noteInput();
}

Sender Session::findSender(const Request& request) {
    prepareForInput();
    if (!request.params.has("hold")) return {simulation_.getHandle(), simulation_.getTime()};
    const TimeHold& hold = holds_.find(request);
    return {hold.getHandle(), hold.getTime()};
}

Session::Progress Session::inject(Request& request) {
    inputs_.inject(request.params, findSender(request));
    request.ticket.answer("null");
    return Progress::Done;
}

Session::Progress Session::schedule(Request& request) {
    request.ticket.answer(std::to_string(inputs_.schedule(request.params, findSender(request))));
    return Progress::Done;
}

Session::Progress Session::scheduleMany(Request& request) {
    inputs_.scheduleMany(request.params, findSender(request));
    request.ticket.answer("null");
    return Progress::Done;
}

Session::Progress Session::cancel(Request& request) {
    request.ticket.answer(dump(inputs_.cancel(request.params)));
    return Progress::Done;
}

Session::Progress Session::isPending(Request& request) {
    request.ticket.answer(dump(inputs_.isPending(request.params)));
    return Progress::Done;
}

Session::Progress Session::query(Request& request) {
    // A replay answers without an event, and so must stand.
    if (driver_.isStepping() && simulation_.getOutsideInput().isReplaced()) {
        driver_.pause();
        return Progress::TryAgain;
    }
    const bool wantsShape = request.params.isSet("shape");
    std::optional<AnyMessage> reply = question_ ? question_->poll() : std::nullopt;
    if (!reply && question_ && driver_.isStepping() &&
        simulation_.getOutsideInput().findPort(question_->port) != nullptr) {
        alert();
        return Progress::TryAgain;
    }
    // A halt that was pending takes a try, and so may the end of the run.
    for (int tries = 0; !reply && tries < 3; ++tries) {
        auto& port = dynamic_cast<AnyQuery&>(findTarget(simulation_, request.params, MemberKind::Query));
        port.getReplyType().requireEncodable("the reply of " + port.getFullPath());
        AnyMessage message = makeMessage(port, request.params.getAny("value"));
        AnyQuery::ReplyPoll poll = port.expectReply(message.view());
        if (driver_.isStepping()) {
            simulation_.getHandle().injectAny(port, std::move(message));
            question_ = {&request, port.getKey(), std::move(poll)};
            alert();
            return Progress::TryAgain;
        }
        driver_.process(port, std::move(message));
        // Its handler may have scheduled something.
        if (driver_.getGoal() != nullptr) driver_.noteInput();
        reply = poll();
    }
    if (!reply) throw Error("the model has halted the run before the query's turn");
    FieldJson result{{"value", toJsonValue(reply->view())}};
    if (wantsShape) result["shape"] = shapeToJsonValue(*reply->view().type->shape);
    request.ticket.answer(dump(result));
    return Progress::Done;
}

Session::Progress Session::collect(Request& request) {
    const Params& params = request.params;
    Client& client = *request.ticket.client.lock();
    const std::string whenFull = params.has("when_full")   ? params.getText("when_full")
                                 : &client == owner_.get() ? "hold"
                                                           : "fail";
    if (whenFull != "hold" && whenFull != "fail") {
        throw ProtocolError(ErrorCode::BadParams, "'when_full' must be 'hold' or 'fail'");
    }
    const std::vector<Member*> sources = findSources(simulation_, params);
    FieldJson described = FieldJson::array();
    for (const Member* source : sources) {
        const MessageType* type = Tap::findType(*source);
        const bool wasOpen =
            source->getKind() == MemberKind::Output && !static_cast<const Port*>(source)->isConnected();
        described.push_back(
            {{"shape", type != nullptr && type->shape != nullptr ? shapeToJsonValue(*type->shape) : FieldJson{}},
             {"was_open", wasOpen}});
        if (params.has("pattern")) described.back()["path"] = source->getFullPath();
    }
    const Collection& made =
        collections_.add(sources, {.client = client,
                                   .pattern = params.has("pattern") ? params.getText("pattern") : "",
                                   .limit = params.getCount("limit", defaultCollectionLimit),
                                   .holdsRunUp = whenFull == "hold"});
    FieldJson result{{"collector", made.getNumber()}};
    result.update(params.has("pattern") ? FieldJson{{"sources", described}} : described[0]);
    request.ticket.answer(dump(result));
    return Progress::Done;
}

Collection& Session::findCollection(const Request& request) {
    return collections_.find(request.params.getCount("collector"), *request.ticket.client.lock());
}

Session::Progress Session::read(Request& request) {
    collections_.read(findCollection(request), request.ticket, request.params.isSet("wait") && driver_.isGoing());
    return Progress::Done;
}

Session::Progress Session::stopCollecting(Request& request) {
    Collection& collection = findCollection(request);
    collections_.read(collection, request.ticket, false);
    collections_.remove(collection.getNumber());
    return Progress::Done;
}

Session::Progress Session::setParam(Request& request) {
    const std::string path = findMember(simulation_, request.params, MemberKind::Parameter).getFullPath();
    prepareForInput();
    simulation_.setParam(path, request.params.getText("value"));
    request.ticket.answer("null");
    return Progress::Done;
}

Session::Progress Session::save(Request& request) {
    simulation_.save(request.params.getText("file"));
    request.ticket.answer("null");
    return Progress::Done;
}

Session::Progress Session::restore(Request& request) {
    if (isInitialised_) throw Error("restore takes the place of initialising, so it must come first; launch a new run");
    simulation_.restore(request.params.getText("file"));
    isStartWanted_ = true;
    return status(request);
}

Session::Progress Session::finish(Request& request) {
    const Params& params = request.params;
    std::optional<std::string> cause = params.has("partial") ? std::optional{params.getText("partial")} : std::nullopt;
    finishers_.emplace_back(request.ticket, params.isSet("scalars"));
    if (!cause && driver_.isGoing())
        cause = fmt::format("finished by a client at t={}, while running", simulation_.getTime());
    endEarly(std::move(cause));
    return Progress::Done;
}

}  // namespace tickwork::control
