#pragma once

#include <tickwork/detail/checkpoint_coding.h>
#include <tickwork/detail/hash_tables.h>
#include <tickwork/model/time.h>

#include <cereal/cereal.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/vector.hpp>

#include <cstring>
#include <limits>
#include <string>
#include <string_view>

// The sink and the source of encoded bytes. The two cereal archives serve classes that have a `serialize` member. They
// work on a string, because cereal's own archives would need a stream for each message.

namespace tickwork::detail {

[[noreturn]] void throwEncodingCutShort();
[[noreturn]] void throwEncodingDamaged(const char* cause);

inline void takeBytes(std::string_view& bytes, void* to, std::size_t size) {
    if (size > bytes.size()) throwEncodingCutShort();
    if (size > 0) std::memcpy(to, bytes.data(), size);
    bytes.remove_prefix(size);
}

__extension__ using WideCount = unsigned __int128;

/// A varint has seven bits of the number in each byte, lowest first. The top bit is set in all bytes but the last.
void appendVarint(std::string& bytes, WideCount number);
WideCount takeVarint(std::string_view& bytes);

/// Limits for one encoded value: how deeply it is nested, and how many of its elements take no bytes.
struct CodingLimits {
    void enter();
    void leave() { --depth; }
    void countEmptyElement();
    int depth = 0;
    int emptyElements = 0;
};

/// The encoding or decoding of one value. All its `serialize` members share an archive, as that remembers class
/// versions and shared pointers. The constructor and the destructor are in the library, so that models need not compile
/// them.
template <class Archive, class Bytes>
struct Coder {
    Coder(Bytes& allBytes, CodingLimits& sharedLimits);
    ~Coder();
    Archive& getArchive();
    Bytes& bytes;
    CodingLimits& limits;
    std::optional<Archive> archive;
};
struct Encoder;
struct Decoder;
using Encoding = Coder<Encoder, std::string>;
using Decoding = Coder<Decoder, std::string_view>;

struct Encoder : cereal::OutputArchive<Encoder, cereal::AllowEmptyClassElision> {
    explicit Encoder(Encoding& writer);
    Encoding& coder;
};

struct Decoder : cereal::InputArchive<Decoder, cereal::AllowEmptyClassElision> {
    explicit Decoder(Decoding& reader);
    /// Refuses a count of elements that the input could not fill, before cereal reserves memory for it.
    void admit(std::size_t count);
    Decoding& coder;
    std::size_t elementsLeft;
};

template <class A>
concept Archive = std::same_as<A, Encoder> || std::same_as<A, Decoder>;

template <class T>
concept PlainValue =
    std::is_arithmetic_v<T> || std::is_enum_v<T> || std::same_as<T, Duration> || std::same_as<T, SimTime>;

template <class T>
using NumberOf = typename std::conditional_t<std::is_enum_v<T>, std::underlying_type<T>, std::type_identity<T>>::type;

/// Appends the bytes of plain values. The x87's long double has ten that count; its padding is written as zeros.
template <class T>
void appendPlain(std::string& bytes, const T* values, std::size_t size) {
    bytes.append(static_cast<const char*>(static_cast<const void*>(values)), size);
    using Element = std::remove_all_extents_t<T>;
    if constexpr (std::numeric_limits<long double>::digits == 64 && (std::same_as<Element, long double> || requires {
                      requires std::same_as<typename Element::rep, long double>;
                  })) {
        constexpr std::size_t used = 10;
        for (std::size_t at = bytes.size() - size; at < bytes.size(); at += sizeof(long double))
            std::memset(&bytes[at + used], 0, sizeof(long double) - used);
    }
}

/// Copies a block of plain values, in the direction of the coder.
template <class T>
void transfer(Encoding& out, const T* values, std::size_t size) {
    appendPlain(out.bytes, values, size);
}
template <class T>
void transfer(Decoding& in, T* values, std::size_t size) {
    if constexpr (std::same_as<NumberOf<std::remove_all_extents_t<T>>, bool>) {
        for (const char byte : in.bytes.substr(0, size)) {
            if (byte != 0 && byte != 1) throwEncodingDamaged("a bool is neither true nor false");
        }
    }
    takeBytes(in.bytes, values, size);
}

template <Archive A, class T>
requires(PlainValue<T> && !std::is_enum_v<T>) void serialize(A& archive, T& value) {
    transfer(archive.coder, &value, sizeof value);
}

template <Archive A, class T>
void serialize(A& archive, cereal::NameValuePair<T>& field) {
    archive(field.value);
}

template <Archive A, class T>
void serialize(A& archive, cereal::BinaryData<T>& block) {
    using Element = std::remove_pointer_t<std::decay_t<T>>;
    transfer(archive.coder, static_cast<Element*>(const_cast<void*>(block.data)), block.size);
}

template <Archive A, class T>
void serialize(A& archive, cereal::SizeTag<T>& count) {
    archive(count.size);
    if constexpr (std::same_as<A, Decoder>) archive.admit(count.size);
}

}  // namespace tickwork::detail

CEREAL_SETUP_ARCHIVE_TRAITS(tickwork::detail::Decoder, tickwork::detail::Encoder)

namespace tickwork::detail {

template <class T>
concept HasSerialize = std::is_class_v<T> &&
    (cereal::traits::has_member_serialize<T, Encoder>::value || cereal::traits::has_member_save<T, Encoder>::value);

/// A checkpoint refuses a hash table here, because cereal would read it back in another order.
template <class T>
requires requires { typename T::hasher; }
void prologue(Encoder& /*archive*/, const T& /*table*/) {
    if (isCodingCheckpoint()) throwOrderLost();
}

template <class Pointer>
concept SharingPointer = std::same_as<Pointer, std::shared_ptr<typename Pointer::element_type>> ||
    std::same_as<Pointer, std::weak_ptr<typename Pointer::element_type>>;

/// These three keep a shared object shared across all values of a checkpoint.
template <SharingPointer Pointer, class T = typename Pointer::element_type>
void prologue(Encoder& /*archive*/, const Pointer& pointer) {
    if (const long owners = pointer.use_count(); owners > 0 && isCodingCheckpoint()) {
        CheckpointCoding::current()->notePointer(std::shared_ptr<T>{pointer}.get(), typeid(T), owners,
                                                 std::same_as<Pointer, std::shared_ptr<T>>, std::is_const_v<T>);
    }
}
template <SharingPointer Pointer, class T = typename Pointer::element_type>
void epilogue(Encoder& archive, const Pointer& pointer) {
    if (pointer.use_count() > 0 && isCodingCheckpoint())
        CheckpointCoding::current()->writeNumber(archive.coder.bytes, std::shared_ptr<T>{pointer}.get(), typeid(T));
}
template <SharingPointer Pointer, class T = typename Pointer::element_type>
void epilogue(Decoder& archive, Pointer& pointer) {
    if (pointer.use_count() == 0 || !isCodingCheckpoint()) return;
    const auto copy = std::const_pointer_cast<std::remove_const_t<T>>(std::shared_ptr<T>{pointer});
    pointer =
        std::static_pointer_cast<T>(CheckpointCoding::current()->readNumber(archive.coder.bytes, copy, typeid(T)));
}

/// cereal calls these two around each value.
template <HasSerialize T>
void prologue(Decoder& archive, const T& /*value*/) {
    archive.coder.limits.enter();
}
template <HasSerialize T>
void epilogue(Decoder& archive, const T& /*value*/) {
    archive.coder.limits.leave();
}

}  // namespace tickwork::detail
