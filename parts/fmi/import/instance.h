#pragma once

#include <tickwork/model/module.h>

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "package.h"

namespace tickwork::fmi {

using Bytes = std::vector<std::uint8_t>;

struct StepResult {
    std::optional<double> earlyEnd;
    bool hasEvent = false;
    bool terminates = false;
    TICKWORK_FIELDS(earlyEnd, hasEvent, terminates)
};

struct EventResult {
    std::optional<double> nextEventTime;
    bool terminates = false;
};

/// One instance of an FMU, with one set of calls for both versions of the standard. A call that fails throws an Error
/// with what the FMU has logged.
class Instance {
public:
    /// What the FMU logs goes to the module's log.
    Instance(const Package& package, const Module& module, bool allowsEarlyReturn);
    Instance(const Instance&) = delete;
    Instance& operator=(const Instance&) = delete;
    ~Instance();

    void enterConfiguration() { call("EnterConfigurationMode"); }
    void exitConfiguration() { call("ExitConfigurationMode"); }
    void enterInitialization(std::optional<double> tolerance, double start, std::optional<double> stop);
    /// Leads to Event Mode if the FMU has one, and otherwise to Step Mode.
    void exitInitialization() { call("ExitInitializationMode"); }
    void enterEventMode() { call(enterEventMode_); }
    /// Updates the discrete states until they have settled, and enters Step Mode unless the FMU terminates.
    EventResult leaveEventMode();
    StepResult doStep(double from, double length, bool mayRollBack);
    void terminate() { call("Terminate"); }

    /// The elements are of the C++ type that stands for the variable's type.
    void get(const ModelVariable& variable, void* elements, std::size_t count);
    void set(const ModelVariable& variable, const void* elements, std::size_t count);

    /// The FMU keeps a copy of its state, to which rollBack() returns.
    void keepState();
    void rollBack() { call(setState_, kept_); }
    /// The present state, and the kept one. An empty text stands for none.
    std::pair<std::string, std::string> serialize();
    void deserialize(const std::pair<std::string, std::string>& states);

    /// The functions that only an exported network has; see MessageCallback.
    static bool takesMessages(const Package& package);
    void useMessages(void* context, MessageCallback callback);
    /// Gives the time of the next event, or nothing if the network has ended its run.
    std::optional<SimTime> runUntil(SimTime time);

private:
    /// A function of the FMU, which is looked up on first use.
    struct Function {
        std::string name;
        void* address = nullptr;
    };

    Function named(std::string_view name) const { return {fmt::format("fmi{}{}", version_, name)}; }
    template <class Result, class... Arguments>
    Result invoke(Function& function, Arguments... arguments) {
        if (function.address == nullptr) lookUp(function);
        return reinterpret_cast<Result (*)(Arguments...)>(function.address)(arguments...);
    }
    void call(Function& function, auto... arguments) {
        check(invoke<Status>(function, handle_, arguments...), function);
    }
    void call(std::string_view name, auto... arguments) {
        Function function = named(name);
        call(function, arguments...);
    }
    void check(Status status, const Function& function) {
        if (status != Status::Ok && status != Status::Warning) fail(status, function.name);
        complaints_.clear();
    }
    /// Calls a function that gets or sets the variable.
    void access(Function& function, const ModelVariable& variable, std::size_t count, auto... arguments);
    void lookUp(Function& function) const;
    [[noreturn]] void fail(Status status, std::string_view action);
    void instantiate(bool allowsEarlyReturn);
    std::string serialize(void* state);
    void* deserialize(const std::string& bytes);
    void log(Status status, const char* message);
    static void log2(void* self, const char* name, Status status, const char* category, const char* format, ...);

    const Package& package_;
    const Module& module_;
    int version_;
    std::string name_;
    std::string resources_;
    Callbacks2 callbacks_;
    std::string complaints_;  ///< The warnings and errors that the current call has logged.
    bool isFatal_ = false;
    void* handle_ = nullptr;
    void* kept_ = nullptr;
    Function doStep_ = named("DoStep");
    Function enterEventMode_ = named("EnterEventMode");
    Function updateStates_ = named("UpdateDiscreteStates");
    Function enterStepMode_ = named("EnterStepMode");
    Function getState_ = named(version_ == 2 ? "GetFMUstate" : "GetFMUState");
    Function setState_ = named(version_ == 2 ? "SetFMUstate" : "SetFMUState");
    Function freeState_ = named(version_ == 2 ? "FreeFMUstate" : "FreeFMUState");
    Function free_ = named("FreeInstance");
    Function runUntil_{"tickworkRunUntil1"};
    std::array<Function, typeCount> getters_;
    std::array<Function, typeCount> setters_;
};

}  // namespace tickwork::fmi
