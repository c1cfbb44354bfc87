#include "located_error.h"

#include <cxxabi.h>
#include <fmt/format.h>
#include <boost/core/demangle.hpp>

#include <exception>
#include <string>

namespace tickwork::detail {

void rethrowAt(std::string_view place) {
    const auto locate = [place](std::string_view cause) {
        return LocatedError{place.empty() ? std::string{cause} : fmt::format("{} ({})", cause, place)};
    };
    try {
        throw;
    } catch (const LocatedError&) {
        throw;
    } catch (const EndOfSimulation&) {
        throw locate("endSimulation() can only be called while the network is initialised or runs");
    } catch (const std::bad_alloc&) {
        std::throw_with_nested(locate("out of memory"));
    } catch (const std::exception& error) {
        std::throw_with_nested(locate(error.what()));
    } catch (...) {
        const std::string type = boost::core::demangle(abi::__cxa_current_exception_type()->name());
        std::throw_with_nested(locate(fmt::format("an exception of type {} was thrown", type)));
    }
}

}  // namespace tickwork::detail
