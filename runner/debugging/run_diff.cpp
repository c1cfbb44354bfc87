#include "run_diff.h"

#include <fmt/format.h>
#include <tickwork/config/error.h>
#include <tickwork/embedding/simulation.h>

#include "console.h"
#include "divergence.h"
#include "filter.h"
#include "rerun.h"

namespace tickwork::detail {
namespace {

class EventLister final : public Rerun {
    void drive(Simulation& simulation) override {
        say(asOneLine(fmt::format("{}{}", transcriptHeading, describeRun(simulation.getConfig()))));
        Rerun::drive(simulation);
    }
    void see(Event& event, const Partition& partition) override { say(asOneLine(describeStep(event, partition))); }
};

}  // namespace

ExitStatus listEvents(const Config& config) {
    const RerunEnding ending = *EventLister{}.rerun(config);
    if (!ending.hasBegun) throw Error(ending.description);
    printText(describeEnding(ending));
    return ending.isFailure ? ExitStatus::Failure : ExitStatus::Success;
}

ExitStatus diffEventLists(const std::vector<std::string>& first, const std::vector<std::string>& second) {
    Transcript firstRun{[&] { os::replaceProcess(first); }, "first"};
    const std::string firstName = firstRun.readHeading();
    Transcript secondRun{[&] { os::replaceProcess(second); }, "second"};
    printText(fmt::format("< {}\n> {}\n", firstName, secondRun.readHeading()));

    const Divergence found = findDivergence(firstRun, secondRun, StepOrder::Total);
    printText(!found.hasStep()           ? "The runs have the same events, up to their ends:\n"
              : found.lastCommon.empty() ? "The runs differ in their first event:\n"
                                         : "The runs part after the first of these events:\n");
    if (!found.lastCommon.empty()) printText(fmt::format("  {}\n", found.lastCommon));
    printText(found.formatLines("< ", "> ") + '\n');
    const bool agree = found.first.starts_with(transcriptEnd) && found.second.starts_with(transcriptEnd);
    return agree ? ExitStatus::Success : ExitStatus::Failure;
}

}  // namespace tickwork::detail
