#include "poller.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/epoll.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <utility>

namespace tickwork::os {

static_assert(POLLIN == EPOLLIN && POLLOUT == EPOLLOUT && POLLERR == EPOLLERR && POLLHUP == EPOLLHUP &&
              POLLRDHUP == EPOLLRDHUP);

void Poller::set(int descriptor, Interest interest) {
    const auto found = entries_.find(descriptor);
    if (found == entries_.end()) {
        if (interest.events == 0) return;
        if (!epoll_) renew();
        const Entry entry{interest, ++lastSerial_};
        if (!enrol(descriptor, entry, EPOLL_CTL_ADD)) refused_.insert(descriptor);
        entries_.emplace(descriptor, entry);
    } else if (interest.events == 0) {
        // This fails only for a descriptor that has been closed already.
        if (refused_.erase(descriptor) == 0) epoll_ctl(epoll_->get(), EPOLL_CTL_DEL, descriptor, nullptr);
        entries_.erase(found);
    } else if (std::exchange(found->second.interest, interest) != interest && !refused_.contains(descriptor)) {
        enrol(descriptor, found->second, EPOLL_CTL_MOD);
    }
}

bool Poller::enrol(int descriptor, const Entry& entry, int operation) {
    epoll_event wanted{};
    wanted.events = static_cast<std::uint32_t>(entry.interest.events) | (entry.interest.isEdge ? EPOLLET : 0U);
    wanted.data.u64 = std::uint64_t{entry.serial} << 32 | static_cast<std::uint32_t>(descriptor);
    if (epoll_ctl(epoll_->get(), operation, descriptor, &wanted) == 0) return true;
    const int error = errno;
    if (error == EPERM) return false;
    // The number was closed while it was in the set, and has been given out again.
    if (error == EEXIST || error == ENOENT)
        return enrol(descriptor, entry, error == EEXIST ? EPOLL_CTL_MOD : EPOLL_CTL_ADD);
    // It has been closed, which is reported when its turn to be polled comes.
    if (error == EBADF) return true;
    const char* hint = error == ENOSPC ? " past fs.epoll.max_user_watches" : "";
    throwCallFailed(fmt::format("watching descriptor {}{}", descriptor, hint), error);
}

void Poller::renew() {
    epoll_.reset();
    epoll_.emplace(epoll_create1(EPOLL_CLOEXEC), "epoll_create1");
    for (const auto& [descriptor, entry] : entries_) enrol(descriptor, entry, EPOLL_CTL_ADD);
}

std::span<pollfd> Poller::prepare() {
    // A closed descriptor that has been found stays in the sample until it has been dealt with.
    const auto closed = std::find_if(polled_.begin(), polled_.end(), [](pollfd p) { return p.revents == POLLNVAL; });
    if (closed != polled_.end()) lastSampled_ = closed->fd - 1;

    polled_.clear();
    if (entries_.empty()) return {};
    polled_.push_back({epoll_->get(), POLLIN, 0});
    for (const int descriptor : refused_) polled_.push_back({descriptor, entries_.at(descriptor).interest.events, 0});

    constexpr std::size_t sampleSize = 8;
    auto next = entries_.upper_bound(lastSampled_);
    for (std::size_t left = std::min(sampleSize, entries_.size()); left > 0; --left, ++next) {
        if (next == entries_.end()) next = entries_.begin();
        lastSampled_ = next->first;
        // poll is level-triggered, so it would keep reporting a hang-up. Skip such a descriptor unless it has been
        // closed.
        if (next->second.interest.isEdge && fcntl(next->first, F_GETFD) >= 0) continue;
        polled_.push_back({next->first, next->second.interest.events, 0});
    }
    return polled_;
}

bool Poller::isAnyReady() const {
    return std::any_of(polled_.begin(), polled_.end(), [](pollfd each) { return each.revents != 0; });
}

std::vector<pollfd> Poller::takeReady() {
    std::vector<pollfd> ready;
    std::copy_if(polled_.begin() + 1, polled_.end(), std::back_inserter(ready),
                 [](pollfd each) { return each.revents != 0; });
    if (polled_.front().revents != 0) addReadyFromEpoll(ready);
    std::stable_sort(ready.begin(), ready.end(), [](pollfd a, pollfd b) { return a.fd < b.fd; });
    ready.erase(std::unique(ready.begin(), ready.end(), [](pollfd a, pollfd b) { return a.fd == b.fd; }), ready.end());
    return ready;
}

void Poller::addReadyFromEpoll(std::vector<pollfd>& ready) {
    // If more than 256 are ready, epoll reports the others first at the next call.
    std::array<epoll_event, 256> events;
    const int count = epoll_wait(epoll_->get(), events.data(), static_cast<int>(events.size()), 0);
    if (count < 0 && errno != EINTR) throwCallFailed("epoll_wait", errno);
    bool hasClosedEntry = false;
    for (const epoll_event& event : std::span{events}.first(std::max(count, 0))) {
        const std::uint64_t tag = event.data.u64;
        const auto entry = entries_.find(static_cast<int>(tag & UINT32_MAX));
        if (entry != entries_.end() && entry->second.serial == tag >> 32) {
            ready.push_back({entry->first, entry->second.interest.events, static_cast<short>(event.events)});
        } else {
            hasClosedEntry = true;
        }
    }
    // A descriptor that was closed before its removal stays in the epoll set while a duplicate is open. Only a new set
    // is rid of it.
    if (hasClosedEntry) renew();
}

}  // namespace tickwork::os
