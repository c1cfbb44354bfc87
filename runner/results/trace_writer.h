#pragma once

#include <tickwork/extension/observer.h>
#include <tickwork/extension/time_intervals.h>

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <unordered_map>

#include "results/result_writer.h"
#include "results/stamps.h"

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
    /// Messages with the same key arrive in the order of sending. Unlike an event's address, it crosses partitions.
    using DeliveryKey = std::tuple<SimTime, Priority, const Port*>;

    struct OpenSlice {
        const Module* module = nullptr;
        std::string place;
    };

    void endSlice(OpenSlice& slice);
    void addRecord(const std::string& members);
    /// The members that place something on a module's track. Names the track when it is new.
    std::string place(const Module& module, SimTime time);

    RunStamp stamp_;
    SimTime start_;
    TimeIntervals intervals_;
    std::unordered_map<std::string, std::size_t> tracks_;
    std::multimap<DeliveryKey, std::uint64_t> arrowsInFlight_;
    std::uint64_t arrowCount_ = 0;
    std::map<const Partition*, OpenSlice> openSlices_;
};

}  // namespace detail
}  // namespace tickwork
