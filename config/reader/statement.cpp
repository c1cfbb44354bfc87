// The only file that calls inih.
//
// Builds of inih cut long lines and names, split at `:` and strip `;` comments, mostly in silence. So inih never sees
// users' text. It parses an outline of the line, such as `[0]` or `0=1`, in which a digit stands for each stretch
// between the marks that give the line its structure.

#include "reader/statement.h"

#include "text.h"

#include <ini.h>

#include <array>
#include <string>

namespace tickwork::ini {
namespace {

struct Outline {
    explicit Outline(std::string_view line) {
        const bool isBracketed = takePrefix(line, "[");
        const std::size_t mark = isBracketed ? (line.ends_with(']') ? line.size() - 1 : npos) : line.find('=');
        stretches[0] = trim(line.substr(0, mark));
        text = isBracketed ? "[0" : "0";
        if (mark != npos) {
            stretches[1] = trim(line.substr(mark + 1));
            text += isBracketed ? "]" : "=1";
        }
        // inih reports a heading only along with an entry under it.
        if (isBracketed) text += "\n0=1";
    }

    std::string_view stretchFor(const char* digit) const { return stretches[*digit == '0' ? 0 : 1]; }

    std::array<std::string_view, 2> stretches;
    std::string text;
    Statement statement;
};

}  // namespace

Statement parseStatement(std::string_view line) {
    // Some builds pass a line number too, and some make further calls without a name or a value.
    const ini_handler handler = [](void* user, const char* section, const char* name, const char* value, auto...) {
        Outline& outline = *static_cast<Outline*>(user);
        if (name == nullptr || value == nullptr) return 1;
        if (*section != '\0') {
            outline.statement = {Statement::Kind::Heading, outline.stretchFor(section)};
        } else {
            outline.statement = {Statement::Kind::Entry, outline.stretchFor(name), outline.stretchFor(value)};
        }
        return 1;
    };
    Outline outline{line};
    return ini_parse_string(outline.text.c_str(), handler, &outline) == 0 ? outline.statement : Statement{};
}

}  // namespace tickwork::ini
