#pragma once

#include "reader/document.h"

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tickwork::ini {

/// Appends files, and those that they include, to a document. The limits count over all that one Reader reads.
class Reader {
public:
    explicit Reader(Document& document) : document_(document) {}

    void readFile(const std::string& path);
    /// Includes are relative to the working directory.
    void readString(std::string_view text);

private:
    struct Source;

    std::string load(const std::string& path);
    void account(std::size_t bytes);
    void read(std::string_view text, const std::string& path, std::string_view section);
    void readStatement(std::string_view line, Source& source);
    void openSection(std::string_view heading, Source& source);
    std::uint32_t findOrAddSection(std::string_view name);

    Document& document_;
    std::vector<std::string> openFiles_;
    std::size_t bytesRead_ = 0;
    std::size_t filesRead_ = 0;
    std::size_t entriesRead_ = 0;
};

/// The path as seen from the folder of `file`. An absolute path stays as it is.
std::string resolveBeside(std::string_view file, std::string_view path);

}  // namespace tickwork::ini
