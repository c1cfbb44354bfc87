#include "run_client.h"

#include <sys/socket.h>
#include <unistd.h>

#include <array>

#include "interruption.h"
#include "request.h"

namespace tickwork::view {

Duration toDuration(const Json& time) { return control::readTime(nlohmann::json::parse(time.dump())); }

RunClient::RunClient(control::SocketPair sockets, const std::function<void()>& serve)
    : socket_(std::move(sockets.first)) {
    process_.emplace([&] {
        // Leave the terminal's process group, so that Ctrl-C reaches only the view. The view then ends its runs
        // cleanly.
        ::setsid();
        ::close(socket_.getDescriptor());
        serve();
    });
}

void RunClient::send(const Json& request) {
    const std::string line = control::dump(request) + '\n';
    for (std::string_view rest = line; !rest.empty();) {
        const ssize_t size = ::send(socket_.getDescriptor(), rest.data(), rest.size(), MSG_NOSIGNAL);
        // What a run said before it ended is still to be read.
        if (size < 0 && errno != EINTR) return;
        rest.remove_prefix(std::max(size, ssize_t{0}));
    }
}

std::string RunClient::receiveLine() {
    std::size_t end = input_.find('\n');
    while (end == std::string::npos) {
        if (detail::isInterrupted()) throw Error("the view is being closed");
        if (!os::waitForInput(std::array<const os::File*, 1>{&socket_}, std::chrono::milliseconds{100})[0]) continue;
        std::array<char, 64 << 10> bytes;
        const ssize_t size = ::recv(socket_.getDescriptor(), bytes.data(), bytes.size(), 0);
        if (size <= 0) throw RunIsOver{};
        input_.append(bytes.data(), size);
        end = input_.find('\n', input_.size() - size);
    }
    std::string line = input_.substr(0, end);
    input_.erase(0, end + 1);
    return line;
}

Json RunClient::call(std::string_view method, Json params) {
    send({{"jsonrpc", "2.0"}, {"id", ++lastId_}, {"method", method}, {"params", std::move(params)}});
    for (;;) {
        Json message = Json::parse(receiveLine());
        if (message.value("method", "") == "finished") ending_ = std::move(message["params"]);
        if (!ending_.is_null()) throw RunIsOver{};
        if (message.contains("method")) continue;
        if (message.contains("error")) throw Error(message["error"].value("message", ""));
        if (message["id"] == lastId_) return std::move(message["result"]);
    }
}

void RunClient::leaveWith(std::string_view method, Json params) {
    send({{"jsonrpc", "2.0"}, {"method", method}, {"params", std::move(params)}});
    ::shutdown(socket_.getDescriptor(), SHUT_RDWR);
}

}  // namespace tickwork::view
