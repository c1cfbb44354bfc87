#include "declaration_cache.h"

#include <tickwork/config/error.h>

#include <set>

namespace tickwork::detail {

const std::string* DeclarationCache::internName(std::string_view name) {
    constexpr std::size_t mostNames = 16384;
    if (const auto found = names_.find(name); found != names_.end()) return &*found;
    return names_.size() < mostNames ? &*names_.emplace(name).first : nullptr;
}

const Parameter::Info& DeclarationCache::internParameter(std::string_view name, std::string_view unit,
                                                         std::string_view doc,
                                                         const std::optional<Expr>& defaultExpression) {
    const std::string_view expression = defaultExpression ? std::string_view{defaultExpression->text} : "";
    scratchKey_.clear();
    for (const std::string_view field : {name, unit, doc, expression}) scratchKey_.append(field).push_back('\0');
    if (const auto found = parameters_.find(scratchKey_); found != parameters_.end()) return found->second;

    Parameter::Info info{Unit{unit}, std::string{doc}, {}};
    try {
        if (defaultExpression) info.defaultExpression = Expression::parse(expression);
    } catch (const Error& error) {
        throw Error(fmt::format("the default \"{}\" of parameter '{}': {}", expression, name, error.what()));
    }
    return parameters_.emplace(scratchKey_, std::move(info)).first->second;
}

std::vector<std::string> DeclarationCache::listParameterNames() const {
    std::set<std::string> names;
    for (const auto& [key, info] : parameters_) names.insert(key.substr(0, key.find('\0')));
    return {names.begin(), names.end()};
}

}  // namespace tickwork::detail
