#include <tickwork/embedding/simulation.h>
#include <tickwork/extension/partition_guard.h>
#include <tickwork/model/watch.h>

#include "watch_list.h"

namespace tickwork {

using WriteResult = os::WatchedFile::WriteResult;

OutsideInput& Watch::getInput() const { return getOwner()->getSimulation()->getOutsideInput(); }

devices::WatchList& Watch::getList() const {
    OutsideInput& input = getInput();
    if (input.findMonitor() == nullptr)
        input.setMonitor(std::make_unique<devices::WatchList>(input, getOwner()->getPartition()));
    if (auto* list = dynamic_cast<devices::WatchList*>(input.findMonitor())) return *list;
    throw Error("a Watch cannot be used in a simulation that has another DescriptorMonitor");
}

void Watch::start(int descriptor) {
    stop();
    if (getOwner()->isReplaying()) return;
    if (countPartitions(*getOwner()) > 1) {
        throw Error("a parallel run takes no input from watches; use the sequential scheduler");
    }
    getList().add(*this, descriptor);
}

void Watch::stop() {
    if (descriptor_ < 0) return;
    drain();
    getList().remove(*this);
    // A module learns in a watch's handler that the peer has left.
    const bool hasPeerLeft = !isActive() || getInput().isServing();
    if (unsentBytes_ > 0 && (!isQuiet_ || !hasPeerLeft || isRunOver())) {
        warn(fmt::format("{} bytes for descriptor {} were never taken by its peer", unsentBytes_, descriptor_));
    }
    descriptor_ = -1;
    state_ = State::Stopped;
    hasWarnedOfLoss_ = awaitsWritable_ = false;
    unsent_.clear();
    sentOfFirst_ = unsentBytes_ = 0;
}

void Watch::write(std::string_view bytes) {
    getInput().noteOutput({.device = getOwner(), .bytes = bytes, .isGuarded = true});
    if (getOwner()->isReplaying()) return;
    if (state_ == State::Unused) throw Error("a watch can only write once it has been started");
    flush();
    if (unsentBytes_ + bytes.size() > mostUnsentBytes) {
        throw Error(fmt::format("the peer of descriptor {} is not reading: over {} MiB are waiting for it", descriptor_,
                                mostUnsentBytes >> 20));
    }
    tryWrite(bytes);
}

bool Watch::tryWrite(std::string_view bytes) {
    if (descriptor_ < 0) return noteLoss(), false;
    flush();
    const WriteResult result = unsent_.empty() ? getList().getFile(*this).write(bytes) : WriteResult::Blocked;
    if (result == WriteResult::NoReader || result == WriteResult::SentAfterLoss) noteLoss();
    if (result == WriteResult::Blocked) {
        // Many small writes would otherwise take many times their size.
        constexpr std::size_t largestJoined = 65536;
        const bool joins =
            !unsent_.empty() && unsent_.back().size() < largestJoined && getList().getFile(*this).isByteStream();
        (joins ? unsent_.back() : unsent_.emplace_back()) += bytes;
        unsentBytes_ += bytes.size();
    }
    getList().update(descriptor_);
    return result != WriteResult::NoReader;
}

bool Watch::isRunOver() const { return getInput().isOver(); }

bool Watch::drain() {
    if (!unsent_.empty() && isRunOver()) getList().drain();
    return unsent_.empty();
}

void Watch::callWhenWritable() {
    if (descriptor_ < 0) return;
    awaitsWritable_ = true;
    getList().update(descriptor_);
}

void Watch::flush() {
    while (!unsent_.empty()) {
        std::string_view rest = std::string_view{unsent_.front()}.substr(sentOfFirst_);
        const std::size_t before = rest.size();
        const WriteResult result = getList().getFile(*this).write(rest);
        if (result == WriteResult::Blocked) {
            sentOfFirst_ += before - rest.size();
            unsentBytes_ -= before - rest.size();
            return;
        }
        if (result != WriteResult::Sent) noteLoss();
        unsentBytes_ -= before;
        sentOfFirst_ = 0;
        unsent_.pop_front();
    }
}

void Watch::noteLoss() {
    if (isQuiet_ || std::exchange(hasWarnedOfLoss_, true)) return;
    if (descriptor_ < 0) return warn("a watch has been stopped, so what is written to it is dropped");
    warn(fmt::format("nobody is listening on descriptor {}, so what is written to it is dropped", descriptor_));
}

void Watch::warn(std::string_view text) const { writeWarning(*getOwner(), text); }

}  // namespace tickwork
