#pragma once

#include <tickwork/config/path_pattern.h>
#include <tickwork/model/output.h>

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "json_values.h"

namespace tickwork::control {

/// Notes which faults have met a message, so that the end of the run can name the others. The partitions of a parallel
/// run may use it at once.
class FaultUsage {
public:
    /// One flag for each fault of the text, which lasts as long as this object. `source` says who gave the text, and
    /// all outputs that have it from there share the flags.
    std::vector<std::atomic<bool>*> track(const std::string& source, std::string_view text);
    void warnOfUnused(const Module& module) const;

private:
    std::mutex mutex_;
    std::map<std::pair<std::string, std::string>, std::atomic<bool>> hasApplied_;  ///< By source and fault.
};

/// The faults of one output, in the language that <tickwork/runner/faults.h> describes. They have no state, so a
/// checkpoint needs only their text.
class FaultList {
public:
    /// Throws an Error that says what is wrong with the text.
    FaultList(std::string_view text, const AnyOutput& output);

    /// Sets the flag of a fault, from FaultUsage::track, when a message meets its times and its `towards`.
    void reportTo(const std::vector<std::atomic<bool>*>& flags);
    /// An Interceptor.
    Duration operator()(const Port& target, MessageView message) const;
    /// Throws if the output is connected, and a `towards` matches none of the inputs that it leads to.
    void requireTargets() const;

private:
    struct Fault {
        Duration delay;  ///< `never()` drops the message.
        std::optional<nlohmann::json> value;
        SimTime from;
        SimTime to = SimTime::never();
        double chance = 1;
        std::optional<PathPattern> towards;
        std::atomic<bool>* hasApplied = nullptr;
    };

    Fault parse(std::string_view text) const;
    void readClause(Fault& fault, std::string_view word, std::string_view argument) const;

    const AnyOutput* output_;
    std::vector<Fault> faults_;
};

}  // namespace tickwork::control
