#include "watch_list.h"

#include <algorithm>

namespace tickwork::devices {

void WatchList::add(Watch& watch, int descriptor) {
    if (const auto old = sources_.find(descriptor); old != sources_.end() && !old->second.file.isIntact()) {
        // The descriptor was closed, and its number now belongs to another file.
        for (Watch* earlier : std::vector{old->second.watches}) {
            if (earlier->isActive()) os::throwClosedWhileWatched(descriptor);
            earlier->stop();
        }
    }
    sources_.try_emplace(descriptor, descriptor, looks_ + 1).first->second.watches.push_back(&watch);
    watch.descriptor_ = descriptor;
    watch.state_ = Watch::State::Reading;
    update(descriptor);
    input_.setMonitoring(true);
}

void WatchList::remove(Watch& watch) {
    std::vector<Watch*>& watches = sources_.at(watch.descriptor_).watches;
    std::erase(watches, &watch);
    update(watch.descriptor_);
    if (watches.empty()) sources_.erase(watch.descriptor_);
}

std::vector<const Module*> WatchList::listWatchers() const {
    std::vector<const Module*> all;
    for (const auto& [descriptor, source] : sources_) {
        for (const Watch* watch : source.watches) all.push_back(watch->getOwner());
    }
    return all;
}

void WatchList::update(int descriptor) {
    using enum Watch::State;
    Source& source = sources_.at(descriptor);
    int events = 0;
    bool isEdge = true;
    bool isBusy = false;
    for (const Watch* watch : source.watches) {
        const bool writes = !watch->unsent_.empty() || watch->awaitsWritable_;
        events |= (watch->state_ != Ended ? POLLIN | POLLRDHUP : 0) | (writes ? POLLOUT : 0);
        isEdge &= watch->state_ != Reading && !writes;
        isBusy |= watch->isActive() || writes;
    }
    busySources_ += (isBusy ? 1 : 0) - (std::exchange(source.isBusy, isBusy) ? 1 : 0);
    poller_.set(descriptor, {static_cast<short>(events), isEdge});
}

bool WatchList::noteReadiness() {
    const bool isReady = poller_.isAnyReady();
    isDue_ |= isReady;
    return isReady;
}

bool WatchList::isAnyReady() { return !sources_.empty() && os::pollNow(prepare()) && noteReadiness(); }

void WatchList::serveIfDue() {
    constexpr int mostEventsBetweenLooks = 16;
    constexpr std::chrono::microseconds mostTimeBetweenLooks{50};
    // What is read runs at the current time. A flood must neither keep the time from moving nor pile up, so after this
    // many servings the rest stays with the operating system until the instant is over.
    constexpr int mostServingsPerInstant = 16;
    const SimTime time = partition_.getTime();
    if (std::exchange(instant_, time) != time) servingsAtInstant_ = 0;
    if (isDue_) {
        serveNow();
    } else if (servingsAtInstant_ < mostServingsPerInstant &&
               (++eventsSinceLook_ >= mostEventsBetweenLooks ||
                std::chrono::steady_clock::now() - lastLook_ >= mostTimeBetweenLooks)) {
        servingsAtInstant_ += serveNow() ? 1 : 0;
    }
}

bool WatchList::serveNow() {
    if (sources_.empty()) {
        input_.setMonitoring(false);
        return false;
    }
    if (!input_.isOpen()) return false;
    ++looks_;
    const bool isReady = os::pollNow(prepare());
    for (const pollfd outcome : isReady ? poller_.takeReady() : std::vector<pollfd>{}) {
        const auto source = sources_.find(outcome.fd);
        if (source == sources_.end()) continue;
        // A copy, as a handler may start, stop and destroy any watch.
        for (Watch* watch : std::vector{source->second.watches}) {
            if (holds(outcome.fd, watch)) input_.serve(*watch->getOwner(), [&] { serve(*watch, outcome); });
        }
    }
    if (isReady) input_.admitServed();
    isDue_ = false;
    eventsSinceLook_ = 0;
    lastLook_ = std::chrono::steady_clock::now();
    return isReady;
}

bool WatchList::holds(int descriptor, const Watch* watch) const {
    const auto source = sources_.find(descriptor);
    if (source == sources_.end() || source->second.firstLook > looks_) return false;
    return std::ranges::count(source->second.watches, watch) != 0;
}

void WatchList::serve(Watch& watch, pollfd outcome) {
    using enum Watch::State;
    os::WatchedFile& file = getFile(watch);
    const os::WatchedFile::Use use{file};

    watch.flush();
    const bool hasInput = watch.state_ != Ended && (outcome.revents & ~POLLOUT) != 0;
    const bool isAtEnd = hasInput && file.isAtEnd(outcome.revents);
    if (hasInput && !isAtEnd) watch.state_ = Reading;
    const bool isRead = hasInput && watch.state_ == Reading;
    const bool hasWaited = watch.unsent_.empty() && (outcome.revents & (POLLOUT | POLLERR | POLLHUP)) != 0 &&
                           std::exchange(watch.awaitsWritable_, false);
    if (isRead || hasWaited) std::function{watch.handler_}();  // A copy, as the handler may destroy the watch.

    if (holds(outcome.fd, &watch)) {
        if (isRead && isAtEnd) endReading(watch);
        if (watch.state_ == Reading && !file.isIntact()) os::throwClosedWhileWatched(outcome.fd);
        update(outcome.fd);
    }
}

void WatchList::endReading(Watch& watch) {
    using enum os::WatchedFile::Kind;
    const os::WatchedFile::Kind kind = getFile(watch).getKind();
    if ((kind == PtyMaster || kind == NamedPipe) && getFile(watch).isIntact()) {
        watch.state_ = kind == PtyMaster ? Watch::State::ExpectingPeer : Watch::State::OpenToPeer;
        watch.hasWarnedOfLoss_ = false;
        return;
    }
    watch.state_ = Watch::State::Ended;
    if (watch.isQuiet_) return;
    watch.warn(fmt::format("the peer of descriptor {} has closed, so it is no longer watched", watch.descriptor_));
}

void WatchList::drain() {
    // Both limits are for all peers together, so that many stalled peers delay the end no more than one does.
    constexpr std::chrono::seconds mostTime{3};
    constexpr std::chrono::seconds mostSilence{1};
    const auto now = std::chrono::steady_clock::now;
    if (!drainingEnds_) drainingEnds_ = now() + mostTime;
    try {
        while (now() < *drainingEnds_) {
            std::vector<pollfd> waiting;
            for (auto& [descriptor, source] : sources_) {
                for (Watch* watch : source.watches) {
                    if (watch->unsent_.empty() || !source.file.isIntact()) continue;
                    watch->flush();
                    if (!watch->unsent_.empty()) waiting.push_back({descriptor, POLLOUT, 0});
                }
            }
            if (waiting.empty()) return;
            if (!os::pollFor(waiting, mostSilence)) drainingEnds_ = now();
        }
    } catch (const Error&) {  // The caller may be a destructor, and reports the bytes that are left.
    }
}

}  // namespace tickwork::devices
