#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <thread>
#include <vector>

#include "client.h"
#include "sockets.h"

namespace tickwork::control {

/// The connections of a run. The thread that runs the model does all reading and writing, so a call to a standing run
/// wakes no other. While events run, a monitor thread says when there is something to do.
class Server {
public:
    /// `alert` is called on the monitor thread.
    explicit Server(std::function<void()> alert);
    Server(const Server&) = delete;
    Server& operator=(const Server&) = delete;
    ~Server();

    void listen(std::string path);
    /// If this client hangs up and the model does not return, the monitor thread ends the process.
    std::shared_ptr<Client> adoptOwner(int descriptor);
    /// The run is ending, which gives it more time after its owner has gone.
    void noteEnding() { isEnding_ = true; }

    std::vector<std::shared_ptr<Client>> listClients() const;
    bool hasClients() const { return !clients_.empty(); }
    void drop(const Client& client);

    /// Sends what can be sent.
    void flush();
    /// Accepts and reads what comes within this time. False if nothing was ready.
    bool receive(std::chrono::milliseconds timeout);
    /// While it is on, the monitor thread alerts once when receive() or flush() has work.
    void setMonitoring(bool isOn);
    /// Sends the rest to those who read it, and gives up on those who do not.
    void drain();

private:
    struct Connection {
        std::shared_ptr<Client> client;
        std::uint32_t events;
    };

    std::shared_ptr<Client> add(int descriptor);
    void monitor();
    bool isShutDownWithin(std::chrono::seconds timeout) const;

    std::function<void()> alert_;
    os::Descriptor sockets_;    ///< An epoll set.
    os::Descriptor monitored_;  ///< The monitor thread's epoll set: `sockets_`, the owner's hang-up and `shutdown_`.
    os::Descriptor shutdown_;
    std::optional<Listener> listener_;
    std::map<int, Connection> clients_;
    std::atomic<bool> isEnding_ = false;
    std::thread monitor_;
};

}  // namespace tickwork::control
