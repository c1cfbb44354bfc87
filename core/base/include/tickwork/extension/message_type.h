#pragma once

#include <tickwork/detail/copyable.h>
#include <tickwork/extension/shape.h>

#include <cstddef>
#include <memory>
#include <string>
#include <type_traits>
#include <typeinfo>
#include <utility>

namespace tickwork {

/// The operations on a message whose type is not known at compile time. Each type has one MessageType.
struct MessageType {
    const std::type_info* info;
    std::size_t size;
    std::size_t alignment;
    bool isTrivial;  ///< Its bytes may be copied in place of moving it, and it needs no destruction.
    /// These two construct a message at `to`. `copy` is null for a move-only type.
    void (*move)(void* to, void* from);
    void (*copy)(void* to, const void* from);
    void (*destroy)(void* message);
    /// These three are null unless the type is Encodable. `construct` makes a default message at `to`.
    const Shape* shape = nullptr;
    void (*construct)(void* to) = nullptr;
    void (*encode)(std::string& bytes, const void* message) = nullptr;
    bool isHashed = false;  ///< Its encoding enters fingerprints and the hashes of recordings.
    /// The message has no pointers, so its bytes can be sent to another process of the same program.
    bool isPlainData = false;

    std::string getName() const;
    /// Throws an Error that names the type, says that `purpose` needs it encoded, and shows how.
    void requireEncodable(std::string_view purpose) const;
};

/// The name of a type as a user would write it, such as "Packet" or "std::string".
std::string nameOfType(const std::type_info& type);

/// Refers to a message of any type, without owning it.
struct MessageView {
    const MessageType* type = nullptr;
    void* data = nullptr;

    /// As FieldView::str, or the name of a type that has no fields.
    std::string str(std::size_t limit = 200) const;
};

namespace detail {

/// What `Input<void>` and `Output<void>` carry.
struct Nothing {
    TICKWORK_FIELDS()
};

template <class T>
using Message = std::conditional_t<std::is_void_v<T>, Nothing, T>;

std::string demangle(const std::type_info& type);
/// The messages whose content enters fingerprints and recordings. A bare map or variant does not. Adding a type here
/// would change the hashes that users have stored.
template <class T, class = HeldTypes<T>>
inline constexpr bool isHashed = false;
template <class T, class... Parts>
inline constexpr bool isHashed<T, Types<Parts...>> =
    PlainValue<T> || OfKind<T, FieldKind::String, FieldKind::Opaque, FieldKind::Record> ||
    (((std::same_as<T, std::vector<Parts>> || ...) || isA<T, std::optional> || isA<T, std::pair> ||
      isArray<T>)&&(isHashed<Parts> && ...));

template <class T>
constexpr bool isPlainData();
template <class T, class... Fields>
constexpr bool isPlainRecord(Types<Fields...> /*fields*/) {
    constexpr bool hasRoomForPointer = (sizeof(Fields) + ... + sizeof(void*)) <= sizeof(T);
    return !hasRoomForPointer && (isPlainData<Fields>() && ...);
}
template <class T>
constexpr bool isPlainData() {
    if constexpr (!std::is_trivially_copyable_v<T> || FieldWrapper<T> || !OfKind<T, FieldKind::Record>)
        return PlainValue<T>;
    else
        return isPlainRecord<T>(decltype(FieldAccess::apply(std::declval<T&>(), ListFields{})){});
}

template <class T>
constexpr MessageType describeMessage() {
    static_assert(std::is_move_constructible_v<T>, "a message must be movable");
    MessageType type{&typeid(T),
                     sizeof(T),
                     alignof(T),
                     std::is_trivially_copyable_v<T>,
                     [](void* to, void* from) { new (to) T(std::move(*static_cast<T*>(from))); },
                     nullptr,
                     [](void* message) { std::destroy_at(static_cast<T*>(message)); }};
    if constexpr (isCopyable<T>()) {
        type.copy = [](void* to, const void* from) { new (to) T(*static_cast<const T*>(from)); };
    }
    if constexpr (Encodable<T>) {
        type.shape = &shapeOf<T>;
        type.construct = [](void* to) { new (to) T{}; };
        type.encode = shapeOf<T>.encode;
        type.isPlainData = isPlainData<T>();
        if constexpr (FieldWrapper<T>)
            type.isHashed = isHashed<decltype(T::content)>;
        else
            type.isHashed = isHashed<T>;
    }
    return type;
}

template <class T>
inline constexpr MessageType messageType = describeMessage<T>();

}  // namespace detail

/// The type of the messages of an `Input<T>` or `Output<T>`. That is T, or an empty class if T is void.
template <class T>
using MessageOf = detail::Message<T>;

template <class T>
MessageView viewMessage(T& message) {
    return {&detail::messageType<T>, std::addressof(message)};
}

/// Owns one message of any type. A small one needs no allocation.
class AnyMessage {
public:
    AnyMessage() = default;
    template <class T>
    static AnyMessage of(T message) {
        return {detail::messageType<T>, [&](void* storage) { new (storage) T(std::move(message)); }};
    }
    /// Moves from the message.
    explicit AnyMessage(MessageView message)
        : AnyMessage(*message.type, [&](void* storage) { message.type->move(storage, message.data); }) {}
    static AnyMessage copyFrom(MessageView message);
    /// The type must be Encodable.
    static AnyMessage makeDefault(const MessageType& type) { return {type, type.construct}; }
    /// Reads a message from the front of `bytes`, and removes it from there.
    static AnyMessage decode(const MessageType& type, std::string_view& bytes);

    AnyMessage(AnyMessage&& other) noexcept { takeFrom(other); }
    AnyMessage& operator=(AnyMessage&& other) noexcept;
    ~AnyMessage() {
        if (type_ != nullptr && !isInline(*type_)) reset();
    }

    /// Empty once moved from.
    MessageView view() { return {type_, type_ == nullptr || isInline(*type_) ? storage_.bytes : storage_.heap}; }

private:
    union Storage {
        void* heap;
        alignas(16) std::byte bytes[16];
    };

    AnyMessage(const MessageType& type, const auto& construct) : AnyMessage() {
        if (isInline(type)) {
            construct(storage_.bytes);
        } else {
            storage_.heap = allocate(type);
            try {
                construct(storage_.heap);
            } catch (...) {
                deallocate(type, storage_.heap);
                throw;
            }
        }
        type_ = &type;
    }
    static bool isInline(const MessageType& type) { return type.isTrivial && type.size <= sizeof(Storage); }
    static void* allocate(const MessageType& type);
    static void deallocate(const MessageType& type, void* block);
    void takeFrom(AnyMessage& other) {
        storage_ = other.storage_;
        type_ = std::exchange(other.type_, nullptr);
    }
    void reset() noexcept;

    Storage storage_{};
    const MessageType* type_ = nullptr;
};

}  // namespace tickwork
