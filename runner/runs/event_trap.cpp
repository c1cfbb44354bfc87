#include "runs/event_trap.h"

#include <tickwork/embedding/simulation.h>

#include <csignal>
#include <utility>

namespace tickwork::detail {
namespace {

const Option debugAtEventOption{
    {.name = "debug-at-event",
     .type = OptionType::Integer,
     .doc = "Raise SIGTRAP just before the handler of this event, so that a debugger stops there."}};

}  // namespace

EventTrap::EventTrap(Simulation& simulation)
    : simulation_(simulation), event_(simulation.getConfig().getInteger(debugAtEventOption)) {
    if (!event_) return;
    if (*event_ < 1) simulation.getConfig().find(debugAtEventOption)->fail("events are numbered from 1");
    simulation.addObserver(this);
}

EventTrap::~EventTrap() {
    if (event_) simulation_.removeObserver(this);
}

void EventTrap::eventStarting(Event& /*event*/, const Partition& partition) {
    if (std::cmp_equal(partition.getEventNumber(), *event_)) std::raise(SIGTRAP);
}

}  // namespace tickwork::detail
