#pragma once

#include <tickwork/detail/router.h>
#include <tickwork/extension/state_stream.h>
#include <tickwork/model/port.h>
#include <tickwork/model/schedule_key.h>

#include "extension.h"

#include <cstdint>
#include <vector>

namespace tickwork::detail {

/// The events that one module may cancel.
///
/// An event does not report that it has run. An entry is over once its time has passed. During its own instant, the
/// event's header tells, as that stays readable after the release. The entries that are over are removed whenever the
/// list has doubled.
class KeyedEvents final : public Extension {
public:
    explicit KeyedEvents(const Module& sender);

    /// Schedules the delivery.
    ScheduleKey add(const Destination& to, KernelEvent& delivery);
    // Both throw for an event in another partition, as it is not known whether that has run.
    bool isPending(ScheduleKey key) { return findPending(key) != nullptr; }
    bool cancel(ScheduleKey key);

    /// Forgets the addresses of the events that are about to move to other partitions.
    void noteSplit();

    void save(StateWriter& out) const;
    void restore(StateReader& in);

private:
    struct Entry {
        SimTime time;  ///< Never, once it is cancelled.
        std::uint64_t serial;
        KernelEvent* event;  ///< Null if the event is in another partition.
        const EventKind* kind;
        std::uint32_t call;  ///< The low bits of its order key, which stay when the order of ties is chosen.
        PortKey target;
    };

    static Entry describe(KernelEvent& delivery, std::uint64_t serial, bool isLocal);
    Entry* findPending(ScheduleKey key);
    bool mayBePending(const Entry& entry) const;

    const Module& sender_;
    std::uint64_t identity_;
    std::uint64_t lastSerial_ = 0;
    std::vector<Entry> entries_;  ///< By serial.
    std::size_t clearAt_ = 0;
};

}  // namespace tickwork::detail
