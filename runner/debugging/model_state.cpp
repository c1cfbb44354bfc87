#include "model_state.h"

#include <tickwork/continuous.h>
#include <tickwork/embedding/module_state.h>
#include <tickwork/embedding/simulation.h>
#include <tickwork/model/link.h>
#include <tickwork/model/process.h>
#include <tickwork/model/statistic.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <vector>

#include "event_filter.h"
#include "event_text.h"
#include "rerun.h"

namespace tickwork::detail {
namespace {

const Option stateModulesOption{
    {.name = "debug-state-modules",
     .type = OptionType::Custom,
     .doc = "Patterns for the modules that --state-at and --state-before print, with those inside them."}};

class StateRerun : public Rerun {
protected:
    explicit StateRerun(const Config& config) : modules_(config, stateModulesOption) {}

    [[noreturn]] void concludeWithState(const Simulation& simulation, std::string_view moment) {
        say(fmt::format("State {}\n", moment));
        simulation.getFES()->forEach([this](Event& event) {
            if (!KernelEvent::of(event).has(KernelEvent::Uncounted)) pending_[event.getModule()].push_back(&event);
        });
        sayTree(*simulation.getNetwork());
        if (const auto complaint = modules_.findUnmatchedPattern(*simulation.getNetwork())) say(*complaint + '\n');
        conclude();
    }

private:
    void sayTree(Module& module) {
        if (modules_.contains(module)) {
            const std::string summary = module.str();
            say(fmt::format("{} ({}){}{}\n", module.getFullPath(), module.getClassName(), summary.empty() ? "" : ": ",
                            summary));
            sayValues(module);
            sayWaits(module);
        }
        module.forEachChild([this](Module& child) { sayTree(child); });
    }

    void sayValues(Module& module) {
        if (const auto* link = dynamic_cast<const Link*>(&module)) {
            return say(fmt::format("    {}, backlog = {}\n", link->isUp() ? "up" : "down", link->getBacklog()));
        }
        for (const auto& [name, value] : printDeclaredState(module)) say(fmt::format("    {} = {}\n", name, value));
        // Resources, stores and tanks show themselves through their levels.
        module.forEachMember([this](const Member& member) {
            if (const auto* continuous = dynamic_cast<const ContinuousState*>(&member)) sayVariables(*continuous);
            const auto* level = dynamic_cast<const Level*>(&member);
            if (level == nullptr || std::isnan(level->get())) return;
            say(fmt::format("    {} = {}\n", level->getFullName(), level->get()));
        });
    }

    void sayVariables(const ContinuousState& continuous) try {
        for (const auto& [name, value] : continuous.getVariables()) say(fmt::format("    {} = {}\n", name, value));
    } catch (const Error& error) {
        say(fmt::format("    {} has no value: {}\n", continuous.getFullName(), error.what()));
    }

    void sayWaits(const Module& module) {
        for (const ProcessRef& process : listProcesses(module)) {
            say(fmt::format("    process {} waits for {}\n", process.getName(), process.describeWait()));
        }
        const auto due = pending_.find(&module);
        if (due == pending_.end()) return;
        std::ranges::sort(due->second, [](const Event* a, const Event* b) { return a->precedes(*b); });
        for (Event* event : due->second) {
            say(fmt::format("    due at t={}: {}\n", event->getArrivalTime(), describeHandling(*event)));
        }
    }

    ModuleChoice modules_;
    std::unordered_map<const Module*, std::vector<Event*>> pending_;
};

class StateAtTime final : public StateRerun {
public:
    StateAtTime(const Config& config, SimTime time) : StateRerun(config), time_(time) {}

private:
    void drive(Simulation& simulation) override {
        const StopReason reason = simulation.runUntil(time_);
        const bool isEarly = reason != StopReason::Reached && simulation.getTime() < time_;
        concludeWithState(
            simulation, fmt::format("at t={}, after event #{}{}", simulation.getTime(), simulation.getEventNumber(),
                                    isEarly ? fmt::format(", where the run ends: {}", simulation.describeStop()) : ""));
    }

    SimTime time_;
};

class StateBeforeEvent final : public StateRerun {
public:
    StateBeforeEvent(const Config& config, std::uint64_t event) : StateRerun(config), event_(event) {}

private:
    void see(Event& event, const Partition& partition) override {
        if (partition.getEventNumber() != event_) return;
        concludeWithState(partition.getSimulation(), "before event " + describeStartingEvent(event, partition));
    }

    std::uint64_t event_;
};

}  // namespace

void printStateAt(const Config& config, SimTime time) {
    StateAtTime{config, time}.rerunUpTo(config, fmt::format("t={}", time));
}

void printStateBefore(const Config& config, std::uint64_t event) {
    StateBeforeEvent{config, event}.rerunUpTo(config, fmt::format("event #{}", event));
}

}  // namespace tickwork::detail
