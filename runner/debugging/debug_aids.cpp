#include "debug_aids.h"

#include <tickwork/embedding/simulation.h>
#include <tickwork/schedulers/process_group.h>

#include "console.h"
#include "event_filter.h"

namespace tickwork::detail {
namespace {

const Option eventBannersOption{
    {.name = "cmdenv-event-banners",
     .type = OptionType::Bool,
     .defaultValue = "true",
     .doc = "Whether the log has a line for each event and message, outside express mode."}};
const Option debugProfileOption{{.name = "debug-profile",
                                 .type = OptionType::Bool,
                                 .defaultValue = "false",
                                 .doc = "Print a table of events and CPU time by module class and handler."}};

}  // namespace

DebugAids::DebugAids(Simulation& simulation, const ProcessGroup* group, bool isAlone) : simulation_(simulation) {
    const Config& config = simulation.getConfig();
    if (isLogShown(config)) {
        const auto print = [](std::string_view line) { fmt::print("{}", line); };
        log_ = std::make_shared<EventLog>(simulation,
                                          *config.getBool(eventBannersOption) ? std::function{print} : nullptr);
        // The sink outlives the log, as a module may log in its destructor.
        simulation.setLogSink(
            [weak = std::weak_ptr{log_}](const Module& module, LogLevel level, std::string_view text) {
                if (const auto log = weak.lock(); !log || log->covers(module)) printLogLine(module, level, text);
            });
    }
    trap_.emplace(simulation, group == nullptr && !isAlone);
    if (*config.getBool(debugProfileOption) && group != nullptr && group->getSize() > 1) {
        config.find(debugProfileOption)
            ->fail("it would miss the events of the other MPI ranks; use parsim-transport = threads for it");
    }
}

void DebugAids::start() {
    if (*simulation_.getConfig().getBool(debugProfileOption)) profile_.emplace(simulation_);
}

std::string DebugAids::conclude() const {
    if (const auto miss = trap_->findMiss()) printWarning(*miss);
    if (const auto complaint = log_ ? log_->findIdleCondition() : std::nullopt) printWarning(*complaint);
    if (const Module* network = simulation_.getNetwork()) {
        const Config& config = simulation_.getConfig();
        for (const EventFilter& filter : {EventFilter::ofLog(config), EventFilter::ofTrace(config)}) {
            if (const auto complaint = filter.getModules().findUnmatchedPattern(*network)) printWarning(*complaint);
        }
    }
    return profile_ ? profile_->formatTable() : std::string{};
}

}  // namespace tickwork::detail
