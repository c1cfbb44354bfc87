#pragma once

#include <string_view>

namespace tickwork::detail {

/// With std::equal_to<>, lets a table of strings be searched for a view.
struct TextHash : std::hash<std::string_view> {
    using is_transparent = void;
};

}  // namespace tickwork::detail
