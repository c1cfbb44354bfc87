#pragma once

#include <fmt/format.h>

namespace tickwork::detail {

/// The text of an fmt::format_string. Old versions of fmt have only the conversion, and new ones deprecate it.
fmt::string_view textOfFormat(const auto& format) {
    if constexpr (requires { format.get(); }) {
        return format.get();
    } else {
        return format;
    }
}

}  // namespace tickwork::detail
