#include "parameter_resolver.h"

#include "parameter_changes.h"

#include <set>

namespace tickwork::detail {

ParameterResolver::ParameterResolver(const RunContext& run)
    : run_(run), hasPlans_(ParameterChanges::arePlanned(run.config)) {}

const Parameter::Info& ParameterResolver::intern(std::string_view name, std::string_view unit, std::string_view doc,
                                                 const std::optional<Expr>& defaultExpression) {
    const auto lock = run_.isSplit() ? std::unique_lock{mutex_} : std::unique_lock<std::mutex>{};
    const std::string_view expression = defaultExpression ? std::string_view{defaultExpression->text} : "";
    scratchKey_.clear();
    for (const std::string_view field : {name, unit, doc, expression}) scratchKey_.append(field).push_back('\0');
    if (const auto found = declarations_.find(scratchKey_); found != declarations_.end()) return found->second;

    Parameter::Info info{Unit{unit}, std::string{doc}, {}};
    try {
        if (defaultExpression) info.defaultExpression = Expression::parse(expression);
    } catch (const Error& error) {
        throw Error(fmt::format("the default \"{}\" of parameter '{}': {}", expression, name, error.what()));
    }
    return declarations_.emplace(scratchKey_, std::move(info)).first->second;
}

std::vector<std::string> ParameterResolver::listNames() const {
    std::set<std::string> names;
    for (const auto& [key, info] : declarations_) names.insert(key.substr(0, key.find('\0')));
    return {names.begin(), names.end()};
}

void ParameterResolver::onConstructed(Module& module, const std::vector<Assign>& assignments) {
    for (const Assign& assignment : assignments) {
        if (findParameter(module, assignment.name) == nullptr) throwNoParameter(module, assignment.name);
    }
    module.forEachMember([](Member& member) {
        if (member.getKind() != MemberKind::Parameter) return;
        auto& parameter = static_cast<Parameter&>(member);
        if (parameter.state_ != Parameter::State::Unresolved) return;
        parameter.resolve();
        parameter.wasReadInBuild_ = false;
        if (parameter.isMutable()) parameter.state_ = Parameter::State::Unread;
    });
}

void ParameterResolver::onBuilding(Module& module) {
    if (hasPlans_) ParameterChanges::plan(module);
}

}  // namespace tickwork::detail
