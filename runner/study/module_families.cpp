#include "module_families.h"

#include <algorithm>

namespace tickwork::detail {
namespace {

constexpr std::string_view decimalDigits = "0123456789";

std::string starNumbers(std::string_view name) {
    std::string starred;
    for (const char c : name) {
        if (decimalDigits.find(c) == std::string_view::npos) {
            starred += c;
        } else if (!starred.ends_with('*')) {
            starred += '*';
        }
    }
    return starred;
}

/// Calls `use(name, hasIndex)` for each part of a path.
void forEachPathPart(std::string_view path, const auto& use) {
    for (std::size_t begin = 0; begin < path.size();) {
        const std::string_view part = path.substr(begin, path.find('.', begin) - begin);
        use(part.substr(0, part.find('[')), part.ends_with(']'));
        begin += part.size() + 1;
    }
}

bool isNumberedName(std::string_view name) { return name.find_first_of(decimalDigits) != std::string_view::npos; }

}  // namespace

void ModuleFamilies::add(std::string_view path) {
    forEachPathPart(path, [this](std::string_view name, bool /*hasIndex*/) {
        if (!isNumberedName(name)) return;
        std::unordered_set<std::string>& names = numberedNames_[starNumbers(name)];
        if (names.size() <= few) names.emplace(name);
    });
}

std::string ModuleFamilies::patternOf(std::string_view path) const {
    std::string pattern;
    forEachPathPart(path, [&](std::string_view name, bool hasIndex) {
        if (!pattern.empty()) pattern += '.';
        const auto names = isNumberedName(name) ? numberedNames_.find(starNumbers(name)) : numberedNames_.end();
        pattern += names != numberedNames_.end() && names->second.size() > few ? names->first : name;
        if (hasIndex) pattern += "[*]";
    });
    return pattern;
}

std::size_t depthOf(std::string_view path) {
    return static_cast<std::size_t>(std::count(path.begin(), path.end(), '.'));
}

double sumNumbersIn(std::string_view path) {
    double sum = 0;
    double number = 0;
    for (const char c : path) {
        const bool isDigit = c >= '0' && c <= '9';
        if (!isDigit) sum += number;
        number = isDigit ? 10 * number + (c - '0') : 0;
    }
    return sum + number;
}

}  // namespace tickwork::detail
