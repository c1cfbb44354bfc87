#include <tickwork/config/error.h>

#include "devices/line.h"

#include <cstring>

namespace tickwork {
namespace {

constexpr const char* lineIsTooSlow = "the line is too slow, and sendLimit is reached, so messages for it are dropped";

}  // namespace

StreamDevice::StreamDevice() = default;

StreamDevice::~StreamDevice() = default;

void StreamDevice::openDevice() { line_ = openLine(); }

void StreamDevice::closeDevice() { line_.reset(); }

void StreamDevice::send(const std::string& bytes) {
    const Duration time = getTransmissionTime(bytes.size());
    if (time == Duration{} && unsent_.empty()) return write(bytes);
    if (!unsent_.empty() && unsentBytes_ + std::ssize(bytes) > sendLimit_()) return warnOnce(lineIsTooSlow);
    if (unsent_.empty()) transmission_.scheduleAfter(time);
    unsent_.push_back(bytes);
    unsentBytes_ += std::ssize(bytes);
}

void StreamDevice::endTransmission() {
    write(unsent_.front());
    unsentBytes_ -= std::ssize(unsent_.front());
    unsent_.pop_front();
    if (!unsent_.empty()) transmission_.scheduleAfter(getTransmissionTime(unsent_.front().size()));
}

void StreamDevice::write(const std::string& bytes) {
    devices::noteDeviceOutput(*this, {}, bytes);
    if (!line_) return;
    relay_->send(bytes, [this](const std::string& message) {
        // While events lag, the line may be a connection ahead of the model, and the next peer must not get the bytes.
        if (!isConnected() || line_->isStillOpen(toldConnection_)) line_->send(message);
    });
}

void StreamDevice::noteOpened(const Connection& connection) {
    toldConnection_ = connection.id;
    connected.sendAfter(getReceiveDelay(), connection);
}

void StreamDevice::give(int /*connection*/, std::string message, Duration delay) {
    out.sendAfter(delay, std::move(message));
}

void StreamDevice::noteClosed(const Connection& connection) {
    toldConnection_ = 0;
    endMessages(0);
    disconnected.sendAfter(getReceiveDelay(), connection);
}

void StreamDevice::Line::adopt(int descriptor) {
    stream_.emplace(device_, descriptor, [this] { onReady(); });
}

void StreamDevice::Line::reportOpened(std::string peer) {
    isOpen_ = true;
    if (isOneConnection() && connection_.id > 0) return;
    connection_ = {connection_.id + 1, std::move(peer)};
    getRelay().passOpened(device_.opened_, connection_);
}

bool StreamDevice::Line::forwardInput() {
    auto [bytes, end] = stream_->read();
    if (!bytes.empty()) {
        getRelay().cutIfHolding(connection_.id, std::move(bytes), [this](std::string piece, std::size_t /*behind*/) {
            const std::size_t size = piece.size();
            getRelay().passMessage(connection_.id, device_.received_, std::move(piece), size);
        });
    }
    if (!end) return false;
    isOpen_ = false;
    if (!isOneConnection()) getRelay().passClosed(device_.closed_, Connection{connection_.id, connection_.peer, *end});
    return true;
}

void StreamDevice::Line::sendOrDrop(std::string_view bytes) {
    if (!stream_) return;
    if (stream_->getWatch().getBacklog() == 0) isDropping_ = false;
    if (stream_->send(bytes, getSendLimit()) || std::exchange(isDropping_, true)) return;
    timer_.warn(lineIsTooSlow);
}

void StreamDevice::Line::retryLater() {
    stream_.reset();
    timer_.start(getRetryInterval());
}

void StreamDevice::Line::warnOfFirstFailure(std::string_view what, int error) {
    if (connection_.id > 0 || std::exchange(hasWarnedOfFailure_, true)) return;
    timer_.warn(fmt::format("cannot {}: {}; trying again every {}", what, std::strerror(error), getRetryInterval()));
}

template void registerState(StreamDevice*);

}  // namespace tickwork
