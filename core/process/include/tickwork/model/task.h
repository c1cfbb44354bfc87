#pragma once

#include <tickwork/detail/awaiters.h>
#include <tickwork/detail/handler.h>

#include <concepts>
#include <coroutine>
#include <utility>

namespace tickwork {

namespace detail {
struct TaskAccess;
}

/// A coroutine of a model. It does nothing until it is awaited or, as a Process, spawned. Awaiting it is a call: it
/// returns a value or throws, and takes no event.
///
/// Calls may nest to any depth. A Process must not be a lambda with captures, nor take a `const T&` or `T&&` of a type
/// that can be moved. Both are compile errors, and a `const` member function of a movable class looks the same. The
/// compiler cannot tell if a process runs a member function of another module that is deleted.
///
/// With Clang 14, `-fsanitize=undefined` needs `-fno-sanitize=function` beside it, or it fails with "Cannot represent a
/// difference across sections".
template <class T>
class [[nodiscard]] Task {
    static_assert(!std::is_reference_v<T>, "a Task returns a value or a pointer, not a reference");

public:
    explicit Task(detail::Coroutine& frame) : frame_(&frame) {}
    Task(Task&& other) noexcept : frame_(std::exchange(other.frame_, nullptr)) {}
    Task& operator=(Task other) noexcept {
        std::swap(frame_, other.frame_);
        return *this;
    }
    ~Task() {
        if (frame_ != nullptr) frame_->getHandle().destroy();
    }

private:
    friend struct detail::TaskAccess;

    detail::Coroutine* frame_;
};

using Process = Task<void>;

namespace detail {

struct TaskAccess {
    /// Null if the task was moved from, or has been started.
    template <class T>
    static Coroutine* peek(const Task<T>& task) {
        return task.frame_;
    }
    template <class T>
    static Coroutine* take(Task<T>& task) {
        return std::exchange(task.frame_, nullptr);
    }
};

template <class T>
struct IsTask<Task<T>> : std::true_type {
    static void spawn(Module& owner, Task<T> task) {
        static_assert(std::is_void_v<T>, "a handler that is a coroutine returns tickwork::Process");
        owner.spawn(std::move(task));
    }
};

// NOLINTBEGIN(readability-identifier-naming): the language calls these functions by name

class PromiseBase : public Coroutine {
public:
    std::suspend_always initial_suspend() const noexcept { return {}; }
    std::suspend_always final_suspend() const noexcept {
        noteReturn();
        return {};
    }
    void unhandled_exception() noexcept { noteFailure(); }

    Sleeping await_transform(Delay delay) {
        Coroutine& process = getProcess();
        process.sleep(delay.getLength());
        return {{}, &process};
    }
    Sleeping await_transform(Until until) { return await_transform(Delay{getProcess().getTimeUntil(until.time)}); }
    template <class Operand>
    auto await_transform(Operand&& operand) {
        using Plain = std::remove_cvref_t<Operand>;
        if constexpr (std::derived_from<Plain, Waiter>) {
            return Awaiting<Plain&>{getProcess(), operand};
        } else if constexpr (std::same_as<Plain, ProcessRef>) {
            return Awaiting<Join>{getProcess(), operand};
        } else if constexpr (IsTask<Plain>::value) {
            return call(operand);
        } else {
            static_assert(sizeof(Plain) == 0,
                          "a process awaits a wait such as tickwork::delay(1s), a Task or a ProcessRef");
            return std::suspend_never{};
        }
    }

private:
    template <class Result>
    Calling<Result> call(Task<Result>& task) {
        return {getProcess(), TaskAccess::take(task)};
    }
};

template <class T>
struct Promise : PromiseBase {
    Task<T> get_return_object(const char* name = __builtin_FUNCTION()) {
        name_ = name;
        return Task<T>{*this};
    }
    template <std::convertible_to<T> Value = T>
    void return_value(Value&& value) {
        static_cast<Calling<T>&>(getCall()).result.emplace(std::forward<Value>(value));
    }
};

/// A lambda's own object comes to its coroutine as a reference parameter.
template <class Parameter, class Object = std::remove_cvref_t<Parameter>>
concept LambdaWithCaptures = std::is_reference_v<Parameter> && requires {
    &Object::operator();
} && !std::is_empty_v<Object> && std::is_move_constructible_v<Object> && !std::is_move_assignable_v<Object>;

/// An object that cannot be moved, such as a module or a resource, is never a temporary in practice.
template <class Parameter, class Object = std::remove_reference_t<Parameter>>
concept MayReferToTemporary = std::is_reference_v<Parameter> &&
                              (std::is_rvalue_reference_v<Parameter> ||
                               std::is_const_v<Object>)&&std::is_move_constructible_v<std::remove_const_t<Object>> &&
                              !std::is_empty_v<Object>;

/// A process outlives the statement that spawns it. Other tasks are awaited within theirs, and so need no checks.
template <class... Parameters>
struct ProcessPromise : PromiseBase {
    Process get_return_object(const char* name = __builtin_FUNCTION()) {
        static_assert(!(LambdaWithCaptures<Parameters> || ...),
                      "the captures of a lambda die at the first wait of its process; pass them as parameters, or use "
                      "a member function");
        static_assert(
            !((MayReferToTemporary<Parameters> && !LambdaWithCaptures<Parameters>) || ...),
            "a const or rvalue reference may die at the first wait of a process; take the parameter by value");
        name_ = name;
        return Process{*this};
    }
    void return_void() const {}
};

// NOLINTEND(readability-identifier-naming)

/// GCC miscompiles ordinary coroutines without a warning: it evaluates both arms of `?:`, destroys temporaries twice,
/// and loses the state of a loop. A GCC that passes tests/compiler/probes.cpp can be trusted.
template <class Result>
#if defined(__clang__) || defined(TICKWORK_TRUST_GCC_COROUTINES)
inline constexpr bool isCompilerTrusted = true;
#else
inline constexpr bool isCompilerTrusted = false;
#endif

/// Every coroutine names the same instance of this template, so the compiler reports the refusal once.
template <bool IsTrusted>
struct CompilerCheck {
    static_assert(IsTrusted, "GCC miscompiles coroutines: build models with processes with Clang (CXX=clang++)");
};

}  // namespace detail
}  // namespace tickwork

template <class T, class... Parameters>
struct std::coroutine_traits<tickwork::Task<T>, Parameters...>
    : tickwork::detail::CompilerCheck<tickwork::detail::isCompilerTrusted<T>> {
    using promise_type = std::conditional_t<std::is_void_v<T>, tickwork::detail::ProcessPromise<Parameters...>,
                                            tickwork::detail::Promise<T>>;
};
