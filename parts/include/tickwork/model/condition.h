#pragma once

#include <tickwork/extension/waiter.h>

#include <concepts>
#include <string>
#include <string_view>

namespace tickwork {

struct ConditionOptions {
    Duration patience = Duration::never();
};

/// Lets processes wait until something is true. Whoever changes that something calls notify().
class Condition {
    class Watcher : public Waiter, public ListNode {
    public:
        std::string describe() const override;
        /// False if patience ran out.
        bool takeResult() const { return isTrue_; }

    protected:
        Watcher(Condition& condition, Duration patience);
        virtual bool test() = 0;

    private:
        friend Condition;

        void begin() override;
        void withdraw() override { unlist(); }
        bool onAlarm() override;

        Condition* condition_;
        Duration patience_;
        SimTime deadline_ = SimTime::never();
        bool isNotified_ = false;
        bool isTrue_ = false;
    };

public:
    template <class Predicate>
    class [[nodiscard]] Wait final : public Watcher {
    public:
        Wait(Condition& condition, Predicate predicate, Duration patience)
            : Watcher(condition, patience), predicate_(std::move(predicate)) {}

    private:
        bool test() override { return predicate_(); }

        Predicate predicate_;
    };

    Condition() = default;
    /// The name is for messages.
    Condition(Module* owner, std::string_view name) : owner_(owner), name_(name) {}
    /// The waits for it throw an Error.
    ~Condition();

    /// Gives true when the predicate holds, which it still does as the process goes on; false if patience runs out.
    template <std::predicate Predicate>
    Wait<std::decay_t<Predicate>> until(Predicate&& predicate, ConditionOptions options = {}) {
        return {*this, std::forward<Predicate>(predicate), options.patience};
    }
    template <std::predicate Predicate>
    Wait<std::decay_t<Predicate>> until(Predicate&& predicate, Duration patience) {
        return until(std::forward<Predicate>(predicate), ConditionOptions{patience});
    }
    /// Each waiter whose predicate is true now looks again in an event of its own, in the order in which they came.
    ///
    /// A waiter whose predicate no longer holds by then keeps its place.
    void notify();

private:
    std::string describe() const;

    Module* owner_ = nullptr;
    std::string name_;
    IntrusiveList<Watcher> waiting_;
    IntrusiveList<Watcher> unbegun_;
};

}  // namespace tickwork
