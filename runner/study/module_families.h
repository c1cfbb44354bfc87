#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

namespace tickwork::detail {

/// Tells which modules are alike: the elements of a vector, and those whose names differ only in a number.
class ModuleFamilies {
public:
    /// Up to this many similar modules are shown one by one. Names such as ipv4 and ipv6 are too few to be a family.
    static constexpr std::size_t few = 4;

    /// Add all paths before asking.
    void add(std::string_view path);
    /// "Net.host[*].link_*" for "Net.host[7].link_12". A path stands for itself if there is none like it.
    std::string patternOf(std::string_view path) const;

private:
    /// By the name with stars for its numbers: enough of the names to tell that they are many.
    std::unordered_map<std::string, std::unordered_set<std::string>> numberedNames_;
};

/// The number of the module's ancestors.
std::size_t depthOf(std::string_view path);
/// The sum of the numbers in a path. When modules are sorted by it, a thousand hosts do not crowd out the one server.
double sumNumbersIn(std::string_view path);

}  // namespace tickwork::detail
