#pragma once

#include <tickwork/tickwork.h>

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <string>

namespace support {

/// Two connected sockets: one for the model, and one for the test to play its peer.
class SocketPair {
public:
    explicit SocketPair(int type = SOCK_STREAM) { socketpair(AF_UNIX, type | SOCK_NONBLOCK, 0, ends_.data()); }
    SocketPair(const SocketPair&) = delete;
    SocketPair& operator=(const SocketPair&) = delete;
    ~SocketPair() {
        close(ends_[0]);
        closePeer();
    }

    int getModelEnd() const { return ends_[0]; }
    bool send(std::string_view bytes) const { return write(ends_[1], bytes.data(), bytes.size()) > 0; }
    std::string receive() const { return readSome(ends_[1]); }
    void closePeer() { close(std::exchange(ends_[1], -1)); }

    static std::string readSome(int descriptor) {
        std::string bytes(65536, '\0');
        bytes.resize(std::max(read(descriptor, bytes.data(), bytes.size()), ssize_t{0}));
        return bytes;
    }

private:
    std::array<int, 2> ends_{};
};

/// Injects what it reads from a descriptor into an input.
class Bridge : public tickwork::Module {
public:
    Bridge(int descriptor, tickwork::Input<std::string>& target) : descriptor_(descriptor), target_(&target) {}

    tickwork::Watch watch{this, &Bridge::onReadable};

private:
    void initialize() override { watch.start(descriptor_); }
    void onReadable() {
        if (std::string bytes = SocketPair::readSome(descriptor_); !bytes.empty()) inject(*target_, std::move(bytes));
    }

    int descriptor_;
    tickwork::Input<std::string>* target_;
};

}  // namespace support
