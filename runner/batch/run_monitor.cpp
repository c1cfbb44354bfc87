#include "run_monitor.h"

#include <tickwork/embedding/simulation.h>

#include "process.h"
#include "unused_keys.h"

namespace tickwork::detail {
namespace {

const Option statusFrequencyOption{
    {.name = "cmdenv-status-frequency",
     .type = OptionType::Double,
     .defaultValue = "2s",
     .doc = "The wall time between updates of a run's progress line. If it is set, progress also goes to files and "
            "pipes.",
     .unit = "s"}};
const Option progressUpdatesOption{{.name = "cmdenv-progress-updates",
                                    .type = OptionType::Bool,
                                    .defaultValue = "true",
                                    .doc = "Whether a long run shows its progress."}};

}  // namespace

RunMonitor::RunMonitor(Simulation& simulation, const RunEnvironment& environment,
                       std::vector<std::string>& warnedPlaces)
    : simulation_(simulation),
      environment_(environment),
      warnedPlaces_(warnedPlaces),
      period_(*simulation.getConfig().getDouble(statusFrequencyOption)),
      display_(chooseDisplay()),
      nextWarning_(environment.warnsEarly ? earlyWarningDelay : Seconds::max()),
      nextDisplay_(display_ != Display::None ? period_ : Seconds::max()) {
    if (!(period_.count() >= 0)) simulation.getConfig().find(statusFrequencyOption)->fail("this cannot be negative");
    environment.monitorThread.setAction([this] { requestLook(); });
}

RunMonitor::~RunMonitor() {
    environment_.monitorThread.setAction({});
    eraseStatusLine();
}

RunMonitor::Display RunMonitor::chooseDisplay() const {
    const Config& config = simulation_.getConfig();
    if (!environment_.isAlone || environment_.isSilent || isLogShown(config) ||
        !*config.getBool(progressUpdatesOption)) {
        return Display::None;
    }
    if (canShowStatusLine()) return Display::StatusLine;
    return config.find(statusFrequencyOption) != nullptr ? Display::Lines : Display::None;
}

void RunMonitor::requestLook() {
    const Seconds now = stopwatch_.read();
    stallWatch_.poll(now);
    const bool isDue = environment_.progress != nullptr || now >= nextWarning_.load() || now >= nextDisplay_.load();
    if (isDue && !isLookPending_.exchange(true)) simulation_.interject([this] { look(); });
}

void RunMonitor::look() {
    const Seconds now = stopwatch_.read();
    if (environment_.progress != nullptr) *environment_.progress = getFractionDone().value_or(0);
    if (now >= nextWarning_.load()) {
        nextWarning_ = Seconds::max();
        warnedPlaces_ = UnusedKeyWarnings::printSoFar(simulation_);
    }
    if (now >= nextDisplay_.load()) {
        nextDisplay_ = std::max(nextDisplay_.load() + period_, now);
        if (display_ == Display::StatusLine) {
            showStatusLine(describeProgress());
        } else {
            printText(describeProgress() + '\n');
            os::flushOutput();
        }
    }
    isLookPending_ = false;
}

std::optional<double> RunMonitor::getFractionDone() const {
    const SimTime start = simulation_.getStartTime();
    const SimTime limit = simulation_.getTimeLimit().value_or(start);
    if (limit == start) return std::nullopt;
    return (simulation_.getTime() - start).toSeconds() / (limit - start).toSeconds();
}

std::string RunMonitor::describeProgress() const {
    const Seconds elapsed = stopwatch_.read();
    const std::optional<double> fraction = getFractionDone();
    std::string text =
        fmt::format("{}, t={:.6g}s", fraction ? formatProgress(*fraction, elapsed) : formatWallTime(elapsed),
                    simulation_.getTime().toSeconds());
    // While partitions run, one cannot see the others' counts.
    if (simulation_.getPartitionCount() == 1) text += ", " + formatEventRate(simulation_.getEventNumber(), elapsed);
    return text;
}

}  // namespace tickwork::detail
