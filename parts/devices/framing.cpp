#include "devices/framing.h"

#include <tickwork/config/error.h>

#include <algorithm>
#include <array>
#include <utility>

namespace tickwork::devices {
namespace {

// These two keep a peer from using up the memory.
constexpr std::size_t longestUndelimitedPiece = 1 << 20;
constexpr std::int64_t longestFrame = 64 << 20;

}  // namespace

void Framing::check() const {
    for (const auto& [name, value] : {std::pair{"frameSize", frameSize}, {"lengthOffset", lengthOffset}}) {
        if (value < 0 || value > longestFrame) throw Error(fmt::format("{} must be from 0 to 64MiB", name));
    }
    if (lengthSize < 0 || lengthSize > 8) throw Error("lengthSize must be from 1 to 8 bytes, or 0 for no length field");
    if (lengthAdjustment < -longestFrame || lengthAdjustment > longestFrame) {
        throw Error("lengthAdjustment must be from -64MiB to 64MiB");
    }
    if (lengthByteOrder != "big" && lengthByteOrder != "little") {
        throw Error(fmt::format("lengthByteOrder is '{}', and must be big or little", lengthByteOrder));
    }
    if (lengthSize == 0 && (lengthOffset != 0 || lengthAdjustment != 0)) {
        throw Error("lengthOffset and lengthAdjustment describe a length field, so lengthSize must be set too");
    }
    if (idleGap < Duration{} || idleGap == Duration::never()) throw Error("idleGap must be finite and not negative");
    if (std::ranges::count(std::array{!delimiter.empty(), frameSize > 0, lengthSize > 0}, true) > 1) {
        throw Error("set only one of delimiter, frameSize and lengthSize");
    }
}

std::optional<std::int64_t> Framing::measure(std::string_view bytes, std::size_t searched) const {
    if (frameSize > 0) return frameSize;
    if (lengthSize == 0) {
        const std::size_t found = delimiter.empty() ? std::string_view::npos : bytes.find(delimiter, searched);
        if (found == std::string_view::npos) return std::nullopt;
        return static_cast<std::int64_t>(found + delimiter.size());
    }
    const std::int64_t header = lengthOffset + lengthSize;
    if (std::ssize(bytes) < header) return std::nullopt;
    std::string field{bytes.substr(lengthOffset, lengthSize)};
    if (lengthByteOrder == "little") std::ranges::reverse(field);
    std::int64_t length = 0;
    for (const char byte : field) length = std::min(length * 256 + static_cast<unsigned char>(byte), 4 * longestFrame);
    const std::int64_t size = header + length + lengthAdjustment;
    return size >= header && size <= longestFrame ? size : 0;
}

std::string Framing::cut(std::string& unfinished, std::string bytes, const Consumer& give) const {
    if (!isSet()) return give(std::move(bytes), 0), "";
    // A delimiter may have begun in the earlier bytes.
    std::size_t searched = unfinished.size() - std::min(unfinished.size(), delimiter.size());
    unfinished += bytes;
    std::string_view rest = unfinished;
    while (const std::optional<std::int64_t> size = measure(rest, std::exchange(searched, 0))) {
        if (*size < 1) {
            unfinished.clear();
            return "a length field gives an impossible size, so the bytes that have come are dropped";
        }
        if (*size > std::ssize(rest)) break;
        give(std::string{rest.substr(0, *size)}, rest.size() - *size);
        rest.remove_prefix(*size);
    }
    unfinished.erase(0, unfinished.size() - rest.size());
    return !isBySize() && unfinished.size() > longestUndelimitedPiece ? flush(unfinished, give) : "";
}

std::string Framing::flush(std::string& unfinished, const Consumer& give) const {
    std::string rest = std::exchange(unfinished, {});
    if (rest.empty()) return {};
    if (isBySize()) return "a frame has ended before it was complete, so it is dropped";
    give(std::move(rest), 0);
    return {};
}

}  // namespace tickwork::devices
