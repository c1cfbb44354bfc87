// Stands in for a client's collectors in a run that has no client, such as the replay of a test.

#include <tickwork/embedding/collector.h>
#include <tickwork/embedding/simulation.h>
#include <tickwork/extension/simulation_hook.h>

#include <list>
#include <sstream>

namespace tickwork::control {
namespace {

const Option openOutputsOption{
    {.name = "open-outputs",
     .type = OptionType::Custom,
     .doc = "The paths of outputs, separated by blanks, that count as connected, as if something collected them."}};

class OpenOutputs final : public LifecycleListener, public MessageSink {
public:
    explicit OpenOutputs(Simulation& simulation) : simulation_(simulation) {}

private:
    void take(SimTime /*time*/, MessageView /*message*/) override {}
    void lifecycleEvent(LifecycleEvent event) override {
        if (event == LifecycleEvent::PreNetworkDelete) collectors_.clear();
        if (event != LifecycleEvent::PostNetworkSetup) return;
        const Entry& entry = *simulation_.getConfig().find(openOutputsOption);
        std::istringstream paths{entry.value};
        try {
            for (std::string path; paths >> path;) collectors_.emplace_back(simulation_.find<Port>(path), *this);
        } catch (const Error& error) {
            entry.fail(error.what());
        }
    }

    Simulation& simulation_;
    std::list<AnyCollector> collectors_;
};

const SimulationHook opensOutputs{[](Simulation& simulation) -> std::unique_ptr<LifecycleListener> {
    if (simulation.getConfig().find(openOutputsOption) == nullptr) return nullptr;
    return std::make_unique<OpenOutputs>(simulation);
}};

}  // namespace
}  // namespace tickwork::control
