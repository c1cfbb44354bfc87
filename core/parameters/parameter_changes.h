#pragma once

#include <tickwork/model/param.h>
#include <tickwork/model/timer.h>

#include "extension.h"

#include <map>

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace tickwork::detail {

/// Makes the changes that `change-at` gives one parameter.
class ParameterPlan final : public Timer {
public:
    ParameterPlan(Parameter& parameter, const Entry& entry);

    const std::string& getText() const;

private:
    friend class ParameterChanges;

    /// Schedules the timer for the first change after the current time.
    void armForNext();
    /// Makes the last change that is already due, if there is one.
    void assignLatest();
    /// Replaces the plan of the saved run. True if that makes a change which is due by now, and which the saved run had
    /// not made.
    bool takeOverFrom(std::string_view earlierPlan);
    void ring();

    Parameter& parameter_;
    const Entry& entry_;
    std::vector<std::pair<SimTime, Expression>> changes_;
    std::size_t next_ = 0;
};

/// What has changed, or will change, the parameters of one module during the run.
struct ParameterHistory final : Extension {
    struct Change {
        std::string configured;  ///< The setting that the parameter started with; see SavedParameter.
        std::string iniFile;
        std::string built;  ///< Empty unless a restore has built the module with another setting than `configured`.
    };

    std::map<std::string, Change> changes;  ///< By the name of the parameter.
    std::vector<std::unique_ptr<ParameterPlan>> plans;
    std::vector<std::unique_ptr<Parameter>> hooked;  ///< Those that a ParameterHook has made.
};

/// A parameter as a checkpoint has it. A setting is an encoded constant, or the expression of a volatile one.
struct SavedParameter {
    static SavedParameter read(StateReader& in);

    std::string_view name;
    std::string_view configured;  ///< The setting that the parameter started with.
    std::string_view changed;     ///< The setting that it was given during the run, or empty.
    std::string_view iniFile;     ///< The ini file that gave the later setting, if any.
    std::string_view built;  ///< The setting that its module was built with. A restore may have changed `configured`.
    /// For a module that was added during the run: the text that `configured` came from.
    std::string_view definition;
    bool isFromParent = false;
    std::string_view planText;
    std::string_view planState;
};

/// Changes parameters during a run, and saves and restores them.
class ParameterChanges {
public:
    /// Parses a new value, and throws if the parameter could not take it. Changes nothing, and draws from no stream of
    /// the model.
    static Expression check(const Parameter& parameter, std::string_view text, std::string_view iniFile = {});
    static void assign(Parameter& parameter, const Expression& value, std::string_view iniFile = {});
    /// Calls the module's parameterChanged().
    static void announce(Parameter& parameter);
    /// True if the two texts of `change-at` give a parameter of that module the same value now.
    static bool agreeNow(const Module& owner, std::string_view plan, std::string_view otherPlan);

    /// The module's parameter of that name, which a ParameterHook may have to make first. Null if there is none.
    static Parameter* findOrMake(Module& module, std::string_view name);
    static bool isHooked(const Member& member);

    static bool arePlanned(const Config& config);
    /// Makes the plans that `change-at` gives a module, which is about to be built.
    static void plan(Module& module);
    static ParameterPlan* findPlan(const Parameter& parameter);

    /// At the end of an MPI run: encodes what `change-at` has done to the modules that this process runs.
    static std::string encodeShare(const Module& root);
    /// Gives those values to this process's copies of the modules, without calling parameterChanged().
    static void adoptShare(const Module& root, std::string_view share);

    static void save(const Parameter& parameter, StateWriter& out);
    /// The assignment that the parent must pass when a restore makes the module again.
    static Assign toAssignment(const SavedParameter& saved);
    /// Gives the parameter the setting that the saved module was built with, until restore() gives it its own. In a
    /// module that is made again, the saved value also takes the place of a new draw from the same definition.
    static void takeBuiltSetting(Parameter& parameter, const SavedParameter& saved);
    /// Throws if the build has read another value than the saved run's did, which would change the past.
    static void requireSameBuild(const Parameter& parameter, const SavedParameter& saved);
    /// Throws if the parameter is configured otherwise, and may not change.
    static void requireCompatible(const Parameter& parameter, const SavedParameter& saved);
    /// True if the value now differs from that of the saved run. `saved` is empty if that run had no such parameter.
    static bool restore(Parameter& parameter, const SavedParameter& saved, StateReader& in);

private:
    static std::string encodeSetting(const Parameter& parameter);
    static std::string_view findBuilt(const Parameter& parameter);
    static std::string getConfigured(const Parameter& parameter);
    static std::string_view getDefinition(const Parameter& parameter);
    static void applySetting(Parameter& parameter, std::string_view setting);
    static void forEachPlanned(const Module& module, const std::function<void(Parameter&)>& visit);
    static void noteChange(Parameter& parameter, std::string_view iniFile);
};

}  // namespace tickwork::detail
