#pragma once

#include <tickwork/config/error.h>
#include <tickwork/model/time.h>

#include <functional>
#include <memory>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "child.h"
#include "sockets.h"

namespace tickwork::view {

using Json = nlohmann::ordered_json;

/// Reads a time as the protocol writes it.
Duration toDuration(const Json& time);

/// The run has finished, failed or crashed, and answers no more.
class RunIsOver : public Error {
public:
    RunIsOver() : Error("the run is over") {}
};

/// A client of the control protocol, which waits for each reply.
class RunClient {
public:
    /// To a run that has a control socket.
    explicit RunClient(const std::string& socketPath) : socket_(control::connectTo(socketPath)) {}
    /// To a forked process, in which `serve` is to serve the second end of the pair.
    RunClient(control::SocketPair sockets, const std::function<void()>& serve);

    /// A refusal is an Error.
    Json call(std::string_view method, Json params = Json::object());
    /// Sends a request that needs no reply, and hangs up.
    void leaveWith(std::string_view method, Json params);
    /// The params of the notification `finished`, or null if none has come.
    const Json& getEnding() const { return ending_; }
    /// For a process of its own that has been left or is over. Call it once.
    os::Child::Ending waitForProcess() { return process_->wait(); }
    bool hasProcess() const { return process_.has_value(); }

private:
    void send(const Json& request);
    std::string receiveLine();

    os::File socket_;
    std::optional<os::Child> process_;
    std::string input_;
    Json ending_;
    std::uint64_t lastId_ = 0;
};

}  // namespace tickwork::view
