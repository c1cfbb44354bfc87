#pragma once

#include <tickwork/detail/archives.h>
#include <tickwork/model/fields.h>

#include <algorithm>
#include <tuple>
#include <variant>

// How each kind of value is taken apart and put together. Containers are recognised by their members, so that a model
// compiles only the standard headers that it uses.

namespace tickwork {

enum class FieldKind : std::uint8_t {
    Bool,
    Integer,
    Real,
    Time,
    Duration,
    RealDuration,  ///< A std::chrono duration that is no whole number of picoseconds.
    String,
    Opaque,  ///< A class with a `serialize` member.
    Record,
    Tuple,
    Array,
    List,
    Set,
    Map,
    Optional,
    Variant,
    None
};

namespace detail {

template <class T, template <class...> class Template>
inline constexpr bool isA = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool isA<Template<Arguments...>, Template> = true;
template <class T>
inline constexpr bool isArray = std::is_bounded_array_v<T>;
template <class T, std::size_t size>
inline constexpr bool isArray<std::array<T, size>> = true;

/// False for a class that derives from a container, as that class may have further data.
template <class T>
concept SwapsItself = requires {
    static_cast<void (T::*)(T&)>(&T::swap);
};
template <class T>
concept Unordered = requires {
    typename T::hasher;
};
/// A queue, stack or priority queue. It is encoded as its underlying container.
template <class T>
concept Adaptor = SwapsItself<T> && !HasFields<T> && !HasSerialize<T> && requires(T & adaptor) {
    typename T::container_type;
    adaptor.pop();
};
/// A class of the kernel that is encoded as its member `content`.
template <class T>
concept FieldWrapper = std::same_as<typename T::WrapperType, T>;

template <class T>
struct AdaptorAccess : T {
    static auto& container(T& adaptor) { return adaptor.*&AdaptorAccess::c; }
    static void restoreHeap(T& adaptor) {
        if constexpr (requires { typename T::value_compare; }) {
            auto& heap = container(adaptor);
            auto& order = adaptor.*&AdaptorAccess::comp;
            if (!std::is_heap(heap.begin(), heap.end(), order)) std::make_heap(heap.begin(), heap.end(), order);
        }
    }
};

template <class T>
auto& unwrap(T& value) {
    if constexpr (Adaptor<T>)
        return AdaptorAccess<T>::container(value);
    else if constexpr (FieldWrapper<T>)
        return unwrap(value.content);
    else
        return value;
}
template <class T>
using Unwrapped = std::remove_reference_t<decltype(unwrap(std::declval<T&>()))>;

template <class T>
constexpr FieldKind classify() {
    using enum FieldKind;
    if constexpr (std::same_as<NumberOf<T>, bool>)
        return Bool;
    else if constexpr (std::is_integral_v<NumberOf<T>>)
        return Integer;
    else if constexpr (std::is_floating_point_v<T>)
        return Real;
    else if constexpr (PlainValue<T>)
        return std::same_as<T, SimTime> ? Time : Duration;
    else if constexpr (std::same_as<T, std::string>)
        return String;
    else if constexpr (HasFields<T>)
        return Record;
    else if constexpr (HasSerialize<T>)
        return Opaque;
    else if constexpr (isA<T, std::chrono::duration>)
        return std::is_convertible_v<T, tickwork::Duration> ? Duration : RealDuration;
    else if constexpr (isA<T, std::pair> || isA<T, std::tuple> || std::same_as<T, std::monostate>)
        return Tuple;
    else if constexpr (isA<T, std::optional>)
        return Optional;
    else if constexpr (isA<T, std::variant>)
        return Variant;
    else if constexpr (isArray<T>)
        return Array;
    else if constexpr (!SwapsItself<T> || !requires(T & all) {
                           all.get_allocator();
                           all.size();
                       })
        return None;
    else if constexpr (requires { typename T::mapped_type; })
        return Map;
    else if constexpr (requires { typename T::key_type; })
        return Set;
    else
        return requires(T & all) { all.emplace_back(); }
    ? List : None;
}
template <class T>
inline constexpr FieldKind kindOf = classify<Unwrapped<T>>();
template <class T, FieldKind... kinds>
concept OfKind = ((kindOf<T> == kinds) || ...);
template <class T>
concept Collection = OfKind<T, FieldKind::List, FieldKind::Set, FieldKind::Map>;

template <class... Parts>
struct Types {};
template <template <class...> class Template, class... Parts>
Types<std::remove_const_t<Parts>...> argumentsOf(Template<Parts...>*);
Types<> argumentsOf(std::monostate*);

/// The types that a container, tuple, optional or variant holds.
template <class T>
auto heldTypes() {
    using enum FieldKind;
    if constexpr (OfKind<T, Tuple, Optional, Variant>)
        return decltype(argumentsOf(static_cast<T*>(nullptr))){};
    else if constexpr (std::is_array_v<T>)
        return Types<std::remove_extent_t<T>>{};
    else if constexpr (OfKind<T, Map>)
        return Types<std::pair<typename T::key_type, typename T::mapped_type>>{};
    else if constexpr (OfKind<T, Array, List, Set>)
        return Types<typename T::value_type>{};
    else
        return Types<>{};
}
template <class T>
using HeldTypes = decltype(heldTypes<Unwrapped<T>>());

/// The fields of a class are checked where it lists them and not here, so a recursive class ends the search.
template <class T, class = HeldTypes<T>>
inline constexpr bool isField = false;
template <class T, class... Parts>
inline constexpr bool isField<T, Types<Parts...>> = kindOf<T> != FieldKind::None &&
                                                    ((isField<Parts> && std::is_default_constructible_v<Parts>)&&...);

struct ListFields {
    template <class... Fields>
    auto operator()(Fields&... /*fields*/) const {
        static_assert(
            ((isField<std::remove_const_t<Fields>> && !std::is_const_v<Fields>)&&...),
            "TICKWORK_FIELDS: a field is a number, an enum, a time, a string, a class with TICKWORK_FIELDS of its own, "
            "or a standard container, optional, variant or tuple of those; it is no pointer, and not const");
        return Types<Fields...>{};
    }
};

/// The number of elements, or the index of a variant.
template <class T>
std::size_t countOf(const T& value) {
    if constexpr (OfKind<T, FieldKind::Optional>)
        return value ? 1 : 0;
    else if constexpr (OfKind<T, FieldKind::Variant>)
        return value.index();
    else if constexpr (Collection<T> || isArray<T>)
        return std::size(value);
    else
        return 0;
}

/// Calls `visit` with each field or element, as long as it returns true. The elements of a set or map must not be
/// changed.
template <class T>
void forEachPart(T& value, auto&& visit) {
    using enum FieldKind;
    const auto visitAll = [&]<class... Parts>(Parts&... parts) {
        static_cast<void>((visit(const_cast<std::remove_const_t<Parts>&>(parts)) && ...));
    };
    if constexpr (OfKind<T, Record>) {
        FieldAccess::apply(value, ListFields{});
        FieldAccess::apply(value, visitAll);
    } else if constexpr (OfKind<T, Tuple> && !std::same_as<T, std::monostate>) {
        std::apply(visitAll, value);
    } else if constexpr (OfKind<T, Optional>) {
        if (value) visitAll(*value);
    } else if constexpr (OfKind<T, Variant>) {
        std::visit(visitAll, value);
    } else if constexpr (Collection<T> || isArray<T>) {
        for (const auto& element : std::as_const(value)) {
            if (!visit(const_cast<std::remove_cvref_t<decltype(element)>&>(element))) break;
        }
    }
}

/// Gives the value `count` new elements, or a variant that alternative, and has `fill` set each. A container grows one
/// element at a time, so that a damaged count reserves no memory.
template <class T, class... Parts>
void rebuild(T& value, std::size_t count, auto&& fill, Types<Parts...> /*held*/) {
    if constexpr (OfKind<T, FieldKind::Optional>) {
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"  // GCC 12 takes a new, empty optional for one that may be full
#endif
        value.reset();
        if (count > 0) fill(value.emplace());
#pragma GCC diagnostic pop
    } else if constexpr (OfKind<T, FieldKind::Variant>) {
        [&]<std::size_t... index>(std::index_sequence<index...>) {
            static_cast<void>(((index == count && fill(value.template emplace<index>())) || ...));
        }
        (std::index_sequence_for<Parts...>{});
    } else if constexpr (Collection<T>) {
        for (value.clear(); count > 0; --count) {
            if constexpr (requires {
                              { value.emplace_back() } -> std::same_as<typename T::value_type&>;
                          }) {
                fill(value.emplace_back());
            } else {
                std::tuple_element_t<0, std::tuple<Parts...>> element{};
                fill(element);
                value.insert(value.end(), std::move(element));
            }
        }
    }
}

/// The same for a hash table that is to give its elements in the order in which they are filled.
template <class T, class Element>
void rebuildInOrder(T& table, TableLayout layout, std::size_t count, auto&& fill, Types<Element> held) {
    std::vector<Element> elements;
    rebuild(elements, count, fill, held);
    refillInOrder(table, layout, elements);
}

/// Restores the heap order of a priority queue that has been rebuilt, as the input need not have had it.
template <class T>
void settle(T& value) {
    if constexpr (Adaptor<T>)
        AdaptorAccess<T>::restoreHeap(value);
    else if constexpr (FieldWrapper<T>)
        settle(value.content);
}

}  // namespace detail
}  // namespace tickwork
