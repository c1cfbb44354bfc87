#include "reader/logical_lines.h"

#include "options/keys.h"
#include "text.h"

#include <algorithm>

namespace tickwork::ini {
namespace {

std::size_t indentationOf(std::string_view line) {
    constexpr std::size_t tabWidth = 4;
    std::size_t column = 0;
    for (const char c : takeWhile(line, [](char next) { return next == ' ' || next == '\t'; })) {
        column += c == '\t' ? tabWidth - column % tabWidth : 1;
    }
    return column;
}

bool isBlankOrComment(std::string_view line) {
    line = trimLeft(line);
    return line.empty() || line.front() == '#' || line.front() == ';';
}

std::string_view cutComment(std::string_view part) {
    if (isBlankOrComment(part)) return {};
    for (std::size_t i = 0; i < part.size(); ++i) {
        if (part[i] == '#') return part.substr(0, i);
        if (part[i] == '"') i = findClosingQuote(part, i);
        if (i == npos) {
            const std::string lookalike = describeLookalike(part);
            fail("a string is still open at the end of the line; {}",
                 lookalike.empty() ? "close it, or end the line with \\ to continue it" : lookalike);
        }
    }
    return part;
}

/// True for a line that is far more likely a statement of its own than the rest of a value.
bool looksLikeStatement(std::string_view line) {
    line = trim(line);
    if (findIncludedName(line) || line.starts_with("[Config ") || line.starts_with("[General]")) return true;
    const std::string_view key =
        takeWhile(line, [](char c) { return !isSpace(c) && c != '=' && c != '"' && c != '$'; });
    line = trimLeft(line);
    const bool assigns = takePrefix(line, "=") && !line.starts_with('=') && !line.starts_with('~');
    return assigns && !key.empty() && isNamePart(key.back()) && !key.starts_with('#') && !key.starts_with(';') &&
           (key.find('.') != npos || findOptionScope(key));
}

}  // namespace

std::optional<std::string_view> findIncludedName(std::string_view line) {
    if (!takePrefix(line, "include") || line.empty() || !isSpace(line.front())) return std::nullopt;
    return trimLeft(line);
}

LogicalLines::LogicalLines(std::string_view text) : rest_(text) {
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") || text.find('\0') != npos) {
        fail("the file is saved as UTF-16 or UTF-32, or is not text; save it as UTF-8");
    }
    text = trimRight(text);
    for (std::size_t place = text.find('\r'); place != npos; place = text.find('\r', place + 1)) {
        if (text[place + 1] == '\n' || text[place + 1] == '\r') continue;
        fail("lines end in a carriage return alone; save the file with LF or CRLF line ends");
    }
}

bool LogicalLines::isIndented() const { return indentationOf(line_) > 0; }

std::string_view LogicalLines::takePhysicalLine() {
    // Joining files with cat leaves byte order marks on later lines too.
    takePrefix(rest_, "\xEF\xBB\xBF");
    std::string_view line = rest_.substr(0, rest_.find('\n'));
    rest_.remove_prefix(std::min(line.size() + 1, rest_.size()));
    if (!line.empty() && isControl(line.back())) line.remove_suffix(1);
    ++linesTaken_;
    return line;
}

void LogicalLines::join() {
    line_ = takePhysicalLine();
    number_ = linesTaken_;
    hasJudgedJoin_ = joinsStatement_ = false;
    while (true) {
        if (line_.ends_with('\\')) {
            line_.pop_back();
            if (rest_.empty()) return;
            append(takePhysicalLine());
            continue;
        }
        if (isBlankOrComment(line_) || trimLeft(line_).starts_with('[') || findIncludedName(trim(line_))) return;
        const std::string_view next = rest_.substr(0, rest_.find('\n'));
        if (indentationOf(next) <= indentationOf(line_) || trimLeft(next).empty()) return;
        line_ += '\n';
        append(takePhysicalLine());
    }
}

void LogicalLines::append(std::string_view next) {
    if (!hasJudgedJoin_ && looksLikeStatement(next)) {
        hasJudgedJoin_ = true;
        // An apostrophe is more likely a part of a description than the start of a string.
        constexpr char end = '\0';
        std::string above = line_ + end;
        std::erase(above, '\'');
        const std::string_view last = std::string_view{above}.substr(above.rfind('\n') + 1);
        if (isBlankOrComment(last) || findOutsideBrackets(last, "#") != npos) {
            linesInComments_.emplace_back(linesTaken_, trim(next));
        } else {
            // Before the `=` the line can only go on with the key, and within brackets or quotes with the value.
            joinsStatement_ = above.find('=') != npos && findOutsideBrackets(above, {&end, 1}) != npos;
        }
    }
    line_ += next;
}

bool LogicalLines::advance() {
    while (!rest_.empty()) {
        join();
        // The mark of a dialect is not just a comment, so the caller gets to see it.
        const bool marksDialect = line_.starts_with("#%") && line_.find("old-wildcards") != npos;
        if (!isBlankOrComment(line_) || marksDialect) return true;
    }
    return false;
}

std::string_view LogicalLines::withoutComments() {
    if (line_.starts_with('#')) fail("the old meaning of wildcards is not supported; write ** where * must match dots");
    if (joinsStatement_) {
        fail(
            "a later line looks like an entry of its own, but continues this one, as it is indented deeper or follows "
            "a backslash. To make it an entry, remove that; to make it a part of the value, put the value in quotes");
    }
    stripped_.clear();
    for (std::string_view rest = line_; !rest.empty(); takePrefix(rest, "\n")) {
        stripped_.append(trimRight(cutComment(takeWhile(rest, [](char c) { return c != '\n'; })))).append(1, '\n');
    }
    return trim(stripped_);
}

}  // namespace tickwork::ini
