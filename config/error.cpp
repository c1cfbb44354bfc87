#include <tickwork/config/error.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <set>

namespace tickwork {
namespace {

bool isSameLetter(char a, char b) {
    return std::tolower(static_cast<unsigned char>(a)) == std::tolower(static_cast<unsigned char>(b));
}

std::size_t editDistance(std::string_view from, std::string_view to) {
    std::vector<std::size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), std::size_t{0});
    for (const char letter : from) {
        std::size_t diagonal = row[0]++;
        for (std::size_t i = 0; i < to.size(); ++i) {
            const std::size_t replaced = diagonal + (isSameLetter(letter, to[i]) ? 0 : 1);
            diagonal = row[i + 1];
            row[i + 1] = std::min({replaced, row[i] + 1, diagonal + 1});
        }
    }
    return row.back();
}

}  // namespace

std::string suggestNames(std::string_view unknown, const std::vector<std::string>& candidates) {
    constexpr std::size_t longestName = 200;
    constexpr std::size_t mostSuggestions = 3;
    if (unknown.size() > longestName) return {};

    const std::size_t tolerance = std::max<std::size_t>(2, unknown.size() / 3);
    std::set<std::pair<std::size_t, std::string_view>> close;
    for (const std::string& candidate : candidates) {
        if (candidate.size() > longestName) continue;
        const std::size_t distance = editDistance(unknown, candidate);
        const bool isPart = unknown.size() > 3 && candidate.find(unknown) != std::string::npos;
        if (distance <= tolerance || isPart) close.emplace(std::min(distance, tolerance + 1), candidate);
    }

    std::string text;
    std::size_t count = 0;
    for (const auto& [distance, name] : close) {
        if (count == mostSuggestions || distance > close.begin()->first + 1) break;
        text.append(count++ == 0 ? "; did you mean '" : " or '").append(name).append("'");
    }
    return text.empty() ? text : text + "?";
}

}  // namespace tickwork
