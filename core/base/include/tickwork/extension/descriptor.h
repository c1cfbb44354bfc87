#pragma once

#include <poll.h>

#include <chrono>
#include <span>
#include <string_view>
#include <utility>

namespace tickwork::os {

/// Throws an Error that names the call, and says what the error number means.
[[noreturn]] void throwCallFailed(std::string_view call, int error);

/// Both fill in the `revents`, and are true if any is set. A signal ends the wait.
bool pollFor(std::span<pollfd> descriptors, std::chrono::milliseconds timeout);
inline bool pollNow(std::span<pollfd> descriptors) { return pollFor(descriptors, {}); }

/// Owns a file descriptor.
class Descriptor {
public:
    /// A negative descriptor is an Error that explains `errno` and names the call `madeBy`.
    Descriptor(int descriptor, const char* madeBy);
    Descriptor(Descriptor&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
    ~Descriptor();

    int get() const { return descriptor_; }

private:
    int descriptor_;
};

}  // namespace tickwork::os
