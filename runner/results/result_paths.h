#pragma once

#include <tickwork/config/config.h>

#include <optional>
#include <string>
#include <string_view>

namespace tickwork::detail {

/// The files that a run's configuration asks for.
struct ResultPaths {
    /// Throws if two of them are the same.
    ResultPaths(const Config& run, std::string_view suffix);

    std::optional<std::string> scalars;
    std::optional<std::string> vectors;
    std::optional<std::string> csv;
    std::optional<std::string> trace;
};

/// Everything before the last dot of the file's name.
std::string_view withoutExtension(std::string_view path);
std::string insertBeforeExtension(std::string_view path, std::string_view text);

/// The text of an iteration variable without the quotes of a string.
std::string_view withoutQuotes(std::string_view text);
/// The longest start of the text that has at most `bytes` bytes and splits no UTF-8 character.
std::string_view startOfText(std::string_view text, std::size_t bytes);

}  // namespace tickwork::detail
