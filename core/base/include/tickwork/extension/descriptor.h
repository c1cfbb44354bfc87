#pragma once

namespace tickwork::os {

/// Owns a file descriptor.
class Descriptor {
public:
    /// A negative one is an Error that gives `errno`, and names the call that made it.
    Descriptor(int descriptor, const char* madeBy);
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor();

    int get() const { return descriptor_; }

private:
    int descriptor_;
};

}  // namespace tickwork::os
