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
        const std::string_view value = entry.value;
        if (value.find(" ;") != npos || value.find("\t;") != npos) {
            entry.fail(
                "the ; may start a comment or belong to the value; start a comment with #, or put the value in "
                "double quotes");
        }
        if (value.size() > 1 && value.starts_with('\'') && value.ends_with('\'')) {
            entry.fail("the single quotes may enclose the value or belong to it; enclose it in double quotes");
        }
        if (value.starts_with("~/")) {
            entry.fail("the ~ may be the home folder or a folder of that name; write the whole path, or ./~/");
        }
    }
    return entry.value;
}

}  // namespace tickwork::ini
