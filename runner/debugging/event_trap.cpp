#include "event_trap.h"

#include <tickwork/embedding/simulation.h>
#include <tickwork/extension/checkpoints.h>

#include <csignal>
#include <utility>

#include "console.h"
#include "event_text.h"

// What enter_handler.py reads at the trap. The library need not have debug information, so these are bare symbols.
extern "C" {
/// The function that will run the event.
void (*tickworkTrappedDispatch)(tickwork::detail::KernelEvent&, tickwork::detail::KernelPartition&) = nullptr;
const char* tickworkTrappedClass = nullptr;
bool tickworkTrappedIsProcess = false;
}

namespace tickwork::detail {
namespace {

const Option debugAtEventOption{
    {.name = "debug-at-event",
     .type = OptionType::Integer,
     .doc = "Raise SIGTRAP just before the handler of this event, so that a debugger stops there."}};

}  // namespace

EventTrap::EventTrap(Simulation& simulation, bool isInStudy)
    : simulation_(simulation), event_(simulation.getConfig().getInteger(debugAtEventOption)) {
    if (!event_) return;
    const Entry& entry = *simulation.getConfig().find(debugAtEventOption);
    if (*event_ < 1) entry.fail("events are numbered from 1");
    if (isInStudy) entry.fail("a debugger does not follow the processes of a study; select one run with -r");
    // A run that is repeated for debugging must not overwrite the original run's later checkpoints.
    simulation.getCheckpoints().switchOff();
    simulation.addObserver(this);
}

EventTrap::~EventTrap() {
    if (event_) simulation_.removeObserver(this);
}

void EventTrap::eventStarting(Event& event, const Partition& partition) {
    if (std::cmp_not_equal(partition.getEventNumber(), *event_)) return;
    const std::lock_guard lock{mutex_};
    hasStopped_ = true;
    printAside(fmt::format("Stopping before event {}\n", describeStartingEvent(event, partition)));
    const std::string className = event.getModule()->getClassName();
    tickworkTrappedDispatch = KernelEvent::of(event).getKind().execute;
    tickworkTrappedClass = className.c_str();
    tickworkTrappedIsProcess = event.getMember() == nullptr;
    std::raise(SIGTRAP);
    tickworkTrappedClass = nullptr;
}

std::optional<std::string> EventTrap::findMiss() const {
    if (!event_ || hasStopped_) return std::nullopt;
    return fmt::format("the run ended before event #{}, which debug-at-event names", *event_);
}

}  // namespace tickwork::detail
