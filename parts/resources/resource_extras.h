#pragma once

#include <tickwork/model/resource.h>
#include <tickwork/model/timer.h>

#include <memory>
#include <optional>

#include "calendar/roster.h"
#include "resources/unit_tracker.h"

namespace tickwork {

/// What only some resources need.
struct Resource::Extras {
    std::unique_ptr<queueing::UnitTracker> tracker;
    std::shared_ptr<const calendar::Roster> roster;
    std::optional<Timer> rosterChange;
    /// Fires after the other events of an instant. See Resource::endInstant().
    std::optional<Timer> endOfInstant;
    bool preemptsAtShiftEnd = false;
    /// acquireAll() has waited for the resource at some time.
    bool hasJointRequests = false;
    /// The capacity has changed in this instant, and that of another resource may be about to.
    bool isChangingCapacity = false;
    /// The run comes from a checkpoint of version 1. That holds no record of the capacity, and a utilisation in which
    /// every moment counts the same, so the rest of the run is measured in that way too.
    bool ignoresCapacityInRecords = false;
};

}  // namespace tickwork
