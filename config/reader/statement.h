#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tickwork::ini {

/// A heading or an entry. The texts are trimmed.
struct Statement {
    enum class Kind { Heading, Entry };

    Kind kind = Kind::Entry;
    std::string name = {};
    std::string value = {};
};

/// Takes a trimmed logical line of any length, without comments. Gives nothing if it is neither kind.
std::optional<Statement> parseStatement(std::string_view line);

}  // namespace tickwork::ini
