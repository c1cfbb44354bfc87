#include "server.h"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <array>

#include "abnormal_exit.h"
#include "child.h"
#include "exit_status.h"
#include "process.h"

namespace tickwork::control {
namespace {

constexpr std::size_t mostClients = 64;
/// The time limits after the owner has gone: for the running handler to return, and then for the run to finish.
constexpr std::chrono::seconds graceToNotice{2};
constexpr std::chrono::seconds graceToFinish{60};
constexpr std::chrono::seconds drainTimeout{2};

void changeSet(const os::Descriptor& set, int operation, int descriptor, std::uint32_t events) {
    epoll_event event{events, {.fd = descriptor}};
    os::attemptTo("watch a control socket", [&] { return ::epoll_ctl(set.get(), operation, descriptor, &event); });
}

}  // namespace

Server::Server(std::function<void()> alert)
    : alert_(std::move(alert)),
      sockets_(::epoll_create1(EPOLL_CLOEXEC), "epoll_create1"),
      monitored_(::epoll_create1(EPOLL_CLOEXEC), "epoll_create1"),
      shutdown_(::eventfd(0, EFD_CLOEXEC), "eventfd") {
    changeSet(monitored_, EPOLL_CTL_ADD, sockets_.get(), 0);
    changeSet(monitored_, EPOLL_CTL_ADD, shutdown_.get(), EPOLLIN);
    monitor_ = std::thread{[this] { monitor(); }};
}

Server::~Server() {
    ::eventfd_write(shutdown_.get(), 1);
    monitor_.join();
}

void Server::listen(std::string path) {
    // The listener is edge-triggered. Otherwise a connection that cannot be accepted, for lack of descriptors, would
    // keep the run busy.
    changeSet(sockets_, EPOLL_CTL_ADD, listener_.emplace(std::move(path)).getDescriptor(), EPOLLIN | EPOLLET);
}

std::shared_ptr<Client> Server::adoptOwner(int descriptor) {
    adoptSocket(descriptor);
    // A hang-up is reported without being asked for.
    changeSet(monitored_, EPOLL_CTL_ADD, descriptor, EPOLLONESHOT);
    return add(descriptor);
}

std::shared_ptr<Client> Server::add(int descriptor) {
    auto client = std::make_shared<Client>(descriptor);
    changeSet(sockets_, EPOLL_CTL_ADD, descriptor, EPOLLIN);
    clients_[descriptor] = {client, EPOLLIN};
    return client;
}

std::vector<std::shared_ptr<Client>> Server::listClients() const {
    std::vector<std::shared_ptr<Client>> clients;
    clients.reserve(clients_.size());
    for (const auto& entry : clients_) clients.push_back(entry.second.client);
    return clients;
}

void Server::drop(const Client& client) {
    // Closing would not do, as a process that the model has forked may hold the socket too.
    changeSet(sockets_, EPOLL_CTL_DEL, client.getDescriptor(), 0);
    clients_.erase(client.getDescriptor());
}

void Server::flush() {
    for (auto& [descriptor, connection] : clients_) {
        // A client that was backed up may have requests waiting. Asking for EPOLLOUT gets them served next.
        const bool wasBackedUp = connection.client->isBackedUp();
        connection.client->flush();
        const bool wantsRoom = wasBackedUp || connection.client->hasOutput();
        const std::uint32_t events =
            (connection.client->wantsInput() ? std::uint32_t{EPOLLIN} : 0) | (wantsRoom ? std::uint32_t{EPOLLOUT} : 0);
        if (std::exchange(connection.events, events) != events) changeSet(sockets_, EPOLL_CTL_MOD, descriptor, events);
    }
}

bool Server::receive(std::chrono::milliseconds timeout) {
    std::array<epoll_event, mostClients + 1> ready;
    const int count = ::epoll_wait(sockets_.get(), ready.data(), ready.size(), static_cast<int>(timeout.count()));
    for (const epoll_event& event : std::span{ready}.first(std::max(count, 0))) {
        const int source = event.data.fd;
        if (const auto found = clients_.find(source); found != clients_.end()) {
            Client& client = *found->second.client;
            if ((event.events & EPOLLIN) != 0) client.receive();
            if ((event.events & (EPOLLHUP | EPOLLERR)) != 0) client.noteHangUp();
            continue;
        }
        for (int descriptor = 0; listener_ && (descriptor = listener_->accept()) >= 0;) {
            const std::shared_ptr<Client> client = add(descriptor);
            if (clients_.size() <= mostClients) continue;
            Ticket{client, "null"}.refuse(ErrorCode::Refused, fmt::format("a run takes {} clients", mostClients));
            client->flush();
            drop(*client);
        }
    }
    return count > 0;
}

void Server::setMonitoring(bool isOn) {
    changeSet(monitored_, EPOLL_CTL_MOD, sockets_.get(), isOn ? EPOLLIN | EPOLLONESHOT : 0);
}

void Server::drain() {
    listener_.reset();
    for (const std::shared_ptr<Client>& client : listClients()) {
        pollfd room{client->getDescriptor(), POLLOUT, 0};
        const int timeout = std::chrono::milliseconds{drainTimeout}.count();
        while (client->hasOutput() && ::poll(&room, 1, timeout) != 0) client->flush();
    }
}

bool Server::isShutDownWithin(std::chrono::seconds timeout) const {
    pollfd shutdown{shutdown_.get(), POLLIN, 0};
    const auto milliseconds = static_cast<int>(std::chrono::milliseconds{timeout}.count());
    return os::attemptTo("wait for the run's end", [&] { return ::poll(&shutdown, 1, milliseconds); }) > 0;
}

void Server::monitor() {
    for (;;) {
        epoll_event event{};
        os::attemptTo("watch the control sockets", [&] { return ::epoll_wait(monitored_.get(), &event, 1, -1); });
        if (event.data.fd == shutdown_.get()) return;
        alert_();
        if (event.data.fd == sockets_.get()) continue;
        if (isShutDownWithin(graceToNotice) || (isEnding_ && isShutDownWithin(graceToFinish))) return;
        detail::prepareForAbnormalExit("the controlling program has gone, and the model did not return");
        os::exitAtOnce(static_cast<int>(detail::ExitStatus::Interrupted));
    }
}

}  // namespace tickwork::control
