// The only file that calls inih.
//
// Builds of inih cut long lines and names, split at `:` and strip `;` comments, mostly in silence. So it gets a line
// with those bytes escaped, in pieces that are short enough for any build. The pieces are cut by length alone: it is
// inih that finds the brackets and the `=`.

#include "reader/statement.h"

#include "text.h"

#include <ini.h>

#include <charconv>
#include <optional>
#include <string>

namespace tickwork::ini {
namespace {

/// inih keeps 49 bytes of a name, which must hold the last escape and the marks too.
constexpr std::size_t pieceBytes = 40;
constexpr char escapeMark = '%';
/// Starts a piece that continues a key or a value.
constexpr char resumeMark = '^';
/// Ends a piece that is not the last.
constexpr char cutMark = '~';
/// Follows the cut mark and closes a heading or a key, so that every piece is a legal line.
constexpr std::string_view closers = "]=";
/// inih reports a heading only along with an entry under it. No piece has this key.
constexpr std::string_view probeKey = "~";

bool needsEscape(char c) {
    return !isAscii(c) || isControl(c) || c == ' ' || c == ':' || c == ';' || c == '#' || c == escapeMark ||
           c == resumeMark || c == cutMark;
}

void appendNextPiece(std::string& piece, std::string_view& line) {
    for (; !line.empty() && piece.size() < pieceBytes; line.remove_prefix(1)) {
        if (needsEscape(line.front())) {
            constexpr std::string_view digits = "0123456789abcdef";
            const auto byte = static_cast<unsigned char>(line.front());
            piece.append({escapeMark, digits[byte / 16], digits[byte % 16]});
        } else {
            piece += line.front();
        }
    }
    if (!line.empty()) piece.append(1, cutMark).append(closers);
}

/// Returns whether the text ran up to a cut, and so goes on in the next piece.
bool appendUnescaped(std::string& plain, std::string_view text) {
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i] == cutMark) return true;
        if (text[i] == escapeMark) {
            unsigned char byte = 0;
            std::from_chars(text.data() + i + 1, text.data() + i + 3, byte, 16);
            plain += static_cast<char>(byte);
            i += 2;
        } else if (text[i] != resumeMark) {
            plain += text[i];
        }
    }
    return false;
}

/// What inih made of one piece, still escaped. Nothing if it refuses the piece.
std::optional<Statement> splitPiece(std::string piece) {
    // Some builds pass a line number too, announce a heading without a name, or pass on a name without a value.
    const ini_handler handler = [](void* user, const char* section, const char* name, const char* value, auto...) {
        if (name == nullptr) return 1;
        if (value == nullptr) return 0;
        auto& split = *static_cast<std::optional<Statement>*>(user);
        if (name != probeKey) {
            split = {Statement::Kind::Entry, name, value};
        } else if (!split) {
            split = {Statement::Kind::Heading, section};
        }
        return 1;
    };
    std::optional<Statement> split;
    piece.append(1, '\n').append(probeKey).append(1, '=');
    return ini_parse_string(piece.c_str(), handler, &split) == 0 ? split : std::nullopt;
}

}  // namespace

std::optional<Statement> parseStatement(std::string_view line) {
    Statement whole;
    std::string piece;
    for (std::string_view rest = line; !rest.empty();) {
        appendNextPiece(piece, rest);
        const std::optional<Statement> split = splitPiece(piece);
        if (!split) return std::nullopt;
        whole.kind = split->kind;
        const bool nameGoesOn = appendUnescaped(whole.name, split->name);
        appendUnescaped(whole.value, split->value);
        if (whole.kind == Statement::Kind::Entry) {
            piece.assign(1, resumeMark).append(nameGoesOn ? "" : "=");
        } else if (nameGoesOn) {
            piece.assign(1, '[');
        } else if (whole.name.size() + 2 != line.size()) {
            return std::nullopt;  // inih drops whatever follows a heading.
        }
    }
    return Statement{whole.kind, std::string{trim(whole.name)}, std::string{trim(whole.value)}};
}

}  // namespace tickwork::ini
