#pragma once

#include <gmock/gmock.h>

#include <exception>
#include <string>

namespace support {

/// The message of the exception that `action` throws; a failure if it throws none.
template <class Action>
std::string errorOf(Action&& action) {
    try {
        action();
    } catch (const std::exception& error) {
        return error.what();
    }
    ADD_FAILURE() << "no exception was thrown";
    return {};
}

/// Matches a text that holds every one of `parts`.
template <class... Parts>
auto mentions(const Parts&... parts) {
    return testing::AllOf(testing::HasSubstr(parts)...);
}

}  // namespace support
