#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <tickwork/config/error.h>

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tickwork::detail {

/// The choice of that name. An unknown name is an error that gives the nearest, or else all.
template <class T>
T choose(std::string_view kind, std::string_view name, std::initializer_list<std::pair<std::string_view, T>> choices) {
    std::vector<std::string> names;
    for (const auto& [known, choice] : choices) {
        if (known == name) return choice;
        names.emplace_back(known);
    }
    const std::string nearest = suggestNames(name, names);
    throw Error(fmt::format("unknown {} '{}'{}", kind, name,
                            nearest.empty() ? fmt::format("; known: {}", fmt::join(names, ", ")) : nearest));
}

}  // namespace tickwork::detail
