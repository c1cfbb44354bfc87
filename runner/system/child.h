#pragma once

#include <semaphore.h>
#include <sys/types.h>

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <type_traits>

// Forked processes, and what they share with their parent. Failures are thrown as Errors.
namespace tickwork::os {

/// Memory that stays shared with the processes that are forked later: the start of an open file, or else zeroes.
std::shared_ptr<void> allocateShared(std::size_t size, int descriptor = -1);

/// Objects in such memory. They are never destroyed.
template <class T>
std::shared_ptr<T[]> makeShared(std::size_t count = 1) {
    static_assert(std::is_trivially_destructible_v<T>);
    const std::shared_ptr<void> memory = allocateShared(count * sizeof(T));
    std::uninitialized_default_construct_n(static_cast<T*>(memory.get()), count);
    return {memory, static_cast<T*>(memory.get())};
}

/// For shared memory. It starts at zero.
class Semaphore {
public:
    Semaphore() { ::sem_init(&semaphore_, 1, 0); }

    void acquire();
    void release() { ::sem_post(&semaphore_); }

private:
    sem_t semaphore_{};
};

/// A forked copy of this process. It is killed when this object is destroyed, or when this process ends in any way.
class Child {
public:
    /// `body` runs in the child, which ends without static destructors when that returns. If it throws, the child
    /// prints the error and fails.
    explicit Child(const std::function<void()>& body);
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child();

    struct Ending {
        bool isSuccess;
        std::string description;  ///< Like "was ended by signal 11 (Segmentation fault)".
    };
    /// Call it once.
    Ending wait();

private:
    pid_t id_;
};

/// Marks this process as the runner's own, whose signals and exit the runner handles. Each Child is marked too.
void adoptProcess();
/// False in a process that the model has forked, which has the runner's handlers and nothing to do with its runs.
/// Safe in a signal handler.
bool isAdopted();

/// Ends the process as the C library's _exit() does. tickwork::main replaces _exit() with one that saves the run first.
[[noreturn]] void exitAtOnce(int status);
/// Ends the process as exit() does. `lastAct` runs after the destructors of the model's static objects.
[[noreturn]] void exitWithLastAct(std::function<void()> lastAct);

}  // namespace tickwork::os
