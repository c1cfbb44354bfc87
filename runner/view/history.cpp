#include "history.h"

#include <map>

#include "console.h"

namespace tickwork::view {
namespace {

constexpr std::size_t historySteps = 400;
/// The longest time for one call of extend(), during which the page's other calls wait.
constexpr detail::Seconds longestTurn{0.05};

}  // namespace

History::History(Json request, std::unique_ptr<RunClient> repeat)
    : request_(std::move(request)),
      repeat_(std::move(repeat)),
      start_(toDuration(repeat_->call("halt")["time"])),
      end_(std::max(start_, toDuration(request_.at("until")))) {}

Json History::extend(std::span<const OperatorInput> inputs) {
    try {
        for (const detail::Stopwatch turn; repeat_ && turn.read() < longestTurn;) {
            const Duration time = start_ + Duration::fromTicks((end_ - start_).ticks() * steps_ / historySteps);
            runUntil(time, inputs);
            addExtremes();
            addRow(time);
            if (++steps_ > historySteps) repeat_.reset();
        }
    } catch (const RunIsOver&) {  // The run fails at the very time at which the history ends.
        repeat_.reset();
    }
    return {{"rows", rows_}, {"is_complete", repeat_ == nullptr}};
}

void History::runUntil(Duration time, std::span<const OperatorInput> inputs) {
    for (; inputsRepeated_ < inputs.size() && inputs[inputsRepeated_].time <= time; ++inputsRepeated_) {
        const OperatorInput& input = inputs[inputsRepeated_];
        Json status = repeat_->call("status");
        const auto events = status["events"].get<std::uint64_t>();
        if (events < input.events) status = repeat_->call("step", {{"count", input.events - events}});
        if (toDuration(status["time"]) < input.time) repeat_->call("run", {{"until", input.time.toDecimal()}});
        input.deliverTo(*repeat_);
    }
    repeat_->call("run", {{"until", time.toDecimal()}});
}

void History::addExtremes() {
    const Json& numbers = request_.at("numbers");
    for (const Json& extreme : repeat_->call("extremes", {{"numbers", numbers}})) {
        Json row(numbers.size() + 1, nullptr);
        row[0] = extreme[0];
        row[extreme[1].get<std::size_t>() + 1] = extreme[2];
        rows_.push_back(std::move(row));
    }
}

void History::addRow(Duration time) {
    Json row = Json::array({time.toSeconds()});
    std::map<std::string, Json> numbersByPath;
    for (const auto& [path, name] : request_.at("numbers").get<std::vector<std::pair<std::string, std::string>>>()) {
        const auto [numbers, isNew] = numbersByPath.try_emplace(path, Json::object());
        try {
            if (isNew) numbers->second = repeat_->call("numbers", {{"path", path}});
        } catch (const RunIsOver&) {
            throw;
        } catch (const Error&) {  // The module does not exist at this time.
            numbers->second.clear();
        }
        row.push_back(numbers->second.value(name, Json{}));
    }
    rows_.push_back(std::move(row));
}

}  // namespace tickwork::view
