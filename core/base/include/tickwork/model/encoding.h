#pragma once

#include <tickwork/model/time.h>

#include <cereal/cereal.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/vector.hpp>

#include <cstring>
#include <string>
#include <string_view>

// Messages leave the process in recordings and between MPI ranks. cereal walks their fields; the two archives here
// keep the bytes in a string, where cereal's own would need a stream for each message.

namespace tickwork {
namespace detail {

[[noreturn]] void throwEncodingCutShort();

inline void takeBytes(std::string_view& bytes, void* to, std::size_t size) {
    if (size > bytes.size()) throwEncodingCutShort();
    if (size > 0) std::memcpy(to, bytes.data(), size);
    bytes.remove_prefix(size);
}

struct Encoder : cereal::OutputArchive<Encoder, cereal::AllowEmptyClassElision> {
    explicit Encoder(std::string& out) : OutputArchive(this), bytes(out) {}
    void transfer(const void* data, std::size_t size) { bytes.append(static_cast<const char*>(data), size); }
    std::string& bytes;
};

struct Decoder : cereal::InputArchive<Decoder, cereal::AllowEmptyClassElision> {
    explicit Decoder(std::string_view& in) : InputArchive(this), bytes(in) {}
    void transfer(void* data, std::size_t size) { takeBytes(bytes, data, size); }
    std::string_view& bytes;
};

template <class A>
concept Archive = std::same_as<A, Encoder> || std::same_as<A, Decoder>;

template <class T>
concept PlainValue =
    std::is_arithmetic_v<T> || std::is_enum_v<T> || std::same_as<T, Duration> || std::same_as<T, SimTime>;

template <Archive A, class T>
requires(PlainValue<T> && !std::is_enum_v<T>) void serialize(A& archive, T& value) {
    archive.transfer(&value, sizeof value);
}

template <Archive A, class T>
void serialize(A& archive, cereal::NameValuePair<T>& field) {
    archive(field.value);
}

template <Archive A, class T>
void serialize(A& archive, cereal::BinaryData<T>& block) {
    archive.transfer(block.data, block.size);
}

template <Archive A, class T>
void serialize(A& archive, cereal::SizeTag<T>& count) {
    archive(count.size);
    // A damaged count must not reserve more memory than the input could fill.
    if constexpr (std::same_as<A, Decoder>) {
        if (count.size > archive.bytes.size()) throwEncodingCutShort();
    }
}

}  // namespace detail
}  // namespace tickwork

CEREAL_SETUP_ARCHIVE_TRAITS(tickwork::detail::Decoder, tickwork::detail::Encoder)

namespace tickwork {
namespace detail {

// cereal's own test accepts a standard container of anything, and then fails to compile.
template <class T>
inline constexpr bool isEncodable =
    PlainValue<T> || std::same_as<T, std::string> || cereal::traits::has_member_serialize<T, Encoder>::value ||
    cereal::traits::has_member_save<T, Encoder>::value;
template <class T>
inline constexpr bool isEncodable<std::vector<T>> = isEncodable<T>&& std::is_default_constructible_v<T>;
template <class T>
inline constexpr bool isEncodable<std::optional<T>> = isEncodable<T>&& std::is_default_constructible_v<T>;
template <class T, std::size_t Size>
inline constexpr bool isEncodable<std::array<T, Size>> = isEncodable<T>;
template <class First, class Second>
inline constexpr bool isEncodable<std::pair<First, Second>> = isEncodable<First>&& isEncodable<Second>;

}  // namespace detail

/// A number, an enum, a time, a string; a vector, array, optional or pair of such; or a class with a default
/// constructor and cereal's member `void serialize(auto& archive) { archive(field1, field2); }`.
template <class T>
concept Encodable = detail::isEncodable<T> && std::is_default_constructible_v<T>;

/// Appends the value to `bytes`, in the byte order of this machine.
template <Encodable T>
void encode(std::string& bytes, const T& value) {
    if constexpr (detail::PlainValue<T>) {
        bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else {
        detail::Encoder{bytes}(value);
    }
}

/// Consumes a value from the front of `bytes`. Too few bytes are an Error.
template <Encodable T>
T decode(std::string_view& bytes) {
    T value{};
    if constexpr (detail::PlainValue<T>) {
        detail::takeBytes(bytes, &value, sizeof value);
    } else {
        detail::Decoder{bytes}(value);
    }
    return value;
}

}  // namespace tickwork
