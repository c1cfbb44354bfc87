#pragma once

#include <tickwork/extension/descriptor.h>

#include <string>
#include <utility>

#include "process.h"

namespace tickwork::control {

/// A Unix socket that only its owner can open. Its file goes with it.
class Listener {
public:
    /// Takes the place of a socket that nobody listens on, and of nothing else.
    explicit Listener(std::string path);
    Listener(const Listener&) = delete;
    Listener& operator=(const Listener&) = delete;
    ~Listener();

    int getDescriptor() const { return socket_.get(); }
    /// The descriptor of a new connection, or -1 if none can be had now.
    int accept() const;

private:
    std::string path_;
    os::Descriptor socket_;
};

/// Connects to a run's control socket.
os::File connectTo(const std::string& path);

using SocketPair = std::pair<os::File, os::File>;
SocketPair makeSocketPair();

/// Throws unless this is a Unix stream socket. Programs that the model starts will not inherit it.
void adoptSocket(int descriptor);

}  // namespace tickwork::control
