#pragma once

#include <tickwork/tickwork.h>

#include <functional>
#include <string>
#include <vector>

namespace support {

/// The configuration that has these lines in its [General] section.
inline tickwork::Config ini(const std::string& lines) { return tickwork::Config::fromString("[General]\n" + lines); }

/// What happened, in order, as "what@when".
using Trace = std::vector<std::string>;

/// A module that runs whatever a test hands it, and notes what arrives.
class Script : public tickwork::Module {
public:
    explicit Script(Trace& trace) : trace_(&trace) {}

    bool isParallelSafe() const override { return true; }
    void note(const std::string& what) { trace_->push_back(what + "@" + simTime().sinceEpoch().str()); }
    /// Runs the action in an event of this module.
    void at(tickwork::Duration time, std::function<void()> action, tickwork::Priority priority = {}) {
        scheduleAt(tickwork::SimTime{time}, actions_, std::move(action), priority);
    }
    void noteAt(tickwork::Duration time, std::string what, tickwork::Priority priority = {}) {
        scheduleAt(tickwork::SimTime{time}, in, std::move(what), priority);
    }

    tickwork::Input<std::string> in{this, "in", &Script::note};
    tickwork::Output<std::string> out{this, "out"};
    tickwork::Timer timer{this, [this] { note("timer"); }};

private:
    Trace* trace_;
    tickwork::Input<std::function<void()>> actions_{this, "actions", [](const std::function<void()>& act) { act(); }};
};

/// A simulation whose network is a Script.
struct Stage {
    explicit Stage(const std::string& iniLines = {}) : sim(ini(iniLines)) {}
    /// Runs as far as it goes, and gives what was noted since the last call.
    Trace play() {
        sim.run();
        return std::exchange(trace, {});
    }
    Script& addScript(std::string_view name) { return script.add<Script>(name, trace); }

    Trace trace;
    tickwork::Simulation sim;
    Script& script = sim.build<Script>(trace);
};

}  // namespace support
