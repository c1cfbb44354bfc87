#pragma once

#include <tickwork/detail/field_parts.h>

// The bytes are those that cereal's binary archive gives. Recordings and fingerprints depend on them.

namespace tickwork {
namespace detail {

/// A container of plain values in one block of memory, which is encoded by copying that block.
template <class T>
concept PlainBlock = PlainValue<std::remove_pointer_t<decltype(std::data(std::declval<T&>()))>> &&
    OfKind<T, FieldKind::String, FieldKind::Array, FieldKind::List>;

/// Appends the encoded elements of a hash table. They are sorted first, except in a checkpoint.
void appendElements(std::string& bytes, std::vector<std::string>& elements);

/// True on a thread that is encoding a message for the fingerprint.
bool& isCodingFingerprint();

/// Writes the value, or reads it.
template <class T>
void code(Encoding& out, T& wrapped);
template <class T>
void code(Decoding& in, T& wrapped);

/// The part of the work that encoding and decoding share.
template <class T>
void codeContent(auto& coder, T& value) {
    if constexpr (PlainValue<T> || isA<T, std::chrono::duration>)
        transfer(coder, &value, sizeof value);
    else if constexpr (OfKind<T, FieldKind::Opaque>)
        coder.getArchive()(value);
    else if constexpr (PlainBlock<T>)
        transfer(coder, std::data(value), std::size(value) * sizeof value[0]);
    else
        forEachPart(value, [&](auto& part) { return code(coder, part), true; });
}

template <class T>
void code(Encoding& out, T& wrapped) {
    auto& value = unwrap(wrapped);
    using Value = Unwrapped<T>;
    if constexpr (HasFields<Value> && requires { value.forFingerprint(); }) {
        if (isCodingFingerprint()) {
            auto stable = value.forFingerprint();
            return codeContent(out, stable);
        }
    }
    const auto put = [&](auto head) { transfer(out, &head, sizeof head); };
    if constexpr (OfKind<T, FieldKind::Optional>) put(!value);
    if constexpr (OfKind<T, FieldKind::Variant>) put(static_cast<std::int32_t>(value.index()));
    if constexpr (Collection<T> || OfKind<T, FieldKind::String>) put(std::uint64_t{value.size()});
    if constexpr (Collection<T> && !PlainBlock<Value>) out.limits.enter();
    if constexpr (Collection<T> && Unordered<Value>) {
        std::vector<std::string> elements;
        forEachPart(value, [&](auto& element) {
            Encoding alone{elements.emplace_back(), out.limits};
            return code(alone, element), true;
        });
        if (isCodingCheckpoint()) writeLayout(out.bytes, value);
        appendElements(out.bytes, elements);
    } else {
        codeContent(out, value);
    }
    if constexpr (Collection<T> && !PlainBlock<Value>) out.limits.leave();
}

template <class T>
void code(Decoding& in, T& wrapped) {
    auto& value = unwrap(wrapped);
    using Value = Unwrapped<T>;
    const auto take = [&](auto head) { return transfer(in, &head, sizeof head), head; };
    const auto fill = [&](auto& part) {
        const std::size_t before = in.bytes.size();
        if constexpr (Unordered<Value>) {
            Decoding alone{in.bytes, in.limits};
            code(alone, part);
        } else {
            code(in, part);
        }
        if (Collection<T> && in.bytes.size() == before) in.limits.countEmptyElement();
        return true;
    };
    if constexpr (OfKind<T, FieldKind::Optional>) {
        rebuild(value, take(false) ? 0 : 1, fill, HeldTypes<T>{});
    } else if constexpr (OfKind<T, FieldKind::Variant>) {
        const std::uint32_t index = take(std::uint32_t{});
        if (index >= std::variant_size_v<Value>) throwEncodingDamaged("a variant has no such alternative");
        rebuild(value, index, fill, HeldTypes<T>{});
    } else if constexpr (PlainBlock<Value> && !isArray<Value>) {
        const std::uint64_t count = take(std::uint64_t{});
        if (count > in.bytes.size() / sizeof value[0]) throwEncodingCutShort();
        value.resize(count);
        codeContent(in, value);
    } else if constexpr (Collection<T>) {
        const std::uint64_t count = take(std::uint64_t{});
        in.limits.enter();
        if constexpr (Unordered<Value>) {
            isCodingCheckpoint() ? rebuildInOrder(value, TableLayout::read(in.bytes), count, fill, HeldTypes<T>{})
                                 : rebuild(value, count, fill, HeldTypes<T>{});
        } else {
            rebuild(value, count, fill, HeldTypes<T>{});
        }
        in.limits.leave();
        if (value.size() != count) throwEncodingDamaged("a set or map has a key twice");
    } else {
        codeContent(in, value);
    }
    settle(wrapped);
}

/// Lets a `serialize` member hand cereal a class that has TICKWORK_FIELDS.
template <Archive A, HasFields T>
void serialize(A& archive, T& value) {
    code(archive.coder, value);
}

template <class T, class AnyCoder, class Bytes>
void codeWhole(Bytes& bytes, const void* value) {
    T& typed = *static_cast<T*>(const_cast<void*>(value));
    if constexpr (PlainValue<T> && std::same_as<AnyCoder, Encoding>) {
        appendPlain(bytes, &typed, sizeof typed);
    } else {
        CodingLimits limits;
        AnyCoder coder{bytes, limits};
        code(coder, typed);
    }
}

}  // namespace detail

/// A type that can be a field (see docs/fields.md) and has a default constructor.
template <class T>
concept Encodable = detail::isField<T> && std::is_default_constructible_v<T>;

/// Appends the value to `bytes`, in the byte order of this machine.
///
/// `TICKWORK_FIELDS(a, b)` gives the bytes of cereal's `archive(a, b)`, so changing from one to the other keeps
/// fingerprints and recordings. The exception is an unordered container, whose elements the macro sorts by their bytes.
/// Decoding then restores the elements, but not their order of iteration.
template <class T>
requires detail::isField<T>
void encode(std::string& bytes, const T& value) {
    detail::codeWhole<T, detail::Encoding>(bytes, std::addressof(value));
}

/// Consumes a value from the front of `bytes`. Members that are not listed stay as they are. Too few bytes or damaged
/// ones are an Error, which leaves the value valid but partly changed.
///
/// Containers that are nested over 1000 deep are an Error too, as are over a million elements that take no bytes.
template <class T>
requires detail::isField<T>
void decode(std::string_view& bytes, T& value) { detail::codeWhole<T, detail::Decoding>(bytes, std::addressof(value)); }

template <Encodable T>
T decode(std::string_view& bytes) {
    T value{};
    decode(bytes, value);
    return value;
}

}  // namespace tickwork

/// The TICKWORK_FIELDS of a class take precedence over a `serialize` member that it inherits.
template <tickwork::detail::Archive A, tickwork::detail::HasFields T>
struct cereal::specialize<A, T, cereal::specialization::non_member_serialize> {};
