#include "partitioning/event_counts.h"

#include <tickwork/embedding/results.h>
#include <tickwork/embedding/simulation.h>
#include <tickwork/extension/simulation_hook.h>

#include <fstream>
#include <iomanip>
#include <sstream>

namespace tickwork::parallel {
namespace {

constexpr std::string_view countName = "eventCount";

const Option recordCountsOption{{.name = "record-event-counts",
                                 .type = OptionType::Bool,
                                 .defaultValue = "false",
                                 .doc = "Record each module's number of events as the scalar eventCount."}};
const Option weightsFileOption{
    {.name = "parsim-weights-file",
     .type = OptionType::Filename,
     .doc = "The .sca file of a run with record-event-counts, by which to balance the partitions."}};

class EventCounter final : public EventObserver, public LifecycleListener {
public:
    explicit EventCounter(Simulation& simulation) : simulation_(simulation) { simulation.addObserver(this); }

private:
    void lifecycleEvent(LifecycleEvent event) override {
        if (event == LifecycleEvent::PreNetworkInitialize && simulation_.getEventNumber() != 0) {
            throw Error("record-event-counts would miss the events before the checkpoint; use it in an unbroken run");
        }
        if (event == LifecycleEvent::SimulationStart) counts_.resize(simulation_.getPartitionCount());
    }
    void eventStarting(Event& event, const Partition& partition) override {
        ++counts_[partition.getIndex()][event.getModule()];
    }
    void moduleFinished(const Module& module) override {
        if (counts_.empty()) return;
        if (const auto count = counts_[module.getPartition().getIndex()].extract(&module)) {
            simulation_.getResults().recordScalar(module.getFullPath(), countName, static_cast<double>(count.mapped()));
        }
    }

    Simulation& simulation_;
    std::vector<std::unordered_map<const Module*, std::uint64_t>> counts_;  ///< By partition.
};

const SimulationHook countsEvents{[](Simulation& simulation) -> std::unique_ptr<LifecycleListener> {
    return *simulation.getConfig().getBool(recordCountsOption) ? std::make_unique<EventCounter>(simulation) : nullptr;
}};

/// Null for a path of another network.
const Module* findNearest(const Module& network, const std::string& path) {
    std::istringstream names{path};
    std::string name;
    if (!std::getline(names, name, '.') || name != network.getName()) return nullptr;
    const Module* module = &network;
    while (std::getline(names, name, '.') && module->findChild(name) != nullptr) module = module->findChild(name);
    return module;
}

}  // namespace

std::unordered_map<const Module*, std::uint64_t> readEventCounts(const Module& network, const Config& config) {
    const std::optional<std::string> path = config.getString(weightsFileOption);
    if (!path) return {};
    std::ifstream file{*path};
    if (!file) config.find(weightsFileOption)->fail(fmt::format("'{}' cannot be read", *path));

    std::unordered_map<const Module*, std::uint64_t> counts;
    for (std::string line; std::getline(file, line);) {
        std::istringstream words{line};
        std::string kind;
        std::string modulePath;
        std::string name;
        double count = 0;
        words >> kind >> std::quoted(modulePath) >> name >> count;
        if (!words || kind != "scalar" || name != countName || !(count > 0 && count < 0x1p50)) continue;
        if (const Module* module = findNearest(network, modulePath))
            counts[module] += static_cast<std::uint64_t>(count);
    }
    if (counts.empty()) {
        config.find(weightsFileOption)
            ->fail(fmt::format("'{}' has no event counts of {}; write it with record-event-counts = true", *path,
                               network.getName()));
    }
    return counts;
}

}  // namespace tickwork::parallel
