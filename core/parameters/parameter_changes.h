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

private:
    friend class ParameterChanges;

    /// Waits for the first change after this instant.
    void armForNext();
    /// Makes the last change that is not waited for, if any.
    void assignLatest();
    /// For a restored run. True if it has made a change that is due by now, and that the saved run had not made.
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
    };

    std::map<std::string, Change> changes;  ///< By the name of the parameter.
    std::vector<std::unique_ptr<ParameterPlan>> plans;
};

/// A parameter as a checkpoint has it. A setting is an encoded constant, or the expression of a volatile one.
struct SavedParameter {
    static SavedParameter read(StateReader& in);

    std::string_view name;
    std::string_view configured;  ///< The setting that it started with.
    std::string_view changed;     ///< The one that it was given later, or empty.
    std::string_view iniFile;     ///< The file that gave that one, if any.
    /// For a module that was added during the run: the text that `configured` came from.
    std::string_view definition;
    bool isFromParent = false;
    std::string_view planText;
    std::string_view planState;
};

/// All that gives a parameter another value than its first.
class ParameterChanges {
public:
    /// Gives the new value, having found that the parameter could take it. Changes nothing, and draws nothing.
    static Expression check(const Parameter& parameter, std::string_view text, std::string_view iniFile = {});
    static void assign(Parameter& parameter, const Expression& value, std::string_view iniFile = {});
    /// Calls the module's parameterChanged().
    static void announce(Parameter& parameter);

    static bool arePlanned(const Config& config);
    /// For a module that is about to be built.
    static void plan(Module& module);
    static ParameterPlan* findPlan(const Parameter& parameter);

    /// For the end of a run on several processes: what `change-at` has done to the modules that this one runs.
    static std::string encodeShare(const Module& root);
    /// Gives the copies of another process's modules those values, and tells them nothing.
    static void adoptShare(const Module& root, std::string_view share);

    static void save(const Parameter& parameter, StateWriter& out);
    /// What the parent of a module that is made again must give it.
    static Assign toAssignment(const SavedParameter& saved);
    /// For a module that is made again: takes the saved value in place of a new draw from the same definition.
    static void adopt(Parameter& parameter, const SavedParameter& saved);
    /// Throws if the parameter is configured otherwise, and may not change.
    static void requireCompatible(const Parameter& parameter, const SavedParameter& saved);
    /// True if it now differs from what the saved run had. An empty `saved` stands for one that it had not.
    static bool restore(Parameter& parameter, const SavedParameter& saved, StateReader& in);

private:
    static std::string encodeSetting(const Parameter& parameter);
    static std::string getConfigured(const Parameter& parameter);
    static std::string_view getDefinition(const Parameter& parameter);
    static void applySetting(Parameter& parameter, std::string_view setting);
    static void forEachPlanned(const Module& module, const std::function<void(Parameter&)>& visit);
    static void noteChange(Parameter& parameter, std::string_view iniFile);
};

}  // namespace tickwork::detail
