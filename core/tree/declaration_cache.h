#pragma once

#include <tickwork/model/param.h>

#include "text_hash.h"

#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

namespace tickwork::detail {

/// Keeps one copy of what the many instances of a module class all declare. Each partition has its own, to need no
/// lock.
class DeclarationCache {
public:
    /// Null once there are so many names that they must be made up as the run goes, and so would pile up here.
    const std::string* internName(std::string_view name);
    const Parameter::Info& internParameter(std::string_view name, std::string_view unit, std::string_view doc,
                                           const std::optional<Expr>& defaultExpression);
    std::vector<std::string> listParameterNames() const;

private:
    std::unordered_set<std::string, TextHash, std::equal_to<>> names_;
    /// By the fields of the declaration, name first, each ended by a zero.
    std::unordered_map<std::string, Parameter::Info> parameters_;
    std::string scratchKey_;
};

}  // namespace tickwork::detail
