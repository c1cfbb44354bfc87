#include "reader/reader.h"

#include "ini_limits.h"
#include "reader/logical_lines.h"
#include "reader/statement.h"
#include "text.h"

#include <tickwork/config/input_cache.h>
#include <tickwork/config/option.h>

#include <algorithm>
#include <filesystem>
#include <system_error>

namespace tickwork::ini {
namespace {

void refuseLookalikes(std::string_view text) {
    if (const std::string lookalike = describeLookalike(text); !lookalike.empty()) fail("{}", lookalike);
}

/// In `result-dir = run#1`, the `#` may start a comment or belong to the name.
void refuseCutName(const Statement& entry, std::string_view wholeLine) {
    const std::size_t mark = wholeLine.find('#');
    if (mark == npos || mark + 1 == wholeLine.size() || entry.value.starts_with('"')) return;
    if (isSpace(wholeLine[mark - 1]) || isSpace(wholeLine[mark + 1])) return;
    const Option* option = Option::find(entry.name);
    if (option != nullptr &&
        (option->spec().type == OptionType::String || option->spec().type == OptionType::Filename)) {
        fail("the # may start a comment or belong to the value; put a blank before a comment, or the value in quotes");
    }
}

bool isSectionName(std::string_view name) {
    if (name.empty() || (isAscii(name.front()) && !isNameStart(name.front()))) return false;
    return std::all_of(name.begin(), name.end(),
                       [](char c) { return isNamePart(c) || c == '-' || c == '@' || !isAscii(c); });
}

}  // namespace

/// One file while it is being read.
struct Reader::Source {
    std::shared_ptr<const std::string> path;
    LogicalLines lines;
    std::string section;
    std::map<std::uint32_t, int> headingLines = {};

    Location location() const { return {Location::Origin::File, path, lines.number()}; }
    [[noreturn]] void fail(std::string_view cause) const {
        ini::fail("{}: \"{}\": {}", location().str(), excerpt(trim(lines.text())), cause);
    }
};

std::string resolveBeside(std::string_view file, std::string_view path) {
    if (path.starts_with('/')) return std::string{path};
    return std::string{file.substr(0, file.rfind('/') + 1)}.append(path);
}

void Reader::readFile(const std::string& path) { read(load(path), path, generalSection); }

void Reader::readString(std::string_view text) {
    account(text.size());
    read(text, "<string>", generalSection);
}

void Reader::account(std::size_t bytes) {
    bytesRead_ += bytes;
    if (bytesRead_ > limits::totalBytes) {
        fail("the ini text, with all that it includes, is larger than the limit of {} MiB",
             limits::totalBytes / limits::mebibyte);
    }
}

std::string Reader::load(const std::string& path) {
    if (openFiles_.size() > limits::includeDepth)
        fail("includes are nested deeper than the limit of {}", limits::includeDepth);
    if (++filesRead_ > limits::filesRead)
        fail("files are included more often than the limit of {} times", limits::filesRead);
    for (const std::string& open : openFiles_) {
        std::error_code missing;
        if (std::filesystem::equivalent(open, path, missing))
            fail("'{}' includes itself, directly or through other files", excerpt(path));
    }

    std::string text = readInputFile(path, "ini file", limits::fileBytes / limits::mebibyte);
    account(text.size());
    return text;
}

void Reader::read(std::string_view text, const std::string& path, std::string_view section) {
    const auto splitLines = [&] {
        try {
            return LogicalLines{text};
        } catch (const Error& error) {
            fail("{}:1: {}", path, error.what());
        }
    };
    Source source{std::make_shared<const std::string>(path), splitLines(), std::string{section}};
    openFiles_.push_back(path);
    while (source.lines.advance()) {
        const std::string_view line = blame(source, [&] { return source.lines.withoutComments(); });
        if (const auto name = findIncludedName(line)) {
            if (name->find("${") != npos) source.fail("an include cannot use variables");
            const std::string included = resolveBeside(path, *name);
            read(blame(source, [&] { return load(included); }), included, source.section);
        } else {
            blame(source, [&] { readStatement(line, source); });
        }
    }
    for (const auto& [number, line] : source.lines.getLinesInComments()) {
        document_.linesInComments.push_back({line, {}, {Location::Origin::File, source.path, number}});
    }
    openFiles_.pop_back();
}

void Reader::readStatement(std::string_view line, Source& source) {
    std::optional<Statement> parsed = parseStatement(line);
    if (!parsed) {
        refuseLookalikes(line);
        if (line.starts_with('[')) fail("a heading must end in ], and a comment after it starts with #");
        fail("expected 'key = value', a [heading] or 'include file'{}",
             source.lines.isIndented() ? "; there is no entry just above for this indented line to continue" : "");
    }
    Statement& statement = *parsed;
    if (statement.kind == Statement::Kind::Heading) {
        openSection(statement.name, source);
        return;
    }
    refuseLookalikes(statement.name);
    if (statement.name.empty()) fail("the key before = is missing");
    if (statement.name.find('\n') != npos) fail("the first of these lines has no =");
    refuseCutName(statement, trimRight(source.lines.text()));
    if (++entriesRead_ > limits::entries) fail("there are more entries than the limit of {}", limits::entries);
    const std::uint32_t section = findOrAddSection(source.section);
    document_.sections[section].entries.push_back(
        {std::move(statement.name), std::move(statement.value), source.location()});
}

void Reader::openSection(std::string_view heading, Source& source) {
    refuseLookalikes(heading);
    if (takePrefix(heading, "Config ")) heading = trimLeft(heading);
    if (!isSectionName(heading)) {
        fail("a section's name starts with a letter or _, and goes on with letters, digits, _, - or @");
    }
    const auto [first, isNew] = source.headingLines.emplace(findOrAddSection(heading), source.lines.number());
    if (!isNew) fail("section {} was already opened on line {} of this file", excerpt(heading), first->second);
    source.section = heading;
}

std::uint32_t Reader::findOrAddSection(std::string_view name) {
    if (const auto place = document_.sectionNumbers.find(name); place != document_.sectionNumbers.end())
        return place->second;
    if (document_.sections.size() == limits::sections)
        fail("there are more sections than the limit of {}", limits::sections);
    const auto number = static_cast<std::uint32_t>(document_.sections.size());
    document_.sections.push_back({std::string{name}});
    document_.sectionNumbers.emplace(name, number);
    return number;
}

}  // namespace tickwork::ini
