#pragma once

#include <tickwork/config/config.h>
#include <tickwork/config/error.h>
#include <tickwork/model/registry.h>

namespace tickwork::detail {

/// The registered class that an option names. An unknown name is blamed on the option's line.
template <class Base>
const ClassRegistration& findConfiguredClass(const Config& config, const Option& option) {
    const std::string name = *config.getString(option);
    try {
        return ClassRegistration::find<Base>(name);
    } catch (const Error& error) {
        if (const Entry* entry = config.find(option)) entry->fail(error.what());
        throw;
    }
}

}  // namespace tickwork::detail
