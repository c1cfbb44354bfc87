#include "watch_list.h"

#include "entrance.h"
#include "event_loop.h"

#include <algorithm>

namespace tickwork::detail {

WatchList::WatchList(Entrance& entrance) : entrance_(entrance), loop_(entrance.getSite().agenda.getLoop()) {}

void WatchList::add(Watch& watch) {
    loop_.setLookout(this);
    watches_.push_back(&watch);
    loop_.raise(EventLoop::Watching);
}

void WatchList::remove(Watch& watch) {
    std::replace(watches_.begin(), watches_.end(), &watch, static_cast<Watch*>(nullptr));
}

bool WatchList::isBusy() const {
    return std::any_of(watches_.begin(), watches_.end(), [](const Watch* watch) {
        return watch != nullptr && (watch->isActive() || !watch->unsent_.empty());
    });
}

std::span<pollfd> WatchList::prepare() {
    std::erase(watches_, nullptr);
    polled_.clear();
    for (const Watch* watch : watches_) {
        const int wanted = (watch->isActive() ? POLLIN | POLLRDHUP : 0) | (watch->unsent_.empty() ? 0 : POLLOUT);
        // poll passes over a negative descriptor; any other would keep reporting that the peer has hung up.
        polled_.push_back({wanted != 0 ? watch->descriptor_ : -1, static_cast<short>(wanted), 0});
    }
    return polled_;
}

bool WatchList::noteReadiness() {
    const bool isReady = std::any_of(polled_.begin(), polled_.end(), [](pollfd each) { return each.revents != 0; });
    isDue_ |= isReady;
    return isReady;
}

bool WatchList::isAnyReady() { return !watches_.empty() && os::pollNow(prepare()) && noteReadiness(); }

void WatchList::serveIfDue() {
    constexpr int mostEventsBetweenLooks = 16;
    constexpr std::chrono::microseconds mostTimeBetweenLooks{50};
    // What is read runs at the current time. A flood must neither keep the time from moving nor pile up, so after this
    // many servings the rest stays with the operating system until the instant is over.
    constexpr int mostServingsPerInstant = 16;
    const SimTime time = loop_.getAgenda().getTime();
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
    if (watches_.empty()) {
        if (loop_.isRaised(EventLoop::Watching)) loop_.lower(EventLoop::Watching);
        return false;
    }
    if (!entrance_.isOpen()) return false;
    const bool isReady = os::pollNow(prepare());
    for (std::size_t i = 0; isReady && i < polled_.size(); ++i) {
        if (watches_[i] != nullptr && polled_[i].revents != 0) serve(i);
    }
    isDue_ = false;
    eventsSinceLook_ = 0;
    lastLook_ = std::chrono::steady_clock::now();
    return isReady;
}

void WatchList::serve(std::size_t place) {
    Watch& watch = *watches_[place];
    const pollfd outcome = polled_[place];
    Agenda& agenda = loop_.getAgenda();
    agenda.setCurrentModule(watch.getOwner());
    if ((outcome.revents & POLLNVAL) != 0) {
        throw Error(fmt::format("descriptor {} was closed while it was watched; call stop() first", outcome.fd));
    }

    watch.flush();
    if (watch.isActive() && (outcome.revents & ~POLLOUT) != 0) {
        const bool isLastCall = os::isAtEnd(outcome);
        isServing_ = true;
        const Finally done{[this] { isServing_ = false; }};
        watch.call_(watch);
        if (isLastCall && watches_[place] != nullptr) {
            watch.hasPeerClosed_ = true;
            watch.warn(fmt::format("the peer of descriptor {} has closed, so it is no longer watched", outcome.fd));
        }
    }
    agenda.setCurrentModule(nullptr);
}

}  // namespace tickwork::detail
