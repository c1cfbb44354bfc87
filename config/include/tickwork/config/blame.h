#pragma once

#include <tickwork/config/config.h>
#include <tickwork/config/error.h>

namespace tickwork::detail {

/// Runs the action, and hands the message of an Error to `place.fail`, which adds where it happened.
decltype(auto) blame(const auto& place, const auto& action) {
    try {
        return action();
    } catch (const Error& error) {
        place.fail(error.what());
    }
}

/// The place is the entry that sets the option. Without one, the Error stays as it is.
decltype(auto) blameOption(const Config& config, const Option& option, const auto& action) {
    const Entry* entry = config.find(option);
    return entry != nullptr ? blame(*entry, action) : action();
}

}  // namespace tickwork::detail
