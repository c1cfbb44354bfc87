#include "session.h"

#include <fmt/ranges.h>
#include <tickwork/config/blame.h>
#include <tickwork/config/parameter_lookup.h>
#include <tickwork/embedding/results.h>

#include <algorithm>

#include "console.h"
#include "inspection.h"
#include "interruption.h"
#include "session_methods.h"

namespace tickwork::control {
namespace {

const Option controlSocketOption{{.name = "control-socket",
                                  .type = OptionType::Filename,
                                  .doc = "A Unix socket to make, on which clients can watch and steer the run."}};
const Option controlWaitOption{{.name = "control-wait",
                                .type = OptionType::Bool,
                                .defaultValue = "false",
                                .doc = "Whether a run with a control socket stands until a client starts it."}};
const Option controlDescriptorOption{
    {.name = "control-descriptor",
     .type = OptionType::Integer,
     .doc = "An inherited Unix socket, whose peer drives the run. The run ends when the peer goes."}};

/// How often a standing run looks for a signal that another thread has caught.
constexpr std::chrono::milliseconds longestStandingWait{100};
constexpr std::chrono::milliseconds waitBetweenSlices{10};

void useOption(const Config& config, const Option& option, const auto& use) {
    if (const Entry* entry = config.find(option)) detail::blame(*entry, use);
}

}  // namespace

std::unique_ptr<Session> Session::openIfAsked(Simulation& simulation, bool isAlone) {
    const Config& config = simulation.getConfig();
    if (config.find(controlDescriptorOption) == nullptr && config.find(controlSocketOption) == nullptr) return nullptr;
    if (!isAlone) throw Error("a client controls one run in one process; select one run with -r, and use no MPI");
    return std::make_unique<Session>(simulation);
}

Session::Session(Simulation& simulation) : simulation_(simulation) {
    const Config& config = simulation.getConfig();
    const auto descriptor =
        std::clamp<std::int64_t>(config.getInteger(controlDescriptorOption).value_or(0), -1, INT_MAX);
    const std::string path = config.getString(controlSocketOption).value_or("");
    useOption(config, controlDescriptorOption, [&] { owner_ = server_.adoptOwner(static_cast<int>(descriptor)); });
    useOption(config, controlSocketOption, [&] { server_.listen(path); });
    if (!owner_ && !*config.getBool(controlWaitOption)) driver_.setGoal({});
}

Session::Session(Simulation& simulation, int descriptor)
    : simulation_(simulation), owner_(server_.adoptOwner(descriptor)) {}

bool Session::isOver() const { return isOver_ || detail::HaltOnInterruption::findReason(); }

void Session::serveUntilStart() {
    while (!isOver() && !isStartWanted_ && !driver_.isGoing()) {
        server_.receive(longestStandingWait);
        serve();
    }
}

StopReason Session::run() {
    const detail::Finally noteEnding{[this] { server_.noteEnding(); }};
    isInitialised_ = true;
    if (!driver_.isGoing()) driver_.halt();
    for (serve(); !isOver(); serve()) {
        if (!driver_.isGoing() || isBlocked()) {
            server_.receive(longestStandingWait);
            continue;
        }
        server_.setMonitoring(true);
        const bool isBounded = driver_.getGoal()->isBounded();
        const bool isPaced = driver_.getGoal()->speed.has_value();
        const bool hasStopped = driver_.advance();
        if (hasStopped) server_.flush();
        server_.setMonitoring(false);
        if (havePartiesArrived()) {
            driver_.arrive();
            continue;
        }
        // A run that is only watched ends as it would without a socket.
        if (hasStopped && !isBounded && !owner_) return driver_.getReason();
        if (!hasStopped) server_.receive(isPaced ? waitBetweenSlices : std::chrono::milliseconds{});
    }
    return isOver_ || driver_.hasEnded() ? driver_.getReason() : StopReason::Halted;
}

void Session::alert() {
    // Serving may alert several times, so without this flag the interjections would double with each event.
    if (isAlerted_.exchange(true)) return;
    simulation_.interject([this] {
        isAlerted_ = false;
        interrupt();
    });
}

void Session::interrupt() {
    if (!driver_.isStepping()) return;
    // While other partitions are running, nothing of the model can be looked at. A run that has done what its parties
    // waited for must stand before the next request sees it.
    if (simulation_.getPartitionCount() > 1 || havePartiesArrived()) return driver_.pause();
    server_.receive({});
    serve();
    if (isOver_ || isBlocked() || havePartiesArrived()) driver_.pause();
    server_.setMonitoring(true);
}

void Session::serve() {
    const std::vector<std::shared_ptr<Client>> clients = server_.listClients();
    // Answering a reader or giving up a goal may be what the next request of a batch is waiting for.
    const auto hasTurn = [](const auto& client) { return client->peek() != nullptr; };
    for (bool isFirst = true;; isFirst = false) {
        const std::uint64_t taken = takenCount_;
        for (const std::shared_ptr<Client>& client : clients) serve(*client);
        serveCollectors();
        serveHolds();
        if ((!isFirst && taken == takenCount_) || std::ranges::none_of(clients, hasTurn)) break;
    }
    server_.flush();
    for (const std::shared_ptr<Client>& client : clients) {
        const bool hasLeft = client->hasHungUp() && (client == owner_ || client->peek() == nullptr);
        if (!isOver_ && (hasLeft || (client->isDone() && !isAwaitingReply(*client)))) disconnect(*client);
    }
}

void Session::serve(Client& client) {
    for (Request* request = nullptr; !isOver_ && (request = client.peek()) != nullptr; client.pop(), ++takenCount_) {
        try {
            if (take(*request) == Progress::TryAgain) return;
        } catch (const ProtocolError& error) {
            request->ticket.refuse(error.getCode(), error.what());
        } catch (const std::exception& error) {
            if (simulation_.hasFailed()) throw;
            request->ticket.refuse(ErrorCode::Refused, detail::describeError(error));
        }
        if (question_ && question_->request == request) question_.reset();
    }
}

Session::Progress Session::take(Request& request) {
    // One question at a time, and nothing overtakes it.
    if (question_ && question_->request != &request) {
        if (driver_.isStepping()) alert();
        return Progress::TryAgain;
    }
    const Method& method = findMethod(request.method);
    request.params.requireAmong(method.params);
    if (method.needs >= Needs::Initialised && !isInitialised_) {
        isStartWanted_ = true;
        return Progress::TryAgain;
    }
    if (method.needs == Needs::Standing && driver_.isStepping()) {
        driver_.pause();
        return Progress::TryAgain;
    }
    return (this->*method.take)(request);
}

void Session::serveCollectors() {
    for (Collection* collection : collections_.listUrgent()) {
        collection->settle(driver_.isGoing());
        // A client that waits for the run cannot read.
        if (!collection->blocksRun() || driver_.isStepping()) continue;
        if (driver_.isAwaitedBy(collection->getClient()))
            driver_.giveUp(ErrorCode::Refused, collection->describeBlock());
        holds_.refuseWaits(ErrorCode::Refused, collection->describeBlock(), &collection->getClient());
    }
}

bool Session::isBlocked() { return std::ranges::any_of(collections_.listUrgent(), &Collection::blocksRun); }

bool Session::isAwaitingReply(const Client& client) {
    const auto isReading = [&](const Collection* each) { return each->hasReader() && each->belongsTo(client); };
    return driver_.isAwaitedBy(client) || holds_.isAwaitedBy(client) ||
           std::ranges::any_of(collections_.listUrgent(), isReading);
}

void Session::disconnect(Client& client) {
    if (&client == owner_.get()) return endEarly("the controlling program has gone");
    collections_.removeThoseOf(client);
    holds_.failThoseOf(client);
    if (watcher_.lock().get() == &client) journal_.reset();
    if (extremesReader_.lock().get() == &client) extremes_.reset();
    const bool wasSteering = driver_.isAwaitedBy(client);
    server_.drop(client);
    // A client that has asked for nothing, such as a check whether the socket is in use, does not start the run.
    const bool isLast = !server_.hasClients() && takenCount_ > 0;
    if (wasSteering || isLast) driver_.setGoal({});
}

void Session::endEarly(std::optional<std::string> cause) {
    isOver_ = true;
    if (driver_.hasEnded()) return;
    if (!cause && simulation_.getTimeLimit() && driver_.getReason() != StopReason::Idle) {
        cause = fmt::format("finished by its client at t={}, before sim-time-limit", simulation_.getTime());
    }
    if (!cause) return;
    // The runner says nothing of these in a partial run, as it cannot tell whether they would yet have been used.
    for (const Finding& finding : simulation_.findUnusedEntries()) {
        if (finding.entry->location.isCommandLine()) detail::printWarning("so far, " + finding.message);
    }
    simulation_.getResults().markPartial(std::move(*cause));
}

void Session::conclude(const std::vector<std::string>& errors, const std::vector<std::string>& files) {
    server_.noteEnding();
    const auto orNull = [](const std::optional<std::string>& text) { return text ? FieldJson(*text) : FieldJson{}; };
    const std::string error = fmt::format("{}", fmt::join(errors, "\n"));
    FieldJson ending{{"time", simulation_.getTime().sinceEpoch().toDecimal()},
                     {"events", simulation_.getEventNumber()},
                     {"error", error.empty() ? FieldJson{} : FieldJson(error)},
                     {"partial", orNull(simulation_.getResults().getData().partialReason)},
                     {"fingerprint", orNull(simulation_.getFingerprint())},
                     {"files", files}};
    collections_.conclude();
    const std::vector<std::shared_ptr<Client>> clients = server_.listClients();
    for (const std::shared_ptr<Client>& client : clients) client->notify("finished", dump(ending));
    for (const auto& [ticket, wantsScalars] : finishers_) {
        ending["scalars"] = wantsScalars ? listScalars(simulation_) : FieldJson{};
        error.empty() ? ticket.answer(dump(ending)) : ticket.refuse(ErrorCode::RunIsOver, error);
    }
    const std::string message = error.empty() ? "the run has finished" : error;
    driver_.giveUp(ErrorCode::RunIsOver, message);
    error.empty() ? holds_.giveUp() : holds_.refuseWaits(ErrorCode::RunIsOver, error);
    for (const std::shared_ptr<Client>& client : clients) {
        for (; const Request* request = client->peek(); client->pop())
            request->ticket.refuse(ErrorCode::RunIsOver, message);
    }
    server_.drain();
}

}  // namespace tickwork::control
