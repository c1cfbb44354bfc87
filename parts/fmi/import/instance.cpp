#include "instance.h"

#include <tickwork/config/error.h>

#include <cstdarg>
#include <cstdio>

namespace tickwork::fmi {
namespace {

constexpr const char* useMessagesName = "tickworkUseMessages1";

std::string toFileUri(std::string_view path) {
    std::string uri = "file://";
    for (const unsigned char c : path) {
        const bool isPlain =
            c < 128 && (std::isalnum(c) != 0 || std::string_view{"/-._~"}.find(c) != std::string::npos);
        uri += isPlain ? std::string(1, c) : fmt::format("%{:02X}", c);
    }
    return uri;
}

}  // namespace

Instance::Instance(const Package& package, const Module& module, bool allowsEarlyReturn)
    : package_(package),
      module_(module),
      version_(package.getDescription().version),
      name_(module.getFullPath()),
      resources_(version_ == 2 ? toFileUri(package.getResources().native()) : package.getResources().native() + '/'),
      callbacks_{log2, std::calloc, std::free, nullptr, this} {
    for (std::size_t index = 0; index < typeCount; ++index) {
        const auto type = static_cast<Type>(index);
        std::string_view name = nameOf(type);
        if (version_ == 2 && type == Type::Float64) name = "Real";
        if (version_ == 2 && type == Type::Int32) name = "Integer";
        getters_[index] = named(fmt::format("Get{}", name));
        setters_[index] = named(fmt::format("Set{}", name));
    }
    lookUp(free_);
    instantiate(allowsEarlyReturn);
}

void Instance::instantiate(bool allowsEarlyReturn) {
    const Description& model = package_.getDescription();
    const bool isLogging = module_.isLogging(LogLevel::Info);
    Function function = named(version_ == 2 ? "Instantiate" : "InstantiateCoSimulation");
    if (version_ == 2) {
        handle_ = invoke<void*>(function, name_.c_str(), coSimulation2, model.token.c_str(), resources_.c_str(),
                                &callbacks_, 0, int{isLogging});
    } else {
        const Logger3 log3 = [](void* self, Status status, const char* /*category*/, const char* message) {
            static_cast<Instance*>(self)->log(status, message);
        };
        handle_ = invoke<void*>(function, name_.c_str(), model.token.c_str(), resources_.c_str(), false, isLogging,
                                model.hasEventMode, allowsEarlyReturn, nullptr, std::size_t{0}, this, log3, nullptr);
    }
    if (handle_ == nullptr) fail(Status::Error, function.name);
}

Instance::~Instance() {
    if (isFatal_) return;
    if (kept_ != nullptr) invoke<Status>(freeState_, handle_, &kept_);
    invoke<void>(free_, handle_);
}

void Instance::lookUp(Function& function) const {
    function.address = package_.findFunction(function.name);
    if (function.address == nullptr) throw Error(fmt::format("the FMU's binary has no function {}", function.name));
}

void Instance::fail(Status status, std::string_view action) {
    isFatal_ = status == Status::Fatal;
    const char* outcome = status == Status::Discard ? "discarded"
                          : isFatal_                ? "had a fatal error in"
                                                    : "had an error in";
    throw Error(fmt::format("the FMU '{}' {} {}{}", package_.getDescription().modelName, outcome, action,
                            std::exchange(complaints_, {})));
}

void Instance::log(Status status, const char* message) {
    if (message == nullptr) return;
    constexpr std::size_t longest = 2000;
    if (status != Status::Ok && complaints_.size() < longest)
        complaints_.append(complaints_.empty() ? ": " : "; ").append(message);
    module_.logAt(status == Status::Ok     ? LogLevel::Info
                  : status < Status::Error ? LogLevel::Warn
                                           : LogLevel::Error,
                  "{}", message);
}

void Instance::log2(void* self, const char* /*name*/, Status status, const char* /*category*/, const char* format,
                    ...) {
    if (self == nullptr || format == nullptr) return;
    std::array<char, 4096> text{};
    va_list arguments;
    va_start(arguments, format);
    std::vsnprintf(text.data(), text.size(), format, arguments);
    va_end(arguments);
    static_cast<Instance*>(self)->log(status, text.data());
}

void Instance::enterInitialization(std::optional<double> tolerance, double start, std::optional<double> stop) {
    if (version_ == 3) {
        return call("EnterInitializationMode", tolerance.has_value(), tolerance.value_or(0), start, stop.has_value(),
                    stop.value_or(0));
    }
    call("SetupExperiment", int{tolerance.has_value()}, tolerance.value_or(0), start, int{stop.has_value()},
         stop.value_or(0));
    call("EnterInitializationMode");
}

EventResult Instance::leaveEventMode() {
    constexpr int mostRounds = 100'000;
    for (int round = 0; round < mostRounds; ++round) {
        bool needsMore = false;
        bool terminates = false;
        bool nominalsChanged = false;
        bool statesChanged = false;
        bool hasNext = false;
        double next = 0;
        call(updateStates_, &needsMore, &terminates, &nominalsChanged, &statesChanged, &hasNext, &next);
        if (terminates) return {std::nullopt, true};
        if (needsMore) continue;
        call(enterStepMode_);
        return {hasNext ? std::optional{next} : std::nullopt, false};
    }
    throw Error(fmt::format("the FMU's discrete states have not settled after {} updates", mostRounds));
}

StepResult Instance::doStep(double from, double length, bool mayRollBack) {
    StepResult result;
    Status status{};
    if (version_ == 3) {
        bool isEarly = false;
        double reached = from;
        status = invoke<Status>(doStep_, handle_, from, length, !mayRollBack, &result.hasEvent, &result.terminates,
                                &isEarly, &reached);
        if (isEarly || (result.terminates && reached > from)) result.earlyEnd = reached;
    } else {
        status = invoke<Status>(doStep_, handle_, from, length, int{!mayRollBack});
        if (status == Status::Discard) {
            Function ask = named("GetBooleanStatus");
            int terminates = 0;
            result.terminates =
                invoke<Status>(ask, handle_, StatusKind2::Terminated, &terminates) == Status::Ok && terminates != 0;
        }
    }
    if (status != Status::Ok && status != Status::Warning && !(status == Status::Discard && result.terminates))
        fail(status, fmt::format("the step from {:.15g}s to {:.15g}s", from, from + length));
    complaints_.clear();
    return result;
}

void Instance::access(Function& function, const ModelVariable& variable, std::size_t count, auto... arguments) {
    constexpr std::size_t one = 1;
    const Status status = version_ == 2
                              ? invoke<Status>(function, handle_, &variable.reference, one, arguments...)
                              : invoke<Status>(function, handle_, &variable.reference, one, arguments..., count);
    if (status != Status::Ok && status != Status::Warning)
        fail(status, fmt::format("{} of '{}'", function.name, variable.name));
    complaints_.clear();
}

void Instance::get(const ModelVariable& variable, void* elements, std::size_t count) {
    Function& getter = getters_[static_cast<std::size_t>(variable.type)];
    if (variable.type == Type::String) {
        std::vector<const char*> texts(count);
        access(getter, variable, count, texts.data());
        for (std::size_t i = 0; i < count; ++i) static_cast<std::string*>(elements)[i] = texts[i] ? texts[i] : "";
    } else if (variable.type == Type::Binary) {
        std::vector<std::size_t> sizes(count);
        std::vector<const std::uint8_t*> starts(count);
        access(getter, variable, count, sizes.data(), starts.data());
        for (std::size_t i = 0; i < count; ++i)
            static_cast<Bytes*>(elements)[i].assign(starts[i], starts[i] + sizes[i]);
    } else if (variable.type == Type::Boolean && version_ == 2) {
        int truth = 0;
        access(getter, variable, count, &truth);
        *static_cast<bool*>(elements) = truth != 0;
    } else {
        access(getter, variable, count, elements);
    }
}

void Instance::set(const ModelVariable& variable, const void* elements, std::size_t count) {
    Function& setter = setters_[static_cast<std::size_t>(variable.type)];
    if (variable.type == Type::String) {
        std::vector<const char*> texts;
        for (const std::string& text : std::span{static_cast<const std::string*>(elements), count})
            texts.push_back(text.c_str());
        access(setter, variable, count, texts.data());
    } else if (variable.type == Type::Binary) {
        std::vector<std::size_t> sizes;
        std::vector<const std::uint8_t*> starts;
        for (const Bytes& bytes : std::span{static_cast<const Bytes*>(elements), count}) {
            sizes.push_back(bytes.size());
            starts.push_back(bytes.data());
        }
        access(setter, variable, count, sizes.data(), starts.data());
    } else if (variable.type == Type::Boolean && version_ == 2) {
        const int truth = *static_cast<const bool*>(elements) ? 1 : 0;
        access(setter, variable, count, &truth);
    } else {
        access(setter, variable, count, elements);
    }
}

void Instance::keepState() {
    // Free the earlier state first. The standard lets an FMU reuse its memory, but some FMUs leak it instead.
    if (freeState_.address == nullptr) lookUp(freeState_);
    if (void* earlier = std::exchange(kept_, nullptr)) call(freeState_, &earlier);
    call(getState_, &kept_);
}

std::string Instance::serialize(void* state) {
    std::size_t size = 0;
    call(version_ == 2 ? "SerializedFMUstateSize" : "SerializedFMUStateSize", state, &size);
    std::string bytes(size, '\0');
    call(version_ == 2 ? "SerializeFMUstate" : "SerializeFMUState", state, bytes.data(), size);
    return bytes;
}

std::pair<std::string, std::string> Instance::serialize() {
    void* state = nullptr;
    call(getState_, &state);
    std::string present = serialize(state);
    call(freeState_, &state);
    return {std::move(present), kept_ != nullptr ? serialize(kept_) : ""};
}

void* Instance::deserialize(const std::string& bytes) {
    void* state = nullptr;
    call(version_ == 2 ? "DeSerializeFMUstate" : "DeserializeFMUState", bytes.data(), bytes.size(), &state);
    return state;
}

void Instance::deserialize(const std::pair<std::string, std::string>& states) {
    void* present = deserialize(states.first);
    call(setState_, present);
    call(freeState_, &present);
    if (!states.second.empty()) kept_ = deserialize(states.second);
}

bool Instance::takesMessages(const Package& package) { return package.findFunction(useMessagesName) != nullptr; }

void Instance::useMessages(void* context, MessageCallback callback) {
    Function function{useMessagesName};
    call(function, context, callback);
}

std::optional<SimTime> Instance::runUntil(SimTime time) {
    const Ticks until = time.ticks();
    Ticks next = 0;
    bool hasEnded = false;
    call(runUntil_, &until, &next, &hasEnded);
    return hasEnded ? std::nullopt : std::optional{SimTime::fromTicks(next)};
}

}  // namespace tickwork::fmi
