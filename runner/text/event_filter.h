#pragma once

#include <tickwork/config/path_pattern.h>
#include <tickwork/extension/time_intervals.h>

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace tickwork {
class Module;
class Partition;
}  // namespace tickwork

namespace tickwork::detail {

/// The modules that an option such as `**.server[0..3], Net.sink` selects, with those inside them. All if it is unset.
class ModuleChoice {
public:
    ModuleChoice(const Config& config, const Option& option);

    bool contains(const Module& module) const;
    /// A complaint about the first pattern that matches no module of the network as it is now.
    std::optional<std::string> findUnmatchedPattern(const Module& network) const;

private:
    std::string_view option_;
    std::vector<std::pair<std::string, PathPattern>> patterns_;
};

/// The times, events and modules that the log or the trace is limited to. Safe on any thread.
class EventFilter {
public:
    static EventFilter ofLog(const Config& config);
    static EventFilter ofTrace(const Config& config);

    const TimeIntervals& getTimes() const { return times_; }
    const ModuleChoice& getModules() const { return modules_; }
    /// By the partition's time and event number. Initialisation counts as event 0.
    bool coversNow(const Partition& partition) const;
    bool covers(const Module& module, const Partition& partition) const {
        return coversNow(partition) && modules_.contains(module);
    }

private:
    EventFilter(const Config& config, const Option& times, const Option& events, const Option& modules);

    TimeIntervals times_;
    std::vector<std::pair<std::uint64_t, std::uint64_t>> events_;
    ModuleChoice modules_;
};

}  // namespace tickwork::detail
