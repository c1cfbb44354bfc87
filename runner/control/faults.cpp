// Puts faults on outputs: those of the ini file, and those that are set during the run.

#include <tickwork/config/blame.h>
#include <tickwork/extension/carrier.h>
#include <tickwork/extension/outside_input.h>
#include <tickwork/extension/parameter_hook.h>
#include <tickwork/extension/simulation_hook.h>
#include <tickwork/extension/wiring_observer.h>
#include <tickwork/runner/faults.h>

#include "fault_list.h"

namespace tickwork {
namespace {

using control::FaultList;
using control::FaultUsage;

const Option faultOption{
    {.name = "inject-fault",
     .type = OptionType::Custom,
     .doc = "Drops, delays or changes what an output sends, as in **.sensor.out.inject-fault = drop from 10s to 20s.",
     .perObject = true,
     .isAlwaysRead = true}};
constexpr std::string_view parameterSuffix = ".inject-fault";

const Entry* findEntry(const AnyOutput& output) {
    const Entry* entry = output.getOwner()->getSimulation()->getConfig().find(faultOption, output.getFullPath());
    return entry != nullptr && !entry->isDefault() ? entry : nullptr;
}

bool isChannelExit(const AnyOutput& output) {
    auto* carrier = dynamic_cast<Carrier*>(output.getOwner());
    return carrier != nullptr && &carrier->getExit() == &output;
}

/// Throws if `output` passes on messages from `feeder`, which its faults would miss. That is no loss if `entry` gives
/// the same faults to the output that sends them.
void requireSameFaults(const AnyOutput& output, const Port& feeder, const Entry* entry) {
    const auto* inner = dynamic_cast<const AnyOutput*>(&feeder);
    if (inner != nullptr && isChannelExit(*inner)) {
        const Port* source = static_cast<const Carrier*>(inner->getOwner())->getSource();
        if (source != nullptr) requireSameFaults(output, *source, entry);
    } else if (entry == nullptr || inner == nullptr || findEntry(*inner) != entry) {
        throw Error(fmt::format("{} only passes on what comes from {}; put the fault on the output that sends that",
                                output.getFullPath(), feeder.getFullPath()));
    }
}

/// Checks each port of the module, or of any module inside it, that is connected to the output.
void checkFeeders(const AnyOutput& output, const Module& module, const Entry* entry) {
    module.forEachMember([&](const Member& member) {
        const auto* port = dynamic_cast<const Port*>(&member);
        if (port != nullptr && std::ranges::count(port->getLinks(), &output, &Route::target) > 0)
            requireSameFaults(output, *port, entry);
    });
    module.forEachChild([&](const Module& child) { checkFeeders(output, child, entry); });
}

/// Throws if the faults would miss messages. `entry` is the line of the ini file that gives them, if any.
void requireEffect(const AnyOutput& output, const FaultList& faults, const Entry* entry = nullptr) {
    faults.requireTargets();
    checkFeeders(output, *output.getOwner(), entry);
}

/// The faults of an output, once they have been set during the run. It starts with those of the ini file.
class FaultParameter final : public detail::TypedParameter<std::string> {
public:
    FaultParameter(AnyOutput& output, std::string_view name, const Entry* entry)
        : TypedParameter(output.getOwner(), name,
                         {.defaultValue = entry != nullptr ? entry->value : "",
                          .doc = "what happens to the output's messages",
                          .isMutable = true}),
          entry_(entry),
          faults_({}, output) {
        resolveIfLate();
        intercept(output);
    }

    Value getValue() const override { return Value{value_}; }
    /// The output's line in the ini file, or null.
    const Entry* getEntry() const { return entry_; }

private:
    std::size_t getObjectSize() const override { return sizeOf(*this); }

    void onChange() override {
        const std::string_view name = getName();
        auto* output = getOwner()->findMember<AnyOutput>(name.substr(0, name.size() - parameterSuffix.size()));
        if (output == nullptr) return;
        const bool isFromIniFile = entry_ != nullptr && entry_->value == value_;
        flags_ = usage_.track("set on " + output->getFullPath(), isFromIniFile ? "" : std::string_view{value_});
        trackedText_ = value_;
        value_.empty() ? output->setInterceptor({}) : intercept(*output);
    }

    void writeResults(Results& /*results*/) override { usage_.warnOfUnused(*getOwner()); }

    void intercept(AnyOutput& output) {
        parsedText_.reset();
        output.setInterceptor([this, &output](const Port& target, MessageView message) {
            // A restore sets the value without a call of onChange().
            if (parsedText_ != value_) {
                faults_ = FaultList{parsedText_.emplace(value_), output};
                if (trackedText_ == value_) faults_.reportTo(flags_);
            }
            return faults_(target, message);
        });
    }

