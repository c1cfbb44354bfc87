#include <tickwork/model/watch.h>

#include "entrance.h"
#include "network.h"

namespace tickwork {

void Watch::start(int descriptor) {
    stop();
    if (getOwner()->isReplaying()) return;
    if (detail::networkOf(*getOwner()).run.isSplit()) {
        throw Error("a parallel run takes no input from watches; use the sequential scheduler");
    }
    os::makeNonBlocking(descriptor);
    descriptor_ = descriptor;
    detail::Entrance::of(*getOwner()).getWatches().add(*this);
}

void Watch::stop() {
    if (descriptor_ < 0) return;
    detail::Entrance::of(*getOwner()).getWatches().remove(*this);
    if (unsentBytes_ > 0) {
        warn(fmt::format("{} bytes for descriptor {} were never taken by its peer", unsentBytes_, descriptor_));
    }
    descriptor_ = -1;
    hasPeerClosed_ = hasWarnedOfLoss_ = false;
    unsent_.clear();
    sentOfFirst_ = unsentBytes_ = 0;
}

void Watch::write(std::string_view bytes) {
    if (getOwner()->isReplaying()) return;
    if (descriptor_ < 0) throw Error("a watch can only write between start() and stop()");
    flush();
    if (unsent_.empty() && trySend(bytes)) return;
    if (unsentBytes_ + bytes.size() > mostUnsentBytes) {
        throw Error(fmt::format("the peer of descriptor {} is not reading: over {} MiB are waiting for it", descriptor_,
                                mostUnsentBytes >> 20));
    }
    unsent_.emplace_back(bytes);
    unsentBytes_ += bytes.size();
}

void Watch::flush() {
    while (!unsent_.empty()) {
        std::string& first = unsent_.front();
        std::string_view rest = std::string_view{first}.substr(sentOfFirst_);
        const std::size_t before = rest.size();
        const bool isDone = trySend(rest);
        unsentBytes_ -= before - rest.size();
        sentOfFirst_ = isDone ? 0 : first.size() - rest.size();
        if (!isDone) return;
        unsent_.pop_front();
    }
}

bool Watch::trySend(std::string_view& bytes) {
    const std::optional<std::size_t> sent = os::writeSome(descriptor_, bytes);
    if (!sent && !std::exchange(hasWarnedOfLoss_, true)) {
        warn(fmt::format("nobody is listening on descriptor {}, so what is written to it is dropped", descriptor_));
    }
    bytes.remove_prefix(sent.value_or(bytes.size()));
    return bytes.empty();
}

void Watch::warn(std::string_view text) const {
    detail::networkOf(*getOwner()).log.write(*getOwner(), LogLevel::Warn, text);
}

}  // namespace tickwork
