#include "obstacles.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace tickwork::detail {

void Obstacles::add(std::string reason, std::string path) {
    constexpr std::size_t mostPlacesShown = 20;
    Places& places = byReason[std::move(reason)];
    if (path.empty() || std::ranges::find(places.first, path) != places.first.end()) return;
    if (places.count++ < mostPlacesShown) places.first.push_back(std::move(path));
}

void Obstacles::merge(const Obstacles& other) {
    for (const auto& [reason, places] : other.byReason) {
        byReason.try_emplace(reason);
        for (const std::string& path : places.first) add(reason, path);
        byReason[reason].count += places.count - places.first.size();
    }
}

std::string Obstacles::str() const {
    std::string text;
    for (const auto& [reason, places] : byReason) {
        const std::uint64_t unnamed = places.count - places.first.size();
        text += fmt::format("\n  {}{}{}{}", fmt::join(places.first, ", "), unnamed > 0 ? " and others" : "",
                            places.count > 0 ? ": " : "", reason);
    }
    return text;
}

}  // namespace tickwork::detail
