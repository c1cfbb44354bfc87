#pragma once

#include <tickwork/embedding/simulation.h>
#include <tickwork/extension/partition_group.h>
#include <tickwork/model/port.h>

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace tickwork::parallel {

/// A time within the current window, and below it the number of a partition, so that both sort in one comparison.
using Stamp = std::uint64_t;
inline constexpr Stamp pastAllStamps = UINT64_MAX;
inline constexpr unsigned partitionBits = 11;
inline constexpr int mostPartitions = 1 << partitionBits;
inline constexpr Duration widestWindow = Duration::fromTicks(Ticks{1} << (63 - partitionBits));

/// During a window, scheduling calls take the keys `firstProvisionalKey + n`. They sort after all final keys, as they
/// should, and among themselves in the right order, as long as they are of one partition.
inline constexpr OrderKey firstProvisionalKey = OrderKey{1} << 63;

/// The place of an event among those of its instant.
struct Cause {
    OrderKey order;
    Priority priority;
};

/// For each scheduling call of a window, in order: when it was made, and by which event.
struct CallLog {
    OrderKey firstKey = firstProvisionalKey;  ///< Later than this only if the window has paused.
    std::vector<Stamp> stamps;
    std::vector<Cause> causes;
};

/// A message for another partition.
struct Letter {
    /// Moves from `contents`.
    Letter(SimTime due, Port* target, Priority urgency, std::uint32_t callNumber, MessageView contents)
        : arrival(due), input(target), priority(urgency), call(callNumber), message(contents) {}

    SimTime arrival;
    Port* input;
    Priority priority;
    std::uint32_t call;  ///< Its place in the sender's CallLog.
    AnyMessage message;
};

/// Where a partition stands at the end of a window.
struct Standing {
    /// Its first pending event, or the first message that it sent, if that is earlier.
    SimTime next = SimTime::never();
    SimTime now;
    std::uint64_t eventCount = 0;  ///< Since the run began.
    bool isNextAStop = false;
    std::optional<StopReason> stopRequest;
};

/// All that a partition tells the others at the end of a window.
struct alignas(64) WindowReport {
    Standing standing;
    CallLog calls;
    std::vector<std::vector<Letter>> lettersTo;  ///< By partition.
};

}  // namespace tickwork::parallel
