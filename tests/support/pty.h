#pragma once

#include <tickwork/extension/descriptor.h>

#include <fcntl.h>
#include <gtest/gtest.h>
#include <termios.h>
#include <unistd.h>

#include <cstdlib>
#include <string>

namespace support {

inline void writeAll(int descriptor, std::string_view bytes) {
    ASSERT_EQ(write(descriptor, bytes.data(), bytes.size()), std::ssize(bytes));
}

/// A pseudo-terminal that passes bytes as they are.
class Pty {
public:
    Pty() {
        termios settings{};
        unlockpt(getMaster());
        tcgetattr(getMaster(), &settings);
        cfmakeraw(&settings);
        tcsetattr(getMaster(), TCSANOW, &settings);
    }

    int getMaster() const { return master_.get(); }
    std::string getPath() const { return ptsname(getMaster()); }
    tickwork::os::Descriptor openSlave() const { return {open(getPath().c_str(), O_RDWR | O_NOCTTY), "open"}; }

private:
    tickwork::os::Descriptor master_{posix_openpt(O_RDWR | O_NOCTTY), "posix_openpt"};
};

}  // namespace support
