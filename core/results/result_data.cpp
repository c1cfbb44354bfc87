#include <tickwork/embedding/result_data.h>
#include <tickwork/extension/result_serialization.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace tickwork {
namespace {

std::size_t countDigitsFrom(std::string_view text, std::size_t start) {
    std::size_t end = start;
    while (end < text.size() && text[end] >= '0' && text[end] <= '9') ++end;
    return end - start;
}

}  // namespace

bool NaturalOrder::operator()(std::string_view a, std::string_view b) const {
    const auto same = static_cast<std::size_t>(std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first - a.begin());
    const std::size_t digitsOfA = countDigitsFrom(a, same);
    const std::size_t digitsOfB = countDigitsFrom(b, same);
    const bool insideNumber = (digitsOfA > 0 && digitsOfB > 0) || (same > 0 && countDigitsFrom(a, same - 1) > 0);
    if (insideNumber && digitsOfA != digitsOfB) return digitsOfA < digitsOfB;
    return a.substr(same, 1) < b.substr(same, 1);
}

void VectorResult::thin() {
    if (count <= static_cast<std::int64_t>(thinnedSize) || samples.empty()) return;

    // Stretches are a power of two long and start at the first sample, so each later one is a union of earlier ones.
    constexpr Ticks stretches = thinnedSize / 4;
    const Ticks start = samples.front().time.ticks();
    int shift = 0;
    while ((samples.back().time.ticks() - start) >> shift >= stretches) ++shift;
    const auto stretchOf = [&](std::size_t i) { return (samples[i].time.ticks() - start) >> shift; };

    std::size_t kept = 0;
    for (std::size_t first = 0, end = 0; first < samples.size(); first = end) {
        std::size_t lowest = first;
        std::size_t highest = first;
        for (const Ticks stretch = stretchOf(first); end < samples.size() && stretchOf(end) == stretch; ++end) {
            if (samples[end].value < samples[lowest].value || std::isnan(samples[lowest].value)) lowest = end;
            if (samples[end].value > samples[highest].value || std::isnan(samples[highest].value)) highest = end;
        }
        std::array chosen{first, std::min(lowest, highest), std::max(lowest, highest), end - 1};
        std::for_each(chosen.begin(), std::unique(chosen.begin(), chosen.end()),
                      [&](std::size_t i) { samples[kept++] = samples[i]; });
    }
    samples.resize(kept);
}

std::string ResultData::toBytes() const { return detail::resultsToBytes(*this); }

ResultData ResultData::fromBytes(std::string_view bytes) { return detail::resultsFromBytes<ResultData>(bytes); }

std::string VectorBatch::toBytes() const { return detail::resultsToBytes(*this); }

VectorBatch VectorBatch::fromBytes(std::string_view bytes) { return detail::resultsFromBytes<VectorBatch>(bytes); }

}  // namespace tickwork
