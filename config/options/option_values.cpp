#include "options/option_values.h"

namespace tickwork::ini {

std::string readString(const Entry& entry) {
    if (entry.value.starts_with('"')) return readValue(entry, [](const Value& value) { return value.toString(); });
    // At either end, these were meant as plain quotes or spaces and would become part of a name. Prose may keep them.
    if (entry.key != "description" && !entry.key.ends_with("-label")) {
        for (const std::string_view lookalike : {"\u00A0", "\u200B", "\u201C", "\u201D", "\u201E", "\u2018"}) {
            if (entry.value.starts_with(lookalike) || entry.value.ends_with(lookalike))
                entry.fail(describeLookalike(lookalike));
        }
    }
    return entry.value;
}

}  // namespace tickwork::ini
