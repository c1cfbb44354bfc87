#pragma once

#include <tickwork/config/error.h>

#include <string_view>

namespace tickwork::detail {

/// An error whose message already says where in the model it happened.
class LocatedError : public Error {
public:
    using Error::Error;
};

/// What endSimulation() throws. It is no std::exception, so that a model's own handlers let it pass.
struct EndOfSimulation {};

/// Call this in a catch block. It adds the place to the message of the current exception, and throws that as a
/// LocatedError with the original nested in it. A LocatedError passes unchanged.
[[noreturn]] void rethrowAt(std::string_view place);

}  // namespace tickwork::detail
