#include "network_instance.h"

#include <tickwork/config/input_cache.h>

namespace tickwork::fmi {

/// Keeps the last message of an output as the value of its variable.
class NetworkInstance::Listener final : MessageSink {
public:
    Listener(NetworkInstance& instance, ValueReference output, Port& port)
        : instance_(instance), output_(output), collector_(port, *this) {}

private:
    void take(SimTime /*time*/, MessageView message) override {
        Scalar value = instance_.variables_[output_].coding->read(message.data);
        if (instance_.onMessage_) instance_.messages_.emplace_back(output_, value);
        instance_.hasOutputChanged_ |= value != instance_.state_.values[output_];
        instance_.state_.values[output_] = std::move(value);
    }

    NetworkInstance& instance_;
    ValueReference output_;
    AnyCollector collector_;
};

NetworkInstance::NetworkInstance(const std::filesystem::path& resources, Logger logger, bool isLogging)
    : logger_(std::move(logger)), isLogging_(isLogging) {
    const std::filesystem::path iniFile = resources / "model.ini";
    config_ = !resources.empty() && exists(iniFile) ? Config::fromFile(iniFile) : Config::fromString("[General]\n");
    if (const auto limit = config_.getPicoseconds(*Option::find("sim-time-limit")))
        defaultStopTime_ = Duration::fromTicks(*limit).toSeconds();
    Simulation sample{makeConfig()};
    sample.setLogSink([](const Module&, LogLevel, std::string_view) {});
    networkName_ = sample.build().getName();
    variables_ = listVariables(sample);
    reset();
}

Config NetworkInstance::makeConfig() const {
    // The importer decides how time passes, and nobody reads the results.
    std::vector<Entry> entries{{"network", exportedNetwork},
                               {"scheduler-class", "SequentialScheduler"},
                               {"sim-time-limit", ""},
                               {"**.vector-recording", "false"},
                               {"cmdenv-express-mode", isLogging_ ? "false" : "true"}};
    for (const auto& [key, value] : state_.settings) entries.push_back({key, value});
    entries.insert(entries.end(), config_.entries().begin(), config_.entries().end());
    return config_.withEntries(std::move(entries));
}

void NetworkInstance::build() {
    discardSimulation();
    simulation_ = std::make_unique<Simulation>(makeConfig());
    simulation_->setLogSink([this](const Module& module, LogLevel level, std::string_view text) {
        if (level >= LogLevel::Warn || isLogging_)
            log(level >= LogLevel::Warn ? Status::Warning : Status::Ok,
                fmt::format("{}: {}", module.getFullPath(), text));
    });
    simulation_->build();
    for (ValueReference reference = 0; reference < variables_.size(); ++reference) {
        if (variables_[reference].role != Role::Output) continue;
        auto& port = simulation_->find<AnyOutput>(pathOf(variables_[reference]));
        listeners_.push_back(std::make_shared<Listener>(*this, reference, port));
    }
}

void NetworkInstance::discardSimulation() {
    listeners_.clear();
    simulation_.reset();
    messages_.clear();
    hasEnded_ = false;
}

void NetworkInstance::start() {
    if (simulation_) return;
    state_.settings = {{"sim-start-time", toSimTime(state_.seconds).str()}};
    for (ValueReference reference = 0; reference < variables_.size(); ++reference) {
        const ExportedVariable& variable = variables_[reference];
        Scalar& value = state_.values[reference];
        if (variable.role == Role::Output) value = variable.start;
        // A parameter that keeps its start value keeps its default, which may be computed from others.
        if (value == variable.start || (variable.role != Role::Parameter && variable.role != Role::Seed)) continue;
        state_.settings.emplace_back(variable.role == Role::Seed ? "seed-set" : pathOf(variable),
                                     variable.toIniText(value));
    }
    build();
    simulation_->initialize();
    for (ValueReference reference = 0; reference < variables_.size(); ++reference) {
        if (variables_[reference].role == Role::Input && state_.wasSet[reference]) deliver(reference);
    }
    note(simulation_->runUntil(simulation_->getTime()));
}

bool NetworkInstance::trySaving() {
    exitInitialization();
    try {
        save();
        return true;
    } catch (const Error&) {
        return false;
    }
}

void NetworkInstance::setStartTime(double seconds) {
    if (state_.isInitialized) throw Error("the FMU has been initialised already");
    discardSimulation();
    state_.seconds = seconds;
}

void NetworkInstance::exitInitialization() {
    start();
    state_.isInitialized = true;
}

std::optional<double> NetworkInstance::doStep(double from, double length, bool mayReturnEarly) {
    if (!state_.isInitialized) throw Error("a step needs an FMU that has been initialised");
    constexpr double slack = 1e-9;
    if (!(length >= 0) || !(std::abs(from - state_.seconds) <= slack * std::max(1.0, std::abs(from))))
        throw Error(
            fmt::format("the FMU is at {}s, and cannot make a step of {}s from {}s", state_.seconds, length, from));
    const SimTime end = std::max(toSimTime(from + length), simulation_->getTime());
    hasOutputChanged_ = false;
    while (mayReturnEarly && !hasEnded_ && !hasOutputChanged_) {
        const SimTime next = simulation_->getNextEventTime().value_or(end);
        if (next >= end) break;
        note(simulation_->runUntil(next));
    }
    const bool isEarly = hasOutputChanged_;
    if (!isEarly && !hasEnded_) note(simulation_->runUntil(end));
    state_.seconds = isEarly || hasEnded_ ? simulation_->getTime().toSeconds() : from + length;
    return isEarly || hasEnded_ ? std::optional{state_.seconds} : std::nullopt;
}

void NetworkInstance::terminate() {
    if (simulation_) simulation_->finish();
}

void NetworkInstance::reset() {
    discardSimulation();
    state_ = {};
    for (const ExportedVariable& variable : variables_) state_.values.push_back(variable.start);
    state_.wasSet.resize(variables_.size());
}

const ExportedVariable& NetworkInstance::find(ValueReference reference) const {
    if (reference >= variables_.size()) throw Error(fmt::format("no variable has the value reference {}", reference));
    return variables_[reference];
}

const Scalar& NetworkInstance::get(ValueReference reference) {
    const Role role = find(reference).role;
    if (role == Role::Output) start();
    if (role == Role::Time) state_.values[reference] = state_.seconds;
    return state_.values[reference];
}

void NetworkInstance::set(ValueReference reference, Scalar value) {
    const ExportedVariable& variable = find(reference);
    if (variable.role == Role::Output || variable.role == Role::Time || value.index() != variable.start.index())
        throw Error(fmt::format("'{}' cannot be set, or not to a value of that type", variable.name));
    const bool isInput = variable.role == Role::Input;
    const bool isNew = value != state_.values[reference] || (isInput && (onMessage_ || !state_.wasSet[reference]));
    if (!isNew) return;
    if (state_.isInitialized && !isInput) {
        if (!variable.isTunable) throw Error(fmt::format("'{}' can only be set before the first step", variable.name));
        if (!hasEnded_) simulation_->setParam(pathOf(variable), variable.toIniText(value));
    }
    state_.values[reference] = std::move(value);
    state_.wasSet[reference] = true;
    if (!state_.isInitialized) return discardSimulation();
    if (isInput) deliver(reference);
}

void NetworkInstance::deliver(ValueReference input) {
    if (hasEnded_) return;
    const ExportedVariable& variable = variables_[input];
    note(simulation_->processAny(simulation_->find<AnyInput>(pathOf(variable)),
                                 variable.coding->make(state_.values[input])));
}

std::string NetworkInstance::save() {
    std::pair saved{state_, state_.isInitialized ? simulation_->save().bytes : ""};
    std::string bytes;
    const MessageView view = viewMessage(saved);
    view.type->encode(bytes, view.data);
    return formatChecksum(bytes) + bytes;
}

void NetworkInstance::restore(std::string_view bytes) {
    const std::string_view checksum = bytes.substr(0, formatChecksum("").size());
    bytes.remove_prefix(checksum.size());
    if (checksum != formatChecksum(bytes)) throw Error("the state is damaged");
    using Saved = std::pair<State, std::string>;
    Saved blank;
    AnyMessage message = AnyMessage::decode(*viewMessage(blank).type, bytes);
    auto& [state, snapshot] = *static_cast<Saved*>(message.view().data);
    if (state.values.size() != variables_.size()) throw Error("the state is that of another FMU");
    discardSimulation();
    state_ = state;
    if (!state_.isInitialized) return;
    build();
    simulation_->restore(Snapshot{std::move(snapshot)});
    // What reinitialize() has sent is no part of the state.
    state_.values = std::move(state.values);
    messages_.clear();
}

void NetworkInstance::useMessages(void* context, MessageCallback callback) {
    onMessage_ = [context, callback](ValueReference output) { callback(context, output); };
}

SimTime NetworkInstance::runUntil(SimTime time) {
    if (!hasEnded_) note(simulation_->runUntil(time));
    state_.seconds = time.toSeconds();
    for (; !messages_.empty(); messages_.pop_front()) {
        auto& [output, value] = messages_.front();
        state_.values[output] = std::move(value);
        onMessage_(output);
    }
    return simulation_->getNextEventTime().value_or(SimTime::never());
}

}  // namespace tickwork::fmi
