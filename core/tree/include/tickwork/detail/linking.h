#pragma once

#include <tickwork/model/time.h>

#include <concepts>
#include <type_traits>

namespace tickwork {
class Port;
}

namespace tickwork::detail {

template <class T>
concept SinglePort = std::derived_from<T, Port> && !std::is_const_v<T>;

/// Input<T>, Output<T> and the like, as opposed to Port, AnyInput and AnyOutput.
template <class T>
concept TypedPort = requires {
    typename T::Carries;
};

void requireSameType(const Port& from, const Port& to);
void requireLinkDelay(const Port& from, const Port& to, Duration delay);
void requireLinkable(const Port& from, const Port& to, Duration delay);
void linkPorts(Port& from, Port& to, Duration delay);

}  // namespace tickwork::detail

namespace tickwork {

/// For a function that connects two ports. If they do not fit, it is false, and gives a clear compile error.
template <class From, class To>
constexpr bool areConnectable() {
    if constexpr (detail::SinglePort<From> && detail::SinglePort<To>) {
        if constexpr (detail::TypedPort<From> && detail::TypedPort<To>) {
            static_assert(std::same_as<typename From::Carries, typename To::Carries>,
                          "connect: the two ports carry different types");
        }
    } else {
        static_assert(sizeof(From) == 0, "connect takes two ports, such as a.out, or out[i] of a vector");
    }
    return detail::SinglePort<From> && detail::SinglePort<To>;
}

}  // namespace tickwork
