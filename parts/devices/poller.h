#pragma once

#include <tickwork/extension/descriptor.h>

#include <poll.h>

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <vector>

namespace tickwork::os {

/// Finds the ready ones among many descriptors, at a cost that does not grow with the idle ones.
///
/// It is an epoll set, which is itself polled along with two more kinds of descriptor. One is those that epoll refuses,
/// such as regular files. The other is a rotating sample of the rest, because epoll does not report a closed
/// descriptor.
class Poller {
public:
    struct Interest {
        short events = 0;     ///< As for poll. With none, not even a hang-up is reported.
        bool isEdge = false;  ///< Reports changes only, so that a lasting hang-up is reported once.

        friend bool operator==(Interest, Interest) = default;
    };

    void set(int descriptor, Interest interest);
    /// What to poll. isAnyReady() and takeReady() then read the outcome.
    std::span<pollfd> prepare();
    bool isAnyReady() const;
    /// Gives each ready descriptor once.
    std::vector<pollfd> takeReady();

private:
    struct Entry {
        Interest interest;
        std::uint32_t serial;  ///< Distinguishes it from an earlier descriptor with the same number.
    };

    /// False if epoll does not take that kind of file.
    bool enrol(int descriptor, const Entry& entry, int operation);
    void addReadyFromEpoll(std::vector<pollfd>& ready);
    void renew();

    std::optional<Descriptor> epoll_;
    std::map<int, Entry> entries_;
    std::set<int> refused_;
    std::uint32_t lastSerial_ = 0;
    int lastSampled_ = -1;
    std::vector<pollfd> polled_;  ///< The epoll set comes first.
};

}  // namespace tickwork::os
