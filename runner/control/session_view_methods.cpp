// The methods that the view needs: steering a run without waiting for it, and the journal of its events.

#include <tickwork/schedulers/real_time_scheduler.h>

#include "inspection.h"
#include "session.h"

namespace tickwork::control {
namespace {

std::optional<Condition> readCondition(const Params& params, const char* name) {
    return params.has(name) ? std::optional{Condition{params.getText(name)}} : std::nullopt;
}

std::shared_ptr<Breakpoint> makeBreakpoint(Simulation& simulation, const Params& params) {
    Breakpoint::Setting setting{.condition = readCondition(params, "when")};
    if (params.has("event")) setting.lastEvent = params.getCount("event");
    if (params.has("call")) setting.call = params.getCount("call");
    if (params.has("path") && !setting.condition) throw ProtocolError(ErrorCode::BadParams, "'path' needs 'when'");
    if (params.has("path")) setting.module = &findModule(simulation, params);
    const bool isNeeded = setting.lastEvent || setting.call || setting.condition;
    return isNeeded ? std::make_shared<Breakpoint>(simulation, std::move(setting)) : nullptr;
}

}  // namespace

std::optional<double> Session::readSpeed(const Params& params) {
    if (!params.has("speed")) return std::nullopt;
    const nlohmann::json& speed = params.getAny("speed");
    if (speed.is_number() && speed >= 1e-12 && speed <= 1e12) return speed.get<double>();
    throw ProtocolError(ErrorCode::BadParams, "'speed' must be a number from 1e-12 to 1e12");
}

Session::Progress Session::start(Request& request) {
    const Params& params = request.params;
    Goal goal;
    goal.isSteered = std::ranges::any_of(std::array{"until", "event", "call", "when", "path", "speed"},
                                         [&](const char* name) { return params.has(name); });
    if (goal.isSteered && driver_.isStepping()) {
        driver_.pause();
        return Progress::TryAgain;
    }
    goal.until = readTarget(params);
    goal.speed = readSpeed(params);
    goal.breakpoint = makeBreakpoint(simulation_, params);
    auto* realTime = dynamic_cast<RealTimeScheduler*>(simulation_.getScheduler());
    const std::optional<double> scaling = realTime != nullptr ? std::exchange(goal.speed, {}) : std::nullopt;
    setGoal(std::move(goal));
    if (scaling) realTime->setScaling(*scaling);
    return status(request);
}

Session::Progress Session::watch(Request& request) {
    const Params& params = request.params;
    Journal::Setting setting{.firstEvent = params.getCount("from", 0), .filter = readCondition(params, "filter")};
    journal_.reset();
    if (!params.isSet("off")) journal_.emplace(simulation_, std::move(setting), !isInitialised_);
    watcher_ = request.ticket.client;
    request.ticket.answer("null");
    return Progress::Done;
}

Session::Progress Session::readJournal(Request& request) {
    const Params& params = request.params;
    if (!journal_) throw Error("no journal is being kept; call 'watch' first");
    const std::string entries = journal_->read(params.getCount("from", 0), params.getCount("most", SIZE_MAX));
    request.ticket.answer(fmt::format(R"({{"first":{},"error":{},"entries":{}}})", journal_->getFirstEvent(),
                                      dump(journal_->getError()), entries));
    return Progress::Done;
}

Session::Progress Session::readExtremes(Request& request) {
    const nlohmann::json& numbers = request.params.getAny("numbers");
    const auto isPair = [](const nlohmann::json& each) {
        return each.is_array() && each.size() == 2 && each[0].is_string() && each[1].is_string();
    };
    if (!numbers.is_array() || !std::all_of(numbers.begin(), numbers.end(), isPair)) {
        throw ProtocolError(ErrorCode::BadParams, "'numbers' must be a list of [path, name]");
    }
    const FieldJson found = extremes_ ? extremes_->describe() : FieldJson::array();
    extremes_.reset();
    if (!numbers.empty())
        extremes_.emplace(simulation_, numbers.get<std::vector<std::pair<std::string, std::string>>>());
    extremesReader_ = request.ticket.client;
    request.ticket.answer(dump(found));
    return Progress::Done;
}

}  // namespace tickwork::control
