#include <tickwork/config/error.h>

#include "devices/line.h"
#include "devices/sockets.h"

#include <cstring>

namespace tickwork {

void ConnectingDevice::initialize() {
    if (retryInterval_() <= Duration{}) throw Error("retryInterval must be above zero");
    if (sendLimit_() < 0) throw Error("sendLimit cannot be negative");
}

void ConnectingDevice::cutIntoMessages(std::string& unfinished, std::string bytes,
                                       const std::function<void(std::string)>& give) const {
    const std::string& delimiter = delimiter_();
    if (delimiter.empty()) return give(std::move(bytes));
    // The delimiter may have begun in the earlier bytes.
    const std::size_t searched = unfinished.size() - std::min(unfinished.size(), delimiter.size() - 1);
    unfinished += bytes;
    std::size_t start = 0;
    for (std::size_t found = unfinished.find(delimiter, searched); found != std::string::npos;
         found = unfinished.find(delimiter, start)) {
        give(unfinished.substr(start, found + delimiter.size() - start));
        start = found + delimiter.size();
    }
    unfinished.erase(0, start);
    // A peer that never sends the delimiter must not use up the memory.
    constexpr std::size_t longestMessage = 1 << 20;
    if (unfinished.size() > longestMessage) give(std::exchange(unfinished, {}));
}

StreamDevice::StreamDevice() = default;

StreamDevice::~StreamDevice() = default;

void StreamDevice::initialize() {
    ConnectingDevice::initialize();
    if (!isReplaying()) line_ = openLine();
}

void StreamDevice::finish() { line_.reset(); }

void StreamDevice::send(const std::string& bytes) {
    detail::noteDeviceOutput(*this, {}, bytes);
    // While events lag, the line may be a connection ahead of the model, and the next peer must not get these bytes.
    if (line_ && (!isConnected() || line_->isStillOpen(toldConnection_))) line_->send(bytes);
}

void StreamDevice::noteOpened(const Connection& connection) {
    toldConnection_ = connection.id;
    connected.send(connection);
}

void StreamDevice::deliver(std::string bytes) {
    cutIntoMessages(unfinished_, std::move(bytes), [this](std::string message) { out.send(std::move(message)); });
}

void StreamDevice::noteClosed(const Connection& connection) {
    toldConnection_ = 0;
    if (!unfinished_.empty()) out.send(std::exchange(unfinished_, {}));
    disconnected.send(connection);
}

void StreamDevice::Line::adopt(int descriptor) {
    stream_.emplace(device_, descriptor, [this] { onReady(); });
}

void StreamDevice::Line::reportOpened(std::string peer) {
    isOpen_ = true;
    connection_ = {connection_.id + 1, std::move(peer)};
    device_.inject(device_.opened_, connection_);
}

bool StreamDevice::Line::forwardInput() {
    auto [bytes, end] = stream_->read();
    if (!bytes.empty()) device_.inject(device_.received_, std::move(bytes));
    if (!end) return false;
    isOpen_ = false;
    device_.inject(device_.closed_, {connection_.id, connection_.peer, std::move(*end)});
    return true;
}

void StreamDevice::Line::sendOrDrop(std::string_view bytes) {
    if (!stream_) return;
    if (stream_->getWatch().getBacklog() == 0) isDropping_ = false;
    if (stream_->send(bytes, getSendLimit()) || std::exchange(isDropping_, true)) return;
    timer_.warn("the line is too slow, and sendLimit is reached, so messages for it are dropped");
}

void StreamDevice::Line::retryLater() {
    stream_.reset();
    timer_.start(getRetryInterval());
}

void StreamDevice::Line::warnOfFirstFailure(std::string_view what, int error) {
    if (connection_.id > 0 || std::exchange(hasWarnedOfFailure_, true)) return;
    timer_.warn(fmt::format("cannot {}: {}; trying again every {}", what, std::strerror(error), getRetryInterval()));
}

}  // namespace tickwork
