#pragma once

#include <tickwork/extension/descriptor.h>

#include <cstddef>
#include <optional>

// The system calls that the kernel makes. A failure is thrown as an Error that names the call.
namespace tickwork::os {

/// Lets one thread sleep until a deadline, a descriptor or another thread wakes it.
class Sleeper {
public:
    Sleeper();

    /// Ends the current or the next sleep. Safe on any thread, and in a signal handler.
    void wake() const noexcept;
    /// True if the deadline came. Fills in the `revents` of `watched`. A signal ends the sleep too.
    bool sleep(std::optional<std::chrono::steady_clock::time_point> deadline, std::span<pollfd> watched) const;

private:
    Descriptor wakeUp_;
    /// A timer wakes more punctually than the timeout of poll, which may be late by a thousandth of its length.
    Descriptor timer_;
};

/// How many bytes of the calling thread's stack are left; a huge number if the system does not say.
std::size_t measureFreeStack();

inline constexpr std::size_t hugePageSize = std::size_t{2} << 20;
/// Asks for transparent huge pages. The system may ignore that.
void preferHugePages(void* start, std::size_t size);

}  // namespace tickwork::os
