#include <tickwork/config/ini_document.h>

#include "options/keys.h"
#include "reader/reader.h"
#include "text.h"

namespace tickwork {
namespace {

/// Sorted by key, and the last value of a repeated key stays.
std::vector<Entry> toEntries(const std::vector<CommandLineEntry>& arguments) {
    std::map<std::string_view, std::string_view> values;
    for (const CommandLineEntry& argument : arguments) values[ini::trim(argument.key)] = ini::trim(argument.value);

    std::vector<Entry> entries;
    for (const auto& [key, value] : values) {
        Entry entry{std::string{key}, std::string{value}, {Location::Origin::CommandLine}};
        if (key.empty()) entry.fail("the key is missing");
        if (value.empty()) entry.fail("the value is missing");
        if (ini::findOptionScope(key) == ini::OmnetppOption::Scope::Object) entry.key.insert(0, "**.");
        entries.push_back(std::move(entry));
    }
    return entries;
}

std::shared_ptr<ini::Document> readDocument(const std::vector<CommandLineEntry>& commandLine, const auto& readText) {
    auto document = std::make_shared<ini::Document>();
    ini::Reader reader{*document};
    readText(reader);
    document->commandLine = toEntries(commandLine);
    document->resolveInheritance();
    return document;
}

}  // namespace

IniDocument IniDocument::fromFiles(const std::vector<std::string>& paths,
                                   const std::vector<CommandLineEntry>& commandLine) {
    auto document = readDocument(commandLine, [&](ini::Reader& reader) {
        for (const std::string& path : paths) reader.readFile(path);
    });
    if (!paths.empty()) {
        document->firstFile = paths.front();
        document->lastFile = paths.back();
    }
    return IniDocument{std::move(document)};
}

IniDocument IniDocument::fromString(std::string_view text, const std::vector<CommandLineEntry>& commandLine) {
    return IniDocument{readDocument(commandLine, [&](ini::Reader& reader) { reader.readString(text); })};
}

void IniDocument::checkOptions() const {
    for (const Entry& entry : document_->commandLine) ini::checkKey(entry);
    for (const ini::Section& section : document_->sections) {
        for (const Entry& entry : section.entries) ini::checkKey(entry);
    }
}

std::vector<std::string> IniDocument::sectionNames() const {
    std::vector<std::string> names;
    for (const ini::Section& section : document_->sections) names.push_back(section.name);
    return names;
}

std::vector<std::string> IniDocument::chain(std::string_view section) const {
    std::vector<std::string> names;
    for (const std::uint32_t number : document_->chainOf(section)) names.push_back(document_->sections[number].name);
    return names;
}

}  // namespace tickwork