    const Entry* entry_;
    FaultList faults_;
    std::optional<std::string> parsedText_;
    FaultUsage usage_;
    std::string trackedText_;                ///< The latest text that was set, and not restored.
    std::vector<std::atomic<bool>*> flags_;  ///< Of that text.
};

const ParameterHook makesFaultParameters{[](Module& owner, std::string_view name) -> std::unique_ptr<Parameter> {
    if (!name.ends_with(parameterSuffix)) return nullptr;
    auto* output = owner.findMember<AnyOutput>(name.substr(0, name.size() - parameterSuffix.size()));
    if (output == nullptr || isChannelExit(*output)) return nullptr;
    return std::make_unique<FaultParameter>(*output, name, findEntry(*output));
}};

/// Gives outputs the faults of the ini file: all at the start, and later ones when they are connected.
class ConfiguredFaults final : public WiringObserver {
public:
    explicit ConfiguredFaults(Module& network) : network_(network) { applyInside(network, true); }

    /// Says nothing after a restore, since a fault may have applied before the checkpoint.
    void warnOfUnused() {
        if (isRestored_) return;
        excuseReplaced(network_);
        usage_.warnOfUnused(network_);
    }

private:
    /// Null if the output has no line, or if its faults have since been set during the run.
    static const Entry* findValidEntry(const AnyOutput& output) {
        const Entry* entry = isChannelExit(output) ? nullptr : findEntry(output);
        if (entry == nullptr) return nullptr;
        return output.getOwner()->findMember(output.getFullName().append(parameterSuffix)) == nullptr ? entry : nullptr;
    }
    void apply(AnyOutput& output, bool isWired) {
        const Entry* entry = findValidEntry(output);
        if (entry == nullptr) return;
        detail::blame(*entry, [&] {
            FaultList faults{entry->value, output};
            if (isWired) requireEffect(output, faults, entry);
            faults.reportTo(track(*entry));
            output.setInterceptor(std::move(faults));
        });
    }
    void applyInside(Module& module, bool isWired) {
        module.forEachMember([&](Member& member) {
            if (auto* output = dynamic_cast<AnyOutput*>(&member)) apply(*output, isWired);
        });
        module.forEachChild([&](Module& child) { applyInside(child, isWired); });
    }
    std::vector<std::atomic<bool>*> track(const Entry& entry) { return usage_.track(entry.describe(), entry.value); }
    /// A line counts as used if the faults of one of its outputs were set during the run.
    void excuseReplaced(const Module& module) {
        module.forEachMember([&](const Member& member) {
            const auto* parameter = dynamic_cast<const FaultParameter*>(&member);
            if (parameter == nullptr || parameter->getEntry() == nullptr) return;
            for (std::atomic<bool>* hasApplied : track(*parameter->getEntry())) *hasApplied = true;
        });
        module.forEachChild([&](const Module& child) { excuseReplaced(child); });
    }

    void connecting(const Port& from, const Port& to) override {
        const auto* outer = dynamic_cast<const AnyOutput*>(&to);
        if (const Entry* entry = outer != nullptr ? findValidEntry(*outer) : nullptr)
            detail::blame(*entry, [&] { requireSameFaults(*outer, from, entry); });
        if (auto* output = dynamic_cast<AnyOutput*>(const_cast<Port*>(&from))) apply(*output, false);
    }
    void networkRestored() override {
        isRestored_ = true;
        applyInside(network_, false);
    }
    void removing(const Port& /*port*/) override {}
    void changing(const Carrier& /*carrier*/, CarrierChange /*change*/) override {}
    void networkSplitting(int /*partitions*/) override {}

    Module& network_;
    FaultUsage usage_;
    bool isRestored_ = false;
};

class FaultSetup final : public LifecycleListener {
public:
    explicit FaultSetup(Simulation& simulation) : simulation_(simulation) {}

private:
    void lifecycleEvent(LifecycleEvent event) override {
        if (event == LifecycleEvent::PreNetworkFinish && faults_) faults_->warnOfUnused();
        if (event != LifecycleEvent::PostNetworkSetup) return;
        faults_ = std::make_shared<ConfiguredFaults>(*simulation_.getNetwork());
        WiringObserver::add(*simulation_.getNetwork(), faults_);
    }

    Simulation& simulation_;
    std::shared_ptr<ConfiguredFaults> faults_;
};

const SimulationHook injectsFaults{[](Simulation& simulation) -> std::unique_ptr<LifecycleListener> {
    if (!simulation.getConfig().isSetAnywhere(faultOption)) return nullptr;
    return std::make_unique<FaultSetup>(simulation);
}};

}  // namespace

std::string setFault(Simulation& simulation, std::string_view outputPath, std::string_view faults) {
    if (simulation.getOutsideInput().isReplaced())
        throw Error("a replay takes no new faults; it has those of the live run, from the recording");
    const auto& output = simulation.find<AnyOutput>(outputPath);
    if (isChannelExit(output)) {
        throw Error(fmt::format("{} is the exit of a channel; put the fault on the output that feeds it", outputPath));
    }
    try {
        if (!faults.empty()) requireEffect(output, FaultList{faults, output});
    } catch (const Error& error) {
        throw Error(fmt::format("the fault for {}: {}", outputPath, error.what()));
    }
    const std::string parameter = output.getFullPath().append(parameterSuffix);
    std::string earlier = simulation.find<Parameter>(parameter).getValue().toString();
    simulation.setParam(parameter, Value{std::string{faults}}.str());
    return earlier;
}

}  // namespace tickwork
