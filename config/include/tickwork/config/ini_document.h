#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace tickwork {

namespace ini {
struct Document;
}

/// A `--key=value` argument.
struct CommandLineEntry {
    std::string key;
    std::string value;
};

/// The sections of some ini files, with the command-line entries that beat them. Immutable and cheap to copy.
/// A Study turns one of its sections into runs.
class IniDocument {
public:
    /// Reads the files in order, and checks their syntax and the inheritance of every section. On the command line,
    /// a per-object option without a pattern gets `**.` in front, if it is declared by now.
    static IniDocument fromFiles(const std::vector<std::string>& paths,
                                 const std::vector<CommandLineEntry>& commandLine = {});
    static IniDocument fromString(std::string_view text, const std::vector<CommandLineEntry>& commandLine = {});

    /// Throws for an unknown or misplaced option in any section or on the command line. Call it after loading the
    /// libraries that declare options of their own.
    void checkOptions() const;

    /// In order of first appearance.
    std::vector<std::string> sectionNames() const;
    /// The sections that are searched when this one is chosen, in order. An unknown name is an error.
    std::vector<std::string> chain(std::string_view section) const;

private:
    friend class Study;
    explicit IniDocument(std::shared_ptr<const ini::Document> document) : document_(std::move(document)) {}

    std::shared_ptr<const ini::Document> document_;
};

}  // namespace tickwork
