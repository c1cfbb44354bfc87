#pragma once

#include <tickwork/extension/observer.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <unordered_map>

#include "event_filter.h"
#include "result_writer.h"
#include "stamps.h"

namespace tickwork {

class Simulation;

namespace detail {

/// Events and messages in the Chrome trace format: a track for each module, a slice for each event, and an arrow for
/// each message. A slice is a pair of records, as Perfetto would nest the complete ones of one instant.
class TraceWriter final : public ResultWriter, public EventObserver {
public:
    TraceWriter(std::string path, const Simulation& simulation, RunStamp stamp);

    void eventStarting(Event& event, const Partition& partition) override;
    void eventEnded(const Partition& partition) override;
    void messageSent(const Module& sender, Event& delivery, const Partition& partition) override;

    void finish() override;
    void seal(bool isPartial) override;

private:
    /// Identifies a delivery across partitions, which an event's address does not. The order key alone is not enough,
    /// because each partition numbers its own events of the current instant.
    using DeliveryKey = std::tuple<const Port*, SimTime, OrderKey>;

    struct OpenSlice {
        const Module* module = nullptr;
        std::string place;
    };

    void endSlice(OpenSlice& slice);
    /// The arrow that ends at this event, if any.
    std::optional<std::uint64_t> takeArrow(const Event& event, const Partition& partition);
    void addRecord(const std::string& members);
    /// The members that place something on a module's track. Names the track when it is new.
    std::string place(const Module& module, SimTime time);

    RunStamp stamp_;
    SimTime start_;
    EventFilter filter_;
    std::unordered_map<std::string, std::size_t> tracks_;
    std::map<DeliveryKey, std::uint64_t> arrowsInFlight_;
    /// The arrows of messages that were sent before the first event. They are found by the number of the scheduling
    /// call, because order keys change when the order of ties is chosen.
    std::map<DeliveryKey, std::uint64_t> earlyArrows_;
    std::uint64_t arrowCount_ = 0;
    std::map<const Partition*, OpenSlice> openSlices_;
};

}  // namespace detail
}  // namespace tickwork
