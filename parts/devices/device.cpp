// What all devices share, and what those with connections share.

#include <tickwork/config/error.h>
#include <tickwork/devices.h>

#include "devices/relay.h"

namespace tickwork {
namespace {

devices::HoldMode readHoldMode(const std::string& name) {
    if (name == "never") return devices::HoldMode::Never;
    if (name == "after-send") return devices::HoldMode::AfterSend;
    if (name == "from-start") return devices::HoldMode::FromStart;
    throw Error(fmt::format("holdTime is '{}', and must be never, after-send or from-start", name));
}

}  // namespace

Datagram Datagram::forFingerprint() const { return {bytes, peer.substr(0, peer.rfind(':'))}; }

Device::Device() = default;

Device::~Device() = default;

std::string Device::str() const { return relay_ ? relay_->describeWait() : std::string{}; }

void Device::start() {
    const devices::HoldMode mode = readHoldMode(holdTime_());
    checkParameters();
    if (isReplaying()) return;
    relay_ = std::make_unique<devices::Relay>(*this, mode, findFraming());
    openDevice();
}

void Device::finish() {
    closeDevice();
    relay_.reset();
}

std::optional<devices::Framing> Device::findFraming() const { return std::nullopt; }

void Device::warnOnce(const std::string& text) const {
    if (relay_) relay_->warnOnce(text);
}

std::optional<devices::Framing> ConnectingDevice::findFraming() const {
    return devices::Framing{delimiter_(),        frameSize_(),       lengthOffset_(), lengthSize_(),
                            lengthAdjustment_(), lengthByteOrder_(), idleGap_()};
}

void ConnectingDevice::checkParameters() const {
    if (retryInterval_() <= Duration{}) throw Error("retryInterval must be above zero");
    if (sendLimit_() < 0) throw Error("sendLimit cannot be negative");
    const devices::Framing framing = *findFraming();
    framing.check();
    if (holdsTime() && !framing.isSet()) {
        throw Error(
            "with holdTime, the device must know where a reply ends; set delimiter, frameSize, lengthSize or "
            "idleGap");
    }
}

void ConnectingDevice::receive(int connection, std::string bytes) {
    const Duration transmission = getTransmissionTime(bytes.size());
    if (transmission > Duration{} && getReceiveDelay() > getTransmissionTime(sendLimit_())) {
        return warnOnce("the peer writes faster than the baud rate, and sendLimit is reached, so bytes are dropped");
    }
    receivedUntil_ = std::max(receivedUntil_, simTime()) + transmission;
    // A device that holds time has cut its messages already, before they became input.
    if (holdsTime()) return give(connection, std::move(bytes), getReceiveDelay());

    Unfinished& unfinished = unfinished_[connection];
    warnOnce(findFraming()->cut(unfinished.bytes, std::move(bytes), [&](std::string message, std::size_t bytesBehind) {
        give(connection, std::move(message), getReceiveDelay() - getTransmissionTime(bytesBehind));
    }));
    if (idleGap_() == Duration{} || unfinished.bytes.empty()) return;
    unfinished.gapEnd = receivedUntil_ + idleGap_();
    gapEnds_.emplace_back(unfinished.gapEnd, connection);
    if (!gapTimer_.isScheduled()) gapTimer_.scheduleAt(unfinished.gapEnd);
}

void ConnectingDevice::endMessages(int connection) {
    auto entry = unfinished_.extract(connection);
    if (!entry) return;
    warnOnce(findFraming()->flush(entry.mapped().bytes, [&](std::string message, std::size_t /*bytesBehind*/) {
        give(connection, std::move(message), getReceiveDelay());
    }));
}

void ConnectingDevice::endIdleGaps() {
    for (; !gapEnds_.empty(); gapEnds_.pop_front()) {
        const auto [end, connection] = gapEnds_.front();
        const auto found = unfinished_.find(connection);
        // Later bytes have moved the end of this gap, or the connection is gone.
        if (found == unfinished_.end() || found->second.gapEnd != end) continue;
        if (end > simTime()) return gapTimer_.scheduleAt(end);
        endMessages(connection);
    }
}

Duration ConnectingDevice::getReceiveDelay() const { return std::max(receivedUntil_, simTime()) - simTime(); }

template void registerState(Device*);
template void registerState(ConnectingDevice*);

}  // namespace tickwork
