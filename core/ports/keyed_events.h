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
/// An event does not report its end. The time tells whether it is over or, within its instant, its header does, which
/// stays readable after its release. The entries that are over are cleared out whenever the list has doubled.
class KeyedEvents final : public Extension {
public:
    explicit KeyedEvents(const Module& sender);

    /// Schedules the delivery.
    ScheduleKey add(const Destination& to, KernelEvent& delivery);
    // These are errors for an event in another partition, as nothing certain is known of it.
    bool isPending(ScheduleKey key) { return findPending(key) != nullptr; }
    bool cancel(ScheduleKey key);

    /// Lets go of the events that are about to move to other partitions.
    void noteSplit();

    void save(StateWriter& out) const;
    void restore(StateReader& in);

private:
    struct Entry {
        SimTime time;  ///< Never, once it is cancelled.
        std::uint64_t serial;
        KernelEvent* event;  ///< Null if it is another partition's.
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
