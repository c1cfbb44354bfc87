#include "repetitions.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "precision.h"
#include "study_results.h"

namespace tickwork::detail {

RepetitionRange::RepetitionRange(const Config& config, std::size_t leastUnlessSet)
    : most(static_cast<std::size_t>(*config.getInteger(options::repeatLimit))) {
    const Entry* repeat = config.find(options::repeat);
    const bool isSet = repeat != nullptr && !repeat->value.empty();
    least = isSet ? static_cast<std::size_t>(std::max<std::int64_t>(*config.getInteger(options::repeat), 0))
                  : std::min(leastUnlessSet, most);
    const Entry* cause = isSet ? repeat : config.find(options::repeatLimit);
    if (least < Precision::fewestValues) {
        cause->fail(
            fmt::format("repeat-until and select-best need at least {} repetitions; an interval from fewer is too "
                        "often narrow by chance",
                        Precision::fewestValues));
    }
    if (least > most)
        cause->fail(fmt::format("this is the least number of repetitions, and repeat-limit = {} the most", most));
}

RepetitionQueues::RepetitionQueues(const Study& study, const std::vector<std::size_t>& selected) {
    // A setting that is listed twice would only repeat its own runs.
    std::set<std::pair<const Queue*, std::string>> known;
    for (const std::size_t number : selected) {
        const std::vector<Variable> variables = study.variablesOf(number);
        Queue& queue = queues_[listValues(variables)];
        const std::string& repetition = std::ranges::find(variables, "repetition", &Variable::name)->value;
        if (known.emplace(&queue, repetition).second) queue.runs.push_back(number);
    }
}

void RepetitionQueues::takeUpTo(const Setting& setting, std::size_t count) {
    Queue& queue = queues_.at(setting);
    for (; queue.taken < std::min(count, queue.runs.size()); ++queue.taken) round_.push_back(queue.runs[queue.taken]);
}

void RepetitionQueues::takeFromEachUpTo(std::size_t count) {
    for (const auto& each : queues_) takeUpTo(each.first, count);
}

std::vector<std::size_t> RepetitionQueues::endRound() {
    std::ranges::sort(round_);
    return std::exchange(round_, {});
}

}  // namespace tickwork::detail
