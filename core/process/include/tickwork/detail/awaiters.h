#pragma once

// The awaiters that `co_await` makes of its operands. They do their work before the coroutine suspends, where an
// exception propagates in the ordinary way.

#include <tickwork/extension/waiter.h>

#include <optional>
#include <type_traits>
#include <variant>

namespace tickwork::detail {

/// T, or std::monostate if T is void.
template <class T>
using ValueOf = std::conditional_t<std::is_void_v<T>, std::monostate, T>;

// NOLINTBEGIN(readability-identifier-naming): the language calls these functions by name

/// A delay on its own needs no Waiter, which keeps a sleeping process small.
struct Sleeping : std::suspend_always {
    void await_resume() const { process->endWait(); }

    Coroutine* process;
};

/// `Wait` is a Waiter, or a reference to one.
template <class Wait>
struct Awaiting : std::suspend_always {
    template <class Source>
    Awaiting(Coroutine& waiting, Source& source) : process(&waiting), wait(source) {}

    bool await_ready() {
        Waiter& waiter = wait;
        if (waiter.hasBegun() || !process->isPlain()) return process->wait(waiter);
        waiter.process_ = process;
        if (!wait.tryAtOnce(*process->getOwner())) return process->wait(waiter);
        waiter.state_ = Waiter::State::Finished;
        return true;
    }
    auto await_resume() {
        process->endWait();
        return wait.takeResult();
    }

    Coroutine* process;
    Wait wait;
};

[[noreturn]] void throwEmptyTask();

template <class T>
struct Calling : std::suspend_always, TaskCall {
    Calling(Coroutine& caller, Coroutine* task) : TaskCall{&caller, task} {}
    Calling(const Calling&) = delete;
    Calling& operator=(const Calling&) = delete;
    ~Calling() { destroyCallee(); }

    bool await_ready() {
        if (callee == nullptr) throwEmptyTask();
        process->beginCall(*this);
        return false;
    }
    T await_resume() {
        destroyCallee();
        if (failure) std::rethrow_exception(failure);
        if constexpr (!std::is_void_v<T>) return std::move(*result);
    }
    void destroyCallee() {
        if (callee != nullptr) std::exchange(callee, nullptr)->getHandle().destroy();
    }

    std::optional<ValueOf<T>> result;
};

// NOLINTEND(readability-identifier-naming)

}  // namespace tickwork::detail
