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

/// For a catch block: throws a LocatedError with the exception at hand nested in it, unless that is one already.
[[noreturn]] void rethrowAt(std::string_view place);

}  // namespace tickwork::detail
