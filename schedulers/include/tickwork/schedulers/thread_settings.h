#pragma once

#include <memory>

namespace tickwork {

/// Changes how the operating system treats the thread that made it, until it is destroyed. Any thread may destroy it.
/// A setting that the system refuses is an Error that says what would be allowed.
class ThreadSettings {
public:
    ThreadSettings();
    ThreadSettings(const ThreadSettings&) = delete;
    ThreadSettings& operator=(const ThreadSettings&) = delete;
    ~ThreadSettings();

    /// Threads that this one starts from now on inherit the CPU.
    void pinToCpu(long cpu);
    /// First in, first out, ahead of all ordinary threads. From 1 to 99. It is not inherited.
    void setRealTimePriority(long priority);

private:
    struct Saved;

    std::unique_ptr<Saved> saved_;
};

}  // namespace tickwork
