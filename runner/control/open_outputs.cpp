// Stands in for a client's collectors in a run that has no client, such as the replay of a test.

#include <tickwork/config/blame.h>
#include <tickwork/embedding/collector.h>
#include <tickwork/embedding/simulation.h>
#include <tickwork/extension/simulation_hook.h>
#include <tickwork/model/log.h>

#include <list>
#include <sstream>

namespace tickwork::control {
namespace {

const Option openOutputsOption{
    {.name = "open-outputs",
     .type = OptionType::Custom,
     .doc = "The paths of outputs, separated by blanks, that count as connected, as if something collected them."}};

/// Logs what the client would have got, which is often what a test has failed on.
class OpenOutput final : private MessageSink {
public:
    OpenOutput(Port& output, bool isLogged) : output_(output), isLogged_(isLogged), collector_(output, *this) {}

private:
    void take(SimTime /*time*/, MessageView message) override {
        if (isLogged_) output_.getOwner()->logInfo("{} gives out {}", output_.getFullName(), message.str());
    }

    Port& output_;
    bool isLogged_;
    AnyCollector collector_;
};

class OpenOutputs final : public LifecycleListener {
public:
    explicit OpenOutputs(Simulation& simulation) : simulation_(simulation) {}

private:
    void lifecycleEvent(LifecycleEvent event) override {
        if (event == LifecycleEvent::PreNetworkDelete) outputs_.clear();
        if (event != LifecycleEvent::PostNetworkSetup) return;
        const Entry& entry = *simulation_.getConfig().find(openOutputsOption);
        std::istringstream paths{entry.value};
        const bool isLogged = isLogShown(simulation_.getConfig());
        detail::blame(entry, [&] {
            for (std::string path; paths >> path;) outputs_.emplace_back(simulation_.find<Port>(path), isLogged);
        });
    }

    Simulation& simulation_;
    std::list<OpenOutput> outputs_;
};

const SimulationHook opensOutputs{[](Simulation& simulation) -> std::unique_ptr<LifecycleListener> {
    if (simulation.getConfig().find(openOutputsOption) == nullptr) return nullptr;
    return std::make_unique<OpenOutputs>(simulation);
}};

}  // namespace
}  // namespace tickwork::control
