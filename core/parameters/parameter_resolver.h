#pragma once

#include <tickwork/model/param.h>

#include "network.h"

#include <mutex>
#include <unordered_map>

namespace tickwork::detail {

/// Gives each new module's parameters their values, and keeps one copy of each declaration for all instances.
class ParameterResolver final : public Extension {
public:
    explicit ParameterResolver(const RunContext& run);
    static ParameterResolver& of(const Network& network) { return *network.tree.extensions.find<ParameterResolver>(); }

    const Parameter::Info& intern(std::string_view name, std::string_view unit, std::string_view doc,
                                  const std::optional<Expr>& defaultExpression);
    /// The names of all parameters that have been declared so far, sorted.
    std::vector<std::string> listNames() const;

    /// While a checkpoint is open, this sees each parameter that has just got its value, before anything reads it.
    std::function<void(Parameter&)> adjust;

private:
    void onConstructed(Module& module, const std::vector<Assign>& assignments) override;
    void onBuilding(Module& module) override;

    const RunContext& run_;
    bool hasPlans_;
    std::mutex mutex_;
    /// The key is the name, unit, documentation and default, each followed by a zero byte.
    std::unordered_map<std::string, Parameter::Info> declarations_;
    std::string scratchKey_;
};

}  // namespace tickwork::detail
