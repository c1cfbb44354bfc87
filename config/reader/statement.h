#pragma once

#include <string_view>

namespace tickwork::ini {

/// A heading or an entry. The texts are trimmed and point into the line.
struct Statement {
    enum class Kind { Invalid, Heading, Entry };

    Kind kind = Kind::Invalid;
    std::string_view name = {};
    std::string_view value = {};
};

/// Takes a trimmed logical line of any length, without comments.
Statement parseStatement(std::string_view line);

}  // namespace tickwork::ini
