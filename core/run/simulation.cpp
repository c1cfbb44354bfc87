// Setting a simulation up, looking into it, and taking it down. Running it is in simulation_stepping.cpp.

#include <tickwork/embedding/results.h>
#include <tickwork/embedding/simulation.h>
#include <tickwork/model/registry.h>

#include "catalogue.h"
#include "event_loop.h"
#include "fingerprint.h"
#include "inbox.h"
#include "input_recorder.h"
#include "watchdog.h"

#include <array>
#include <atomic>
#include <ostream>
#include <thread>

namespace tickwork {
namespace {

const Option eventSetClassOption{{.name = "futureeventset-class",
                                  .type = OptionType::String,
                                  .defaultValue = "EventLadder",
                                  .doc = "The registered class that stores pending events."}};
const Option startTimeOption{
    {.name = "sim-start-time", .type = OptionType::Time, .defaultValue = "0s", .doc = "The first instant."}};
const Option timeLimitOption{{.name = "sim-time-limit",
                              .type = OptionType::Time,
                              .doc = "Stop this long after the start. Events exactly at the limit run."}};
const Option warmupOption{{.name = "warmup-period",
                           .type = OptionType::Time,
                           .defaultValue = "0s",
                           .doc = "Statistics ignore this long a time after the start."}};

template <class Base>
const ClassRegistration& findConfiguredClass(const Config& config, const Option& option) {
    const std::string name = *config.getString(option);
    try {
        return ClassRegistration::find<Base>(name);
    } catch (const Error& error) {
        if (const Entry* entry = config.find(option)) entry->fail(error.what());
        throw;
    }
}

/// Far inside the range of a time, so that no sum of these options overflows.
Duration readTimeOption(const Config& config, const Option& option, Ticks absent = 0) {
    const Ticks ticks = config.getPicoseconds(option).value_or(absent);
    if (constexpr Ticks longest = Ticks{1} << 120; ticks > longest || ticks < -longest) {
        config.find(option)->fail("this time is too large");
    }
    return Duration::fromTicks(ticks);
}

std::uint64_t makeSimulationId() {
    static std::atomic<std::uint64_t> count = 0;
    return ++count;
}

}  // namespace

std::ostream& operator<<(std::ostream& out, StopReason reason) {
    constexpr std::array names{"Reached", "Idle", "Halted", "Limit", "Ended"};
    return out << names.at(static_cast<std::size_t>(reason));
}

Simulation::Simulation(Config config) : config_(std::move(config)), id_(makeSimulationId()) {
    config_.checkImplemented();
    startTime_ = SimTime{readTimeOption(config_, startTimeOption)};
    warmupEnd_ = startTime_ + readTimeOption(config_, warmupOption);
    if (warmupEnd_ < startTime_) config_.find(warmupOption)->fail("a warm-up cannot be negative");
    // A negative limit is none, as in OMNeT++.
    if (const Duration limit = readTimeOption(config_, timeLimitOption, -1); limit >= Duration{}) {
        timeLimit_ = startTime_ + limit;
    }

    results_ = std::make_unique<Results>(config_);
    network_ = std::make_unique<detail::Network>(*this);
    // The option is declared beside its default, as the kernel knows no scheduler.
    static const Option& schedulerClassOption = *Option::find("scheduler-class");
    const ClassRegistration& schedulerClass = findConfiguredClass<Scheduler>(config_, schedulerClassOption);
    mainPartition_ = solePartition_ = &addPartition(0, schedulerClass.create<Scheduler>());
    watchdog_ = detail::Watchdog::makeIfNeeded(config_, mainPartition_->getLoop());
    fingerprint_ = detail::Fingerprint::makeIfNeeded(config_);
    if (fingerprint_) addObserver(fingerprint_.get());

    try {
        getScheduler()->setSimulation(this);
        addLifecycleListener(getScheduler());
        recorder_ = detail::InputRecorder::makeIfNeeded(*this);
    } catch (...) {
        tearDown();
        throw;
    }
}

Simulation::~Simulation() { tearDown(); }

void Simulation::tearDown() noexcept {
    endRun();
    watchdog_.reset();
    const bool hasNetwork = getNetwork() != nullptr;
    if (hasNetwork) notifyQuietly(LifecycleEvent::PreNetworkDelete);
    // Modules go before events, as their timers refer to events.
    network_->clear();
    for (const std::unique_ptr<Partition>& partition : partitions_) partition->dropEvents();
    if (hasNetwork) notifyQuietly(LifecycleEvent::PostNetworkDelete);
    while (!listeners_.empty()) removeLifecycleListener(listeners_.back());
}

Partition& Simulation::addPartition(int index, std::unique_ptr<Scheduler> scheduler) {
    auto events = findConfiguredClass<FutureEventSet>(config_, eventSetClassOption).create<FutureEventSet>();
    return *partitions_.emplace_back(
        std::make_unique<Partition>(*this, index, std::move(events), std::move(scheduler)));
}

Module& Simulation::build() {
    if (!config_.getString(options::network)) {
        throw Error(fmt::format("no network is named in section [{}]; add a line such as \"network = MyNetwork\"",
                                config_.sectionName()));
    }
    const ClassRegistration& network = findConfiguredClass<Module>(config_, options::network);
    return buildNamed(network.getName(), {[&network] { return network.create<Module>(); }, {}});
}

Module& Simulation::buildAs(const std::type_info& type, const detail::Blueprint& blueprint) {
    return buildNamed(detail::demangle(type), blueprint);
}

Module* Simulation::getNetwork() const { return network_->getRoot(); }

Module& Simulation::findModule(std::string_view path) const {
    Module* module = nullptr;
    for (std::size_t start = 0; start <= path.size();) {
        const std::string_view name = path.substr(start, path.find('.', start) - start);
        Module* const root = getNetwork();
        if (root == nullptr) throw Error(fmt::format("there is no module '{}', as no network has been built", path));
        Module* next = module != nullptr ? module->findChild(name) : root->getName() == name ? root : nullptr;
        if (next == nullptr) {
            std::vector<std::string> names;
            if (module != nullptr) module->forEachChild([&](Module& child) { names.push_back(child.getFullName()); });
            throw Error(fmt::format("there is no module '{}'{}", path,
                                    module != nullptr ? suggestNames(name, names)
                                                      : fmt::format("; paths start with '{}'", root->getName())));
        }
        module = next;
        start += name.size() + 1;
    }
    return *module;
}

void Simulation::throwWrongClass(const Module& module, const std::type_info& wanted) {
    throw Error(
        fmt::format("{} is a {}, not a {}", module.getFullPath(), module.getClassName(), detail::demangle(wanted)));
}

std::vector<Finding> Simulation::findUnusedEntries() const {
    return network_->getParameterLookup().findUnused(mainPartition_->getCatalogue().listParameterNames());
}

SchedulerHandle Simulation::getHandle() {
    for (bool hasAsked = false; !hasInbox_;) {
        if (const std::unique_lock lock{busyMutex_, std::try_to_lock}) {
            openInbox();
        } else if (!std::exchange(hasAsked, true)) {
            interject([this] { openInbox(); });
        } else {
            std::this_thread::sleep_for(std::chrono::microseconds{50});
        }
    }
    return SchedulerHandle{inbox_};
}

void Simulation::openInbox() {
    if (inbox_) return;
    inbox_ = std::make_shared<detail::Inbox>(mainPartition_->getLoop(), isRunOpen_);
    mainPartition_->getLoop().setInbox(inbox_.get());
    if (isBusy_) inbox_->enter();
    if (finalStop_) inbox_->dropPending();
    if (phase_ == Phase::Finished || phase_ == Phase::Failed) inbox_->close();
    hasInbox_ = true;
}

void Simulation::halt() noexcept { mainPartition_->getLoop().raise(EventLoop::Halt); }

void Simulation::interject(std::function<void()> action) { mainPartition_->getLoop().interject(std::move(action)); }

void Simulation::interject(int partition, std::function<void()> action) {
    const Partition& target = *partitions_.at(static_cast<std::size_t>(partition));
    if (target.isLocal()) target.getLoop().interject(std::move(action));
}

const Module* Simulation::getRunningModule() const { return getPartition().getCurrentModule(); }

void Simulation::abandon(std::string reason) {
    results_->markPartial(std::move(reason));
    network_->finish(false);
}

std::uint64_t Simulation::getEventNumber() const {
    if (solePartition_ == nullptr) return findCallingPartition().getEventNumber();
    std::uint64_t count = mainPartition_->eventsElsewhere_;
    for (const std::unique_ptr<Partition>& partition : partitions_) count += partition->getEventNumber();
    return count;
}

std::optional<std::string> Simulation::getFingerprint() const {
    const bool isComplete = phase_ == Phase::Finished || phase_ == Phase::Failed;
    return fingerprint_ && isComplete ? std::optional{fingerprint_->str()} : std::nullopt;
}

void Simulation::addObserver(EventObserver* observer) {
    observers_.push_back(observer);
    updateObserved();
}

void Simulation::removeObserver(EventObserver* observer) {
    std::erase(observers_, observer);
    updateObserved();
}

void Simulation::updateObserved() {
    for (const std::unique_ptr<Partition>& partition : partitions_) partition->setObserved(!observers_.empty());
}

void Simulation::setLogSink(LogSink sink) { network_->setLogSink(std::move(sink)); }

}  // namespace tickwork
