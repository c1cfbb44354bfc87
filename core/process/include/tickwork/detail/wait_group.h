#pragma once

#include <tickwork/model/task.h>

#include <cstddef>

namespace tickwork::detail {

/// A wait for one or for all of several others, its parts.
class WaitGroup : public Waiter {
public:
    std::string describe() const override;
    ProcessRef findHolder() const override;
    Obstacles findObstacles() const override;
    void setPriority(int priority) override;
    Duration getRemaining() const override;

protected:
    WaitGroup(std::size_t size, bool needsAll);

    virtual Waiter& getPart(std::size_t index) = 0;
    /// The index of the part that ended the group's wait.
    std::size_t getWinner() const { return winner_; }

private:
    friend Waiter;

    const Waiter& viewPart(std::size_t index) const { return const_cast<WaitGroup*>(this)->getPart(index); }
    void begin() override;
    void withdraw() override;
    /// As Waiter::conclude.
    Waiter* concludePart(const Waiter& part);

    std::size_t size_;
    std::size_t missing_;
    std::size_t winner_ = 0;
    bool needsAll_;
};

/// A delay that is a part of a group, or that has a priority.
class [[nodiscard]] Timeout final : public Waiter {
public:
    explicit Timeout(Delay delay, Priority priority = {}) : priority_(priority), span_(delay) {}
    explicit Timeout(Until until, Priority priority = {}) : priority_(priority), span_(until) {}

    std::string describe() const override;
    Duration getRemaining() const override;

private:
    void begin() override;

    Priority priority_;
    std::variant<Delay, Until> span_;
};

/// A task as a part of a group. It runs as a process of its own, which is destroyed with the group.
class Branch : public Waiter {
public:
    Branch(Branch&&) = default;

    std::string describe() const override { return child_.describeWait(); }
    Obstacles findObstacles() const override {
        return {.listProcesses = [this] { return std::vector{child_}; }};
    }
    void setPriority(int priority) override { child_.setPriority(priority); }
    using Waiter::getProcess;
    Duration getRemaining() const override;

protected:
    Branch() = default;
    ~Branch() override { child_.cancel(); }

    /// `shell` awaits the task, and keeps its result.
    void launch(const Coroutine* task, Process shell);

private:
    friend Coroutine;

    void withdraw() override;

    ProcessRef child_;
};

template <class T>
class BranchOf final : public Branch {
public:
    explicit BranchOf(Task<T> task) : task_(std::move(task)) {}

    T takeResult() {
        if constexpr (!std::is_void_v<T>) return std::move(*result_);
    }

private:
    void begin() override {
        const Coroutine* task = TaskAccess::peek(task_);
        launch(task, keepResult(std::move(task_)));
    }
    Process keepResult(Task<T> task) {
        if constexpr (std::is_void_v<T>) {
            co_await task;
        } else {
            result_.emplace(co_await task);
        }
    }

    Task<T> task_;
    std::optional<ValueOf<T>> result_;
};

/// The Waiter that an operand of anyOf or allOf becomes.
template <class Operand>
struct PartFor {
    static_assert(std::derived_from<Operand, Waiter>,
                  "anyOf and allOf take waits such as tickwork::delay(1s), Tasks and ProcessRefs");
    using Type = Operand;
};
template <>
struct PartFor<Delay> {
    using Type = Timeout;
};
template <>
struct PartFor<Until> {
    using Type = Timeout;
};
template <>
struct PartFor<ProcessRef> {
    using Type = Join;
};
template <class T>
struct PartFor<Task<T>> {
    using Type = BranchOf<T>;
};

template <class Part>
using PartResult = ValueOf<decltype(std::declval<Part&>().takeResult())>;

template <class Part>
PartResult<Part> takeResultOf(Part& part) {
    if constexpr (std::is_void_v<decltype(part.takeResult())>) {
        return {};
    } else {
        return part.takeResult();
    }
}

}  // namespace tickwork::detail
