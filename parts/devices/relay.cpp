#include "devices/relay.h"

#include <tickwork/embedding/simulation.h>

#include <algorithm>

namespace tickwork::devices {

Relay::Relay(Module& device, HoldMode mode, std::optional<Framing> framing)
    : device_(device),
      handle_(device.getSimulation()->getHandle()),
      holdsTime_(mode != HoldMode::Never),
      framing_(std::move(framing)),
      awaitsConnection_(holdsTime_ && framing_),
      awaitedReplies_(mode == HoldMode::FromStart ? 1 : 0),
      queueTimer_(device, [this] { passAwaited(); }),
      gapTimer_(device, [this] {
          while (!unfinished_.empty()) endMessages(unfinished_.begin()->first);
      }) {
    if (!holdsTime_) return;
    // Even if nothing is awaited yet, so that a scheduler which takes no holds refuses this one at the start.
    hold_ = handle_.holdTime(device.getFullPath());
    passAwaited();
}

void Relay::cutIfHolding(int connection, std::string bytes, const Framing::Consumer& passOn) {
    if (!holdsTime_) return passOn(std::move(bytes), 0);
    Unfinished& unfinished = unfinished_.try_emplace(connection, Unfinished{{}, passOn}).first->second;
    warnOnce(framing_->cut(unfinished.bytes, std::move(bytes), passOn));
    // Simulated time stands while a reply is awaited, so the gap is one of wall time.
    if (framing_->idleGap > Duration{} && !unfinished.bytes.empty()) gapTimer_.start(framing_->idleGap);
}

void Relay::endMessages(int connection) {
    if (auto entry = unfinished_.extract(connection)) {
        warnOnce(framing_->flush(entry.mapped().bytes, entry.mapped().passOn));
    }
}

void Relay::enqueue(Item item) {
    constexpr std::size_t mostQueuedBytes = 128 << 20;
    queuedBytes_ += item.size;
    if (queuedBytes_ > mostQueuedBytes) {
        throw Error(
            "the peer has sent over 128 MiB that nothing has asked for; with holdTime, a device takes one "
            "message for each that it sends");
    }
    queue_.push_back(std::move(item));
    passAwaited();
}

void Relay::awaitReply() {
    ++awaitedReplies_;
    if (!hold_) hold_ = handle_.holdTime(device_.getFullPath());
    // The reply may be there already. A recording keeps it only if the handler of a watch passes it on.
    if (!queue_.empty()) queueTimer_.start({});
}

void Relay::passAwaited() {
    if (awaitsConnection_) {
        if (queue_.empty()) return;
        awaitsConnection_ = false;
        passUpTo(queue_.begin());
        for (const auto& write : std::exchange(deferredWrites_, {})) write();
    }
    for (; awaitedReplies_ > 0; --awaitedReplies_) {
        const auto reply = std::ranges::find(queue_, Kind::Message, &Item::kind);
        if (reply == queue_.end()) return;
        passUpTo(reply);
    }
    hold_.reset();
}

void Relay::passUpTo(const std::deque<Item>::iterator& last) {
    const auto end = std::next(last);
    // When one peer leaves and the next comes, the operating system reports the two in either order.
    std::stable_sort(queue_.begin(), last, [](const Item& a, const Item& b) { return a.connection < b.connection; });
    const SchedulerHandle own = hold_->getHandle();
    std::for_each(queue_.begin(), end, [&](const Item& item) {
        item.inject(own);
        queuedBytes_ -= item.size;
    });
    queue_.erase(queue_.begin(), end);
}

std::string Relay::describeWait() const {
    if (!hold_) return {};
    if (awaitsConnection_) return "no peer has connected";
    for (const auto& [connection, unfinished] : unfinished_) {
        if (!unfinished.bytes.empty())
            return fmt::format("the peer has sent {} B, which the framing takes for no whole message",
                               unfinished.bytes.size());
    }
    const auto count = [this](Kind kind) { return std::ranges::count(queue_, kind, &Item::kind); };
    return count(Kind::Closed) > count(Kind::Opened) ? "the peer has disconnected"
                                                     : "it awaits a message from its peer";
}

void Relay::warnOnce(const std::string& text) {
    if (!text.empty() && warnings_.insert(text).second) queueTimer_.warn(text);
}

}  // namespace tickwork::devices
