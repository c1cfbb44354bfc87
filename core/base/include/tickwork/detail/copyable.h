#pragma once

#include <cstddef>
#include <cstdlib>
#include <type_traits>
#include <utility>

namespace tickwork::detail {

/// A standard container claims to be copyable even if its elements are not, and so does a struct that holds one. This
/// function looks inside both. The depth ends the search in a recursive type.
template <class T, int depth = 5>
constexpr bool isCopyable();

/// Converts to the type of any field that can be copied. At depth -1 it converts to every type.
template <int depth>
struct FieldProbe {
    // NOLINTBEGIN(google-explicit-constructor)
    template <class Field, std::enable_if_t<(depth < 0 || isCopyable<Field, depth>()), int> = 0>
    operator Field() const {
        std::abort();
    }

private:  // Not deleted, as Clang would then go on to try the field's own fields.
    template <class Field, std::enable_if_t<(depth >= 0 && !isCopyable<Field, depth>()), long> = 0>
    operator Field() const {
        std::abort();
    }
    // NOLINTEND(google-explicit-constructor)
};

template <class Probe, std::size_t field>
using ForField = Probe;

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#pragma GCC diagnostic ignored "-Wmissing-braces"
#pragma GCC diagnostic ignored "-Wconversion"
template <class T, class Probe, std::size_t... field>
constexpr bool takesFields(std::index_sequence<field...> /*fields*/) {
    return requires { T{ForField<Probe, field>{}...}; };
}
#pragma GCC diagnostic pop

template <class T, int depth, std::size_t... last>
constexpr bool areFieldsCopyable(std::index_sequence<last...> /*prefixes*/) {
    return ((takesFields<T, FieldProbe<depth>>(std::make_index_sequence<last + 1>{}) ==
             takesFields<T, FieldProbe<-1>>(std::make_index_sequence<last + 1>{})) &&
            ...);
}

template <class T>
concept Container = requires {
    typename T::value_type;
}
&&(
    requires(T container) { container.get_allocator(); } || requires { typename T::container_type; });

template <class T, int depth>
constexpr bool isCopyable() {
    if constexpr (depth <= 0 || !std::is_copy_constructible_v<T> || std::is_trivially_copyable_v<T>) {
        return std::is_copy_constructible_v<T>;
    } else if constexpr (Container<T>) {
        return isCopyable<typename T::value_type, depth - 1>();
    } else if constexpr (std::is_aggregate_v<T>) {
        constexpr std::size_t mostFields = 16;
        return areFieldsCopyable<T, depth - 1>(std::make_index_sequence<mostFields>{});
    } else {
        return true;
    }
}

}  // namespace tickwork::detail
