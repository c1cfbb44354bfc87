#pragma once

#include <tickwork/model/module.h>

#include <cstdint>
#include <exception>
#include <string>
#include <vector>

namespace tickwork {

class Waiter;

namespace detail {
class Coroutine;
}

/// What the wait of an interrupted process throws.
struct Interrupted : std::exception {
    const char* what() const noexcept override { return "the process was interrupted, and did not catch Interrupted"; }

    /// What was left of a delay, a hold or a use. Zero for other waits.
    Duration remaining;
    /// What interrupt() was given, or the path of the resource that the process lost.
    std::string cause;
    bool isPreemption = false;
};

/// Refers to a process, and becomes empty when that ends. `co_await` on it waits for the end.
class ProcessRef {
public:
    ProcessRef() = default;
    explicit ProcessRef(detail::Coroutine* process) { attach(process); }
    ProcessRef(const ProcessRef& other) noexcept { attach(other.process_); }
    ProcessRef& operator=(const ProcessRef& other) noexcept {
        if (this != &other) {
            detach();
            attach(other.process_);
        }
        return *this;
    }
    ~ProcessRef() { detach(); }

    bool isAlive() const;
    /// The process's wait takes nothing from now on, and throws Interrupted in an event of its own. If the process is
    /// running, or its wait is over already, its next wait throws. Does nothing to a process that has ended.
    ///
    /// A process whose wait was over keeps what it was granted. Several interrupts come in the order of the calls, one
    /// to a wait.
    void interrupt(std::string cause = {}) const;
    /// Destroys the process with its locals: at once or, if it is running, at its next `co_await`.
    void cancel() const;
    /// Gives a new priority to the request that the process waits with, or to its `use` at work. The request keeps its
    /// time of arrival and its patience. Later requests have their own priority.
    void setPriority(int priority) const;

    /// The name of the coroutine, unless setName() gave another. Empty once the process has ended.
    std::string getName() const;
    void setName(std::string name) const;
    /// Counts the processes of its module from 1, in the order of their start. 0 once the process has ended.
    std::uint64_t getNumber() const;
    /// Null once the process has ended.
    Module* getModule() const;
    /// The process itself or, for a task that runs as a part of anyOf or allOf, the process that awaits that.
    ProcessRef getOutermost() const;
    /// "t=5s", "Net.doctors", "the end of Net.visit". Empty unless the process is waiting.
    std::string describeWait() const;
    /// Null while the process runs or sleeps in a plain delay, and once it has ended.
    const Waiter* getWait() const;

    friend bool operator==(const ProcessRef& a, const ProcessRef& b) { return a.process_ == b.process_; }

private:
    friend class detail::Coroutine;

    void attach(detail::Coroutine* process);
    void detach() {
        if (process_ == nullptr) return;
        *pointerToThis_ = next_;
        if (next_ != nullptr) next_->pointerToThis_ = pointerToThis_;
        process_ = nullptr;
    }

    // The references to a process form a list, so that making one allocates nothing.
    detail::Coroutine* process_ = nullptr;
    ProcessRef* next_ = nullptr;
    ProcessRef** pointerToThis_ = nullptr;
};

class [[nodiscard]] Delay {
public:
    explicit Delay(Duration length)
        : low_(static_cast<std::uint64_t>(length.ticks())), high_(static_cast<std::int64_t>(length.ticks() >> 64)) {}
    Duration getLength() const { return Duration::fromTicks(Ticks{high_} << 64 | low_); }

private:
    // Not a Duration, whose wide alignment would pad the frame of every process that sleeps.
    std::uint64_t low_;
    std::int64_t high_;
};
struct [[nodiscard]] Until {
    SimTime time;
};

/// To be awaited. Each takes one event, also if no time passes, and none if the end is `never()`.
inline Delay delay(Duration length) { return Delay{length}; }
inline Until until(SimTime time) { return {time}; }

/// The live processes of the module itself, oldest first.
std::vector<ProcessRef> listProcesses(const Module& module);
/// Visits those of the module and of all modules inside it, except in the partitions of other MPI ranks. The visitor
/// must not start or end a process.
void forEachProcess(const Module& root, const std::function<void(const ProcessRef&)>& visit);

}  // namespace tickwork
