#pragma once

#include <tickwork/model/port.h>

#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

namespace tickwork::detail {

/// The ports of a simulation by key, and the links between them.
///
/// A link names its target by key, so destroying a port need not find what points to it: such a link is dropped when
/// it is next followed.
class PortTable {
public:
    /// The delay of a link is below two to this power: two billion years.
    static constexpr int delayBits = 96;

    /// An event has 27 bits for the slot of its port.
    static constexpr std::size_t mostPorts = std::size_t{1} << (32 - KernelEvent::flagBits);

    PortKey add(Port& port);
    /// The slot stays taken until it is recycled, as pending events may still name it.
    void remove(Port& port);
    void recycle(const std::vector<std::uint32_t>& slots);
    /// The ports by slot, with nulls for those that are gone.
    std::span<Port* const> getAll() const { return ports_; }
    /// Null if that port is gone.
    Port* find(PortKey key) const;

    void link(Port& from, Port& to, Duration delay);
    /// Changes the delay of the links from one port to the other.
    void setDelay(const Port& from, const Port& to, Duration delay);
    void unlinkAll(const Port& from);
    std::vector<Route> getLinks(const Port& from);
    std::vector<Route> getRoutes(const Port& from);
    bool hasRoute(const Port& from);

    /// From now on several threads use the table. Marks the ports that a message reaches from another partition.
    void share();
    /// True if another partition keeps routes to or through this port, which therefore must stay as they are.
    static bool isCrossed(const Port& port) { return port.isCrossed_; }

private:
    /// Kept to 24 bytes, as a large network has millions.
    struct Link {
        Duration getDelay() const { return Duration::fromTicks(Ticks{delayHigh} << 64 | delayLow); }
        void setDelay(Duration delay) {
            delayLow = static_cast<std::uint64_t>(delay.ticks());
            delayHigh = static_cast<std::uint32_t>(delay.ticks() >> 64);
        }

        std::uint64_t delayLow;
        std::uint32_t delayHigh;
        PortKey target;
        std::uint32_t older;  ///< Like Port::newestLink_, one more than an index, or zero.
    };

    std::unique_lock<std::mutex> lockIfShared() const {
        return isShared_ ? std::unique_lock{mutex_} : std::unique_lock<std::mutex>{};
    }
    Port* findUnlocked(PortKey key) const;
    Link& linkAt(std::uint32_t number) { return links_[number - 1]; }
    /// Frees the link whose number is in `place`, and puts the number of the next older link there.
    void dropLink(std::uint32_t& place);
    /// Visits the links that still have a target, newest first, until the visitor returns false.
    void forEachLink(const Port& from, const auto& visit);
    bool hasRoute(const Port& from, int depth);
    void markCrossed(Port& port);

    std::vector<Port*> ports_;
    std::vector<std::uint32_t> freeSlots_;
    std::uint32_t lastSerial_ = 0;
    std::vector<Link> links_;
    std::uint32_t freeLinks_ = 0;
    /// Once this many links exist, the next one first clears out those without a target.
    std::size_t pruneAt_ = 1024;
    bool isShared_ = false;
    mutable std::mutex mutex_;
};

}  // namespace tickwork::detail
