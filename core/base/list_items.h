#pragma once

#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace tickwork::detail {

/// The items of a list such as `a, b` or `"a, b"`, without the blanks around them.
inline std::vector<std::string> splitListItems(std::string_view text) {
    std::vector<std::string> items;
    boost::split(items, text, [](char c) { return c == ','; });
    for (std::string& item : items) boost::trim_if(item, [](char c) { return c == ' ' || c == '\t' || c == '"'; });
    std::erase(items, "");
    return items;
}

}  // namespace tickwork::detail
