#pragma once

#include <tickwork/config/study.h>

#include <cstddef>
#include <map>
#include <string>
#include <vector>

namespace tickwork::detail {

/// How many repetitions a planner may give a setting, by `repeat` and `repeat-limit`.
struct RepetitionRange {
    /// Throws if the two leave no room for an interval.
    RepetitionRange(const Config& config, std::size_t leastUnlessSet);

    std::size_t least;
    std::size_t most;
};

/// Hands out the runs of each setting in order, and collects them into rounds.
class RepetitionQueues {
public:
    using Setting = std::vector<std::string>;

    /// `selected` are the runs that may be done.
    RepetitionQueues(const Study& study, const std::vector<std::size_t>& selected);

    std::size_t countTaken(const Setting& setting) const { return queues_.at(setting).taken; }
    /// Adds runs to the round until the setting has had so many, or all of its own.
    void takeUpTo(const Setting& setting, std::size_t count);
    void takeFromEachUpTo(std::size_t count);
    /// The runs that were taken since the last call, by their numbers.
    std::vector<std::size_t> endRound();

private:
    struct Queue {
        std::vector<std::size_t> runs;
        std::size_t taken = 0;
    };

    std::map<Setting, Queue> queues_;
    std::vector<std::size_t> round_;
};

}  // namespace tickwork::detail
