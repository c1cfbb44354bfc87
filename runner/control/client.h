#pragma once

#include <tickwork/extension/descriptor.h>

#include <deque>
#include <memory>
#include <string>

#include "request.h"

namespace tickwork::control {

/// One connection: lines of JSON-RPC in, lines out. No call waits for the peer. The buffers are bounded, because no
/// further request is read from a peer that leaves its replies unread.
class Client : public std::enable_shared_from_this<Client> {
public:
    explicit Client(int descriptor) : socket_(descriptor, "accept") {}

    int getDescriptor() const { return socket_.get(); }

    /// Takes what one read gives.
    void receive();
    /// The request whose turn it is, or null. It stays until it is popped. What is no request is answered here.
    Request* peek();
    void pop() { requests_.pop_front(); }

    void sendLine(std::string_view json);
    void notify(std::string_view method, std::string_view paramsJson);
    /// Sends what the socket takes now.
    void flush();

    bool wantsInput() const { return !isInputOver_ && requests_.empty() && !isBackedUp(); }
    /// So much waits to be sent that no request is taken up.
    bool isBackedUp() const;
    bool hasOutput() const { return sent_ < output_.size(); }
    /// The peer sends no more, and all its requests have been served.
    bool isDone() const { return isInputOver_ && requests_.empty() && !hasOutput() && scanned_ == input_.size(); }
    /// The peer has closed its end, so that nothing reaches it any more.
    void noteHangUp();
    bool hasHungUp() const { return hasHungUp_; }

private:
    bool takeLine();
    void parse(std::string_view line);
    Request makeRequest(nlohmann::json& json, const std::string& idText);

    os::Descriptor socket_;
    std::string input_;
    std::size_t lineStart_ = 0;
    std::size_t scanned_ = 0;      ///< There is no line end from `lineStart_` to here.
    bool isSkippingLine_ = false;  ///< It is too long.
    bool isInputOver_ = false;
    bool hasHungUp_ = false;
    std::deque<Request> requests_;
    std::string output_;
    std::size_t sent_ = 0;
};

}  // namespace tickwork::control
