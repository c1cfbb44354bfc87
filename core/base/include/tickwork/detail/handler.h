#pragma once

#include <cstddef>
#include <new>
#include <type_traits>
#include <utility>

namespace tickwork {

class Module;

namespace detail {

/// A member function of `Owner`, or a lambda that captures no more than two pointers.
template <class Function, class Owner, class... Arguments>
concept HandlerFor = (std::is_member_function_pointer_v<Function> ? std::is_invocable_v<Function, Owner&, Arguments...>
                                                                  : std::is_invocable_v<const Function&, Arguments...>);

/// True for Task, whose specialisation also says how to spawn one.
template <class Result>
struct IsTask : std::false_type {};

/// Holds a handler without its type, which the code that calls it must supply.
class HandlerStorage {
public:
    HandlerStorage() = default;
    template <class Function>
    explicit HandlerStorage(Function function) {
        // GCC denies that a lambda is trivially copyable once somebody has asked whether it can be assigned.
        static_assert(sizeof(Function) <= sizeof bytes_ && std::is_trivially_copy_constructible_v<Function> &&
                          std::is_trivially_destructible_v<Function>,
                      "a handler is a member function, or a lambda that captures at most two pointers, such as [this]");
        new (bytes_) Function(function);
    }

    /// A handler that is a coroutine is spawned.
    template <class Owner, class Function, class... Arguments>
    decltype(auto) call(Module* owner, Arguments&&... arguments) const {
        using Result = decltype(invoke<Owner, Function>(owner, std::forward<Arguments>(arguments)...));
        if constexpr (IsTask<Result>::value) {
            IsTask<Result>::spawn(*owner, invoke<Owner, Function>(owner, std::forward<Arguments>(arguments)...));
        } else {
            return invoke<Owner, Function>(owner, std::forward<Arguments>(arguments)...);
        }
    }

private:
    template <class Owner, class Function, class... Arguments>
    decltype(auto) invoke(Module* owner, Arguments&&... arguments) const {
        const Function& function = *std::launder(reinterpret_cast<const Function*>(bytes_));
        if constexpr (std::is_member_function_pointer_v<Function>) {
            return (static_cast<Owner*>(owner)->*function)(std::forward<Arguments>(arguments)...);
        } else {
            return function(std::forward<Arguments>(arguments)...);
        }
    }

    alignas(void*) std::byte bytes_[2 * sizeof(void*)]{};
};

/// Runs an action at the end of a scope, however that is left.
template <class Action>
class Finally {
public:
    explicit Finally(Action action) : action_(action) {}
    Finally(const Finally&) = delete;
    Finally& operator=(const Finally&) = delete;
    ~Finally() { action_(); }

private:
    Action action_;
};

}  // namespace detail
}  // namespace tickwork
