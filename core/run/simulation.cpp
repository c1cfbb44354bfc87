// Setting a simulation up, looking into it, and taking it down. Running it is in simulation_stepping.cpp.

#include <tickwork/embedding/module_state.h>

#include "configured_class.h"
#include "parameter_changes.h"
#include "simulation_parts.h"

namespace tickwork {

Simulation::Simulation(const Config& config)
    : parts_(std::make_unique<Parts>(*this, Scheduler::make(config)->completeConfig(config))) {
    try {
        if (parts_->fingerprint) addObserver(parts_->fingerprint.get());
        getScheduler()->setSimulation(this);
        addLifecycleListener(getScheduler());
        for (const void* attach : detail::TypeEntry::list(typeid(SimulationHook::Attach))) {
            if (auto listener = (*static_cast<const SimulationHook::Attach*>(attach))(*this))
                addLifecycleListener(parts_->hooked.emplace_back(std::move(listener)).get());
        }
        parts_->limit = findLifecycleListener<RunLimit>();
    } catch (...) {
        tearDown();
        throw;
    }
}

Simulation::~Simulation() { tearDown(); }

void Simulation::tearDown() noexcept {
    endRun();
    if (phase_ != Phase::Failed) phase_ = Phase::Finished;
    const bool hasNetwork = getNetwork() != nullptr;
    if (hasNetwork) parts_->listeners.notifyQuietly(LifecycleEvent::PreNetworkDelete);
    // A destructor may still send, when the observers are gone already.
    parts_->run.observers.clear();
    parts_->partitions.rejoin();
    // Modules go before events, as their timers refer to events.
    parts_->network.tree.clear();
    parts_->partitions.forEach([](detail::ModelPartition& partition) {
        partition.discard([](const Event& /*any*/) { return true; });
        detail::routerOf(partition).discardPost();
    });
    if (hasNetwork) parts_->listeners.notifyQuietly(LifecycleEvent::PostNetworkDelete);
    parts_->listeners.clear();
}

Module& Simulation::build() {
    if (!getConfig().getString(options::network)) {
        throw Error(fmt::format("no network is named in section [{}]; add a line such as \"network = MyNetwork\"",
                                getConfig().sectionName()));
    }
    const ClassRegistration& network = detail::findConfiguredClass<Module>(getConfig(), options::network);
    return buildNamed(network.getName(), {[&network] { return network.create<Module>(); }, {}});
}

Module* Simulation::getNetwork() const { return parts_->network.tree.getRoot(); }

Module& Simulation::findModule(std::string_view path) const { return parts_->network.tree.find(path); }

std::pair<Module&, std::string_view> Simulation::findOwner(std::string_view memberPath) const {
    std::size_t dot = memberPath.find('.');
    Module* owner = &findModule(memberPath.substr(0, dot));
    if (dot == std::string_view::npos) throw Error(fmt::format("'{}' is a module, not a member of one", memberPath));
    // The name of a member may have dots of its own.
    for (std::string_view name = memberPath.substr(dot + 1);; name.remove_prefix(dot + 1)) {
        dot = detail::ModuleTree::getFirstName(owner, name).size();
        if (dot == name.size() || owner->findMember(name) != nullptr) return {*owner, name};
        Module* child = owner->findChild(name.substr(0, dot));
        if (child == nullptr && detail::ParameterChanges::findOrMake(*owner, name) != nullptr) return {*owner, name};
        owner = child != nullptr ? child : &findModule(memberPath.substr(0, memberPath.size() - name.size() + dot));
    }
}

void Simulation::throwWrongClass(const Module& module, const std::type_info& wanted) {
    throw Error(
        fmt::format("{} is a {}, not a {}", module.getFullPath(), module.getClassName(), detail::demangle(wanted)));
}

void Simulation::throwNoMember(const Module& owner, std::string_view name, const std::type_info& wanted) {
    if (const Member* other = owner.findMember(name)) {
        throw Error(fmt::format("{} is a {}, not a {}", other->getFullPath(), detail::demangle(typeid(*other)),
                                detail::demangle(wanted)));
    }
    for (const auto& [variable, value] : printDeclaredState(const_cast<Module&>(owner))) {
        if (variable != name) continue;
        throw Error(
            fmt::format("{}.{} is a variable of the module's TICKWORK_STATE, which can only be read from outside; "
                        "to set it, give the module a Param with {{.isMutable = true}}, or an Input",
                        owner.getFullPath(), name));
    }
    if (const Module* child = owner.findChild(name))
        throw Error(fmt::format("{} is a module, not a member of one", child->getFullPath()));
    std::vector<std::string> names;
    owner.forEachMember([&names](const Member& member) { names.push_back(member.getFullName()); });
    throw Error(fmt::format("{} has no member '{}'{}", owner.getFullPath(), name, suggestNames(name, names)));
}

std::vector<Finding> Simulation::findUnusedEntries() const {
    return parts_->network.parameters.findUnused(parts_->parameters.listNames());
}

SchedulerHandle Simulation::getHandle() { return parts_->outside.getHandle(); }
void Simulation::halt() noexcept { parts_->getMainLoop().raise(detail::EventLoop::Halt); }
void Simulation::interject(std::function<void()> action) { parts_->getMainLoop().interject(std::move(action)); }

void Simulation::interject(int partition, std::function<void()> action) {
    const detail::KernelPartition& target = parts_->partitions.at(partition);
    if (target.isLocal()) target.getLoop().interject(std::move(action));
}

void Simulation::abandon(std::string reason) {
    parts_->results.markPartial(std::move(reason));
    parts_->closeModules(false);
}

const Module* Simulation::getRunningModule() const {
    return detail::KernelPartition::of(getPartition()).getCurrentModule();
}
SimTime Simulation::getTime() const { return parts_->partitions.getTime(); }
std::uint64_t Simulation::getEventNumber() const { return parts_->partitions.countEvents(); }
SimTime Simulation::getStartTime() const { return parts_->run.startTime; }
SimTime Simulation::getWarmupEnd() const { return parts_->run.warmupEnd; }
std::optional<SimTime> Simulation::getTimeLimit() const { return parts_->run.timeLimit; }
const Config& Simulation::getConfig() const { return parts_->run.config; }
Results& Simulation::getResults() const { return parts_->results; }
Partition& Simulation::getPartition() const { return parts_->partitions.getCurrent(); }
int Simulation::getPartitionCount() const { return parts_->run.partitionCount; }
OutsideInput& Simulation::getOutsideInput() const { return parts_->outside.getInput(); }
PartitionGroup& Simulation::getPartitions() const { return parts_->partitions; }
Checkpoints& Simulation::getCheckpoints() const { return parts_->checkpointer; }

std::optional<std::string> Simulation::getFingerprint() const {
    const bool isComplete = phase_ == Phase::Finished || phase_ == Phase::Failed;
    return parts_->fingerprint && isComplete ? std::optional{parts_->fingerprint->str()} : std::nullopt;
}

TieOrder Simulation::getTieOrder() const {
    if (parts_->run.tieOrder) return *parts_->run.tieOrder;
    if (getNetwork() == nullptr) throw Error("the order of ties depends on the network, and none has been built");
    return getNetwork()->isParallelSafe() ? TieOrder::Sender : TieOrder::Scheduled;
}

void Simulation::setTieOrder(TieOrder order) {
    if (parts_->network.tree.isRanked()) throw Error("the order of ties cannot change once the network is initialised");
    parts_->run.tieOrder = order;
}

void Simulation::addLifecycleListener(LifecycleListener* listener) { parts_->listeners.add(*listener); }
void Simulation::removeLifecycleListener(LifecycleListener* listener) { parts_->listeners.remove(*listener); }
const std::vector<LifecycleListener*>& Simulation::listLifecycleListeners() const { return parts_->listeners.getAll(); }
void Simulation::setLogSink(LogSink sink) { parts_->network.log.setSink(std::move(sink)); }

void Simulation::tapLog(LogSink tap) {
    parts_->network.log.setTap(std::move(tap));
    if (getNetwork() != nullptr) detail::ModuleTree::refreshLogLevels(*getNetwork());
}

void Simulation::addObserver(EventObserver* observer) {
    parts_->run.observers.push_back(observer);
    parts_->partitions.forEach([](detail::ModelPartition& partition) { detail::routerOf(partition).update(); });
}

void Simulation::removeObserver(EventObserver* observer) {
    std::erase(parts_->run.observers, observer);
    parts_->partitions.forEach([](detail::ModelPartition& partition) { detail::routerOf(partition).update(); });
}

}  // namespace tickwork
