#include "timeline.h"

#include "field_filter.h"
#include "request.h"

namespace tickwork::view {
namespace {

using detail::ExitStatus;

/// How many events before a goal the journal begins.
constexpr std::uint64_t journalLead = 2000;

std::optional<std::uint64_t> findEvent(const Json& goal) {
    if (!goal.contains("event")) return std::nullopt;
    if (!goal["event"].is_number_unsigned()) throw Error("an event has a whole number from 0");
    return goal["event"].get<std::uint64_t>();
}

std::optional<Duration> findTime(const Json& goal) {
    if (!goal.contains("until")) return std::nullopt;
    try {
        return toDuration(goal["until"]);
    } catch (const Error&) {
        throw Error(fmt::format("{:.60} is no time; write one like 12.5s, or a date if the run has a start-date",
                                control::dump(goal["until"])));
    }
}

}  // namespace

Timeline::Moment Timeline::Moment::of(const Json& status) {
    return {status["events"].get<std::uint64_t>(), toDuration(status["time"]), status.value("state", "ended"),
            status.contains("state") ? status.value("error", "") : ""};
}

bool Timeline::begin() try {
    if (repeats_ != nullptr) keepJournalFor({{"event", 0U}});
    const Json about = live_.client->call("about");
    isRealTime_ = about.contains("scaling");
    steer(live_, "status");
    if (repeats_ != nullptr) {
        const Json& recording = about["recording"];
        repeats_->learnOfLiveRun(recording.is_null() ? std::nullopt : std::optional{recording.get<std::string>()},
                                 about["has_devices"].get<bool>());
    } else if (isRealTime_) {
        keepJournalFor(Json::object());
    }
    return true;
} catch (const RunIsOver&) {
    const std::unique_ptr<RunClient> client = std::move(live_.client);
    if (client->hasProcess() && !client->waitForProcess().isSuccess) exitStatus_ = ExitStatus::Failure;
    return false;
}

void Timeline::steer(Run& run, std::string_view method, Json params) {
    if (!run.client) throw RunIsOver{};
    run.at = Moment::of(run.client->call(method, std::move(params)));
}

void Timeline::go(Json goal) {
    if (!goal.is_object()) throw Error("a goal is an object");
    const bool isRecall = goal.erase("recall") > 0;
    if (goal.contains("when")) detail::FieldFilter{goal["when"].get<std::string>()};
    goal_.reset();
    complaint_.clear();
    // Looking at the past must not halt a live run in real time.
    if (past_.client) steer(past_, "halt");
    if (live_.client) steer(live_, isRealTime_ ? "status" : "halt");
    journalEnd_ = isRecall ? std::optional{getShown().at.events} : std::nullopt;
    chooseRun(goal, isRecall);
    goal_ = std::move(goal);
    try {
        pursueGoal();
    } catch (const Error&) {
        goal_.reset();
        throw;
    }
}

void Timeline::chooseRun(const Json& goal, bool isRecall) {
    const std::optional<std::uint64_t> event = findEvent(goal);
    const std::optional<Duration> time = findTime(goal);
    const auto liesBefore = [&](const Moment& moment) { return event ? *event < moment.events : *time < moment.time; };
    const bool startsOver = isRecall || goal.contains("call");
    if (!startsOver && !event && !time) return;
    if (!startsOver && live_.client && !liesBefore(live_.at)) {
        isInPast_ = false;
        return;
    }
    const bool hasMissedInput = inputsRepeated_ < inputs_.size() && inputs_[inputsRepeated_].time < past_.at.time;
    const bool isOutdated = past_.client && repeats_->areReplays() && endOfReplay_.events < live_.at.events;
    if (startsOver || !past_.client || liesBefore(past_.at) || hasMissedInput ||
        (isOutdated && !liesBefore(endOfReplay_))) {
        restartPast();
    }
    isInPast_ = true;
}

std::unique_ptr<RunClient> Timeline::startRepeat() const {
    if (repeats_ == nullptr)
        throw Error("going back takes a repeat of the run, and only --view without --attach can start one");
    return repeats_->start();
}

void Timeline::restartPast() {
    past_ = {startRepeat()};
    endOfReplay_ = live_.at;
    inputsRepeated_ = 0;
}

Timeline::Moment Timeline::findBoundary() const {
    if (inputsRepeated_ < inputs_.size()) return {inputs_[inputsRepeated_].events, inputs_[inputsRepeated_].time};
    return repeats_->areReplays() ? endOfReplay_ : live_.at;
}

void Timeline::pursueGoal() {
    Json params = *goal_;
    boundary_ = isInPast_ ? std::optional{findBoundary()} : std::nullopt;
    if (boundary_) {
        const std::optional<std::uint64_t> event = findEvent(params);
        const std::optional<Duration> time = findTime(params);
        // The event that has failed may be an operator's message, which must then be seen to be pending.
        const bool isAtEnd = !live_.client && event == live_.at.events && inputsRepeated_ < inputs_.size();
        const bool staysBefore = event ? *event <= boundary_->events && !isAtEnd : time && *time < boundary_->time;
        // A recall ends where the live run stands, and the page is then to read the repeat's journal.
        if (staysBefore || (journalEnd_ && inputsRepeated_ == inputs_.size())) boundary_.reset();
    }
    keepJournalFor(params);
    if (boundary_) params["event"] = boundary_->events;
    if (params.empty()) params["until"] = "never";
    steer(getShown(), "start", std::move(params));
}

/// A journal slows a run down, so it is kept only where the events can be read as they come.
void Timeline::keepJournalFor(const Json& goal) {
    Run& run = getShown();
    if (!run.client) throw RunIsOver{};
    const std::optional<std::uint64_t> event = goal.contains("event") ? findEvent(goal) : journalEnd_;
    const bool keepsAll = goal.contains("speed") || !filter_.empty() || (isRealTime_ && !isInPast_);
    if (!keepsAll && !event) {
        if (std::exchange(run.watchedFrom, {})) run.client->call("watch", {{"off", true}});
        return;
    }
    const std::uint64_t first = keepsAll ? 0 : *event - std::min(*event, journalLead);
    if (run.watchedFrom && *run.watchedFrom <= run.at.events + 1 && first <= run.at.events) return;
    if (repeats_ == nullptr && run.client->call("about")["partitions"] != 1) return;
    run.client->call("watch", {{"from", first}, {"filter", filter_.empty() ? Json{} : Json(filter_)}});
    run.watchedFrom = first;
}

void Timeline::pause() {
    goal_.reset();
    steer(getShown(), "halt");
}

void Timeline::showPresent() {
    if (!live_.client) return go({{"event", live_.at.events}});
    if (isInPast_) pause();
    isInPast_ = false;
}

void Timeline::follow(const std::string& filter) {
    if (!filter.empty()) detail::FieldFilter{filter};
    filter_ = filter;
    past_.watchedFrom.reset();
    live_.watchedFrom.reset();
    const bool wasRunning = !isInPast_ && live_.at.state == "running";
    if (live_.client) {
        const bool wasInPast = std::exchange(isInPast_, false);
        keepJournalFor({{"event", live_.at.events}});
        isInPast_ = wasInPast;
    }
    if (repeats_ == nullptr || !repeats_->getObstacle().empty() || (wasRunning && isRealTime_)) return;
    go({{"event", getShown().at.events}, {"recall", true}});
}

void Timeline::sendInput(const std::string& method, const Json& params) {
    if (!live_.client) throw RunIsOver{};
    if (isInPast_ && (past_.at.events < live_.at.events || isRealTime_)) {
        throw Error("the past cannot be changed; go to the present first");
    }
    isInPast_ = false;
    if (repeats_ == nullptr || repeats_->areReplays()) {
        live_.client->call(method, params);
        return;
    }
    const std::optional<Json> goal = goal_;
    pause();
    const OperatorInput input{live_.at.events, live_.at.time, method, params};
    input.deliverTo(*live_.client);
    inputs_.push_back(input);
    if (goal) go(*goal);
}

void Timeline::passBoundary() {
    if (inputsRepeated_ < inputs_.size()) {
        const OperatorInput& input = inputs_[inputsRepeated_++];
        if (input.time > past_.at.time) steer(past_, "run", {{"until", input.time.toDecimal()}});
        input.deliverTo(*past_.client);
        return pursueGoal();
    }
    if (live_.client) isInPast_ = false;
    if (live_.client && live_.at.state != "running") return pursueGoal();
    goal_.reset();
    // The live run has gone on after this replay began, and has ended since.
    if (!live_.client && past_.at.events < live_.at.events) showPresent();
}

/// A replay checks itself, and an operator's input may have changed what comes next.
void Timeline::compareRuns() {
    if (!live_.client || past_.at.events != live_.at.events || repeats_->areReplays() || !inputs_.empty()) return;
    if (past_.client->call("about")["next"] == live_.client->call("about")["next"]) return;
    complaint_ = "this past is not that of the run, which is not the same each time; --diff finds where it varies";
}

void Timeline::update() {
    try {
        if (live_.client) steer(live_, "status");
    } catch (const RunIsOver&) {
        noteEndOfLiveRun();
    }
    try {
        if (isInPast_) steer(past_, "status");
        const Moment& at = getShown().at;
        if (!goal_ || at.state == "running") return;
        if (isInPast_) compareRuns();
        if (boundary_ && at.events >= boundary_->events && at.state != "matched") return passBoundary();
        if (!at.error.empty()) complaint_ = at.error;
        goal_.reset();
    } catch (const RunIsOver&) {
        if (isInPast_) noteEndOfRepeat();
    } catch (const Error& error) {
        goal_.reset();
        complaint_ = error.what();
    }
}

void Timeline::noteEndOfLiveRun() {
    const std::unique_ptr<RunClient> client = std::move(live_.client);
    const std::string fate = client->hasProcess() ? client->waitForProcess().description : "has gone";
    ending_ = client->getEnding();
    live_.at.state = "ended";
    bool isInEvent = false;
    if (ending_.is_null()) {
        ending_ = {{"error", "the run's process " + fate}};
        const bool isRepeatable = repeats_ != nullptr && inputs_.empty();
        const auto event = isRepeatable ? repeats_->findCrash(2 * age_.read().count() + 1) : std::nullopt;
        if (event) live_.at.events = *event, live_.at.time = Duration::never();
        isInEvent = event.has_value();
    } else {
        live_.at = Moment::of(ending_);
        const std::string place = fmt::format("event #{})", live_.at.events);
        isInEvent =
            ending_["error"].is_string() && ending_["error"].get<std::string>().find(place) != std::string::npos;
    }
    if (isInEvent) ending_["failed_event"] = live_.at.events--;
    exitStatus_ = !ending_["error"].is_null()     ? ExitStatus::Failure
                  : !ending_["partial"].is_null() ? ExitStatus::Interrupted
                                                  : ExitStatus::Success;
    if (isInPast_) return;
    goal_.reset();
    try {
        if (repeats_ != nullptr) go({{"event", live_.at.events}, {"recall", true}});
    } catch (const std::exception& error) {
        complaint_ = error.what();
    }
}

void Timeline::noteEndOfRepeat() {
    const Json ending = past_.client ? past_.client->getEnding() : Json{};
    complaint_ = "the repeat of the run has failed";
    if (ending.is_object() && ending["error"].is_string()) complaint_ += ": " + ending["error"].get<std::string>();
    past_ = {};
    isInPast_ = false;
    goal_.reset();
}

Json Timeline::describeFinish() const {
    const bool isAtEnd = live_.at.state == "limit" || live_.at.state == "ended" || live_.at.state == "idle";
    return {{"partial", isAtEnd ? Json{} : Json(fmt::format("ended from the view at t={}", live_.at.time))}};
}

void Timeline::finish() {
    try {
        steer(live_, "status");
        live_.client->call("finish", describeFinish());
    } catch (const RunIsOver&) {
        if (live_.client) noteEndOfLiveRun();
    }
}

Json Timeline::look(const std::string& method, const Json& params) {
    Run& run = getShown();
    if (!run.client) throw RunIsOver{};
    if (method == "journal" && !run.watchedFrom) return {{"first", nullptr}, {"entries", Json::array()}};
    return run.client->call(method, params);
}

Json Timeline::readHistory(const Json& request) {
    if (!history_ || history_->getRequest() != request) history_.emplace(request, startRepeat());
    return history_->extend(inputs_);
}

Json Timeline::describe() const {
    const auto describeMoment = [](const Moment& at) {
        return Json{{"events", at.events},
                    {"time", at.time != Duration::never() ? Json(at.time.toDecimal()) : Json{}},
                    {"state", at.state}};
    };
    const Run& shown = isInPast_ ? past_ : live_;
    const bool isAtFront = shown.at.events >= live_.at.events && live_.at.state != "running";
    return {{"shown", describeMoment(shown.at)},
            {"live", describeMoment(live_.at)},
            {"is_past", isInPast_ && !isAtFront},
            {"is_running", goal_ || shown.at.state == "running"},
            {"is_real_time", isRealTime_},
            {"goal", goal_.value_or(Json{})},
            {"filter", filter_},
            {"can_go_back", repeats_ != nullptr && repeats_->getObstacle().empty()},
            {"ending", ending_},
            {"complaint", complaint_}};
}

ExitStatus Timeline::close() {
    past_ = {};
    history_.reset();
    if (!live_.client || !live_.client->hasProcess()) return exitStatus_;
    const Json params = describeFinish();
    live_.client->leaveWith("finish", params);
    if (live_.client->waitForProcess().isSuccess) return ExitStatus::Success;
    return params["partial"].is_null() ? ExitStatus::Failure : ExitStatus::Interrupted;
}

}  // namespace tickwork::view
