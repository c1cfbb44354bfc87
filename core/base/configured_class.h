#pragma once

#include <tickwork/config/blame.h>
#include <tickwork/model/registry.h>

namespace tickwork::detail {

/// The registered class that an option names. An unknown name is blamed on the option's line.
template <class Base>
const ClassRegistration& findConfiguredClass(const Config& config, const Option& option) {
    const std::string name = *config.getString(option);
    return *blameOption(config, option, [&] { return &ClassRegistration::find<Base>(name); });
}

}  // namespace tickwork::detail
