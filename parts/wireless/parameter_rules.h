#pragma once

#include <tickwork/config/error.h>
#include <tickwork/model/param.h>

#include <cmath>
#include <string_view>

namespace tickwork::wireless {

/// Throws an error that gives the parameter's value and the place where it was set, unless the value `obeys` the rule.
inline void requireRule(const Parameter& parameter, bool obeys, std::string_view rule) {
    if (obeys) return;
    throw Error(
        fmt::format("{} is {}, from {}; {}", parameter.getFullPath(), parameter.str(), parameter.getSource(), rule));
}

inline void requireFinite(std::initializer_list<const Param<double>*> parameters) {
    for (const Param<double>* parameter : parameters) {
        requireRule(*parameter, std::isfinite((*parameter)()), "it must be a finite number");
    }
}

}  // namespace tickwork::wireless
