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
};

}  // namespace tickwork
