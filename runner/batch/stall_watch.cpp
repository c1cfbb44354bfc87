#include "stall_watch.h"

#include <fmt/ranges.h>
#include <tickwork/embedding/simulation.h>
#include <tickwork/extension/scheduler.h>
#include <unistd.h>

#include <algorithm>

namespace tickwork::detail {
namespace {

constexpr Seconds timeBetweenLooks{0.5};
constexpr int looksBeforeWarning = 6;
constexpr int mostSampledEvents = 1000;
constexpr std::size_t mostStalledModulesNamed = 8;

}  // namespace

StallWatch::StallWatch(Simulation& simulation, const RunEnvironment& environment)
    : simulation_(simulation),
      environment_(environment),
      nextLook_(timeBetweenLooks),
      histories_(simulation.getPartitionCount()) {}

void StallWatch::poll(Seconds now) {
    if (now < nextLook_) return;
    nextLook_ = now + timeBetweenLooks;
    for (int partition = 0; partition < std::ssize(histories_); ++partition) {
        simulation_.interject(partition, [this, partition] { look(partition); });
    }
}

void StallWatch::look(int partition) {
    History& history = histories_[partition];
    if (history.looksAtThisTime >= looksBeforeWarning) return;
    const SimTime time = simulation_.getTime();
    const std::uint64_t event = simulation_.getEventNumber();
    if (time != history.time) history = {.time = time, .event = event, .firstEvent = event};
    // If no event has run since the last look, the run is waiting for something, and is not in a loop.
    if (std::exchange(history.event, event) == event || ++history.looksAtThisTime < looksBeforeWarning) return;
    // Slow events get fewer samples, so that the warning does not wait for long.
    const std::uint64_t eventsPerLook = (event - history.firstEvent) / looksBeforeWarning;
    history.samplesLeft = static_cast<int>(std::min<std::uint64_t>(eventsPerLook + 1, mostSampledEvents));
    sample(partition);
}

void StallWatch::sample(int partition) {
    History& history = histories_[partition];
    const Event* next = simulation_.getScheduler()->guessNextEvent();
    if (next == nullptr || next->getArrivalTime() != history.time) {
        history = {};
        return;
    }
    if (const Module* module = next->getModule()) ++history.samples[module->getFullPath()];
    if (--history.samplesLeft == 0) return warn(history);
    simulation_.interject(partition, [this, partition] { sample(partition); });
}

void StallWatch::warn(const History& history) const {
    std::vector<std::string> busiest;
    busiest.reserve(history.samples.size());
    for (const auto& entry : history.samples) busiest.push_back(entry.first);
    std::ranges::stable_sort(busiest, std::greater{},
                             [&](const std::string& path) { return history.samples.at(path); });
    busiest.resize(std::min(busiest.size(), mostStalledModulesNamed));
    const std::string text = fmt::format(
        "Warning: {}time has stood at t={} for {:.0f} s and {} events, the latest of them in {}{}. Is there a loop "
        "without delay?\n",
        environment_.isAlone ? "" : describeRun(simulation_.getConfig()) + ": ", history.time,
        looksBeforeWarning * timeBetweenLooks.count(), fmt::group_digits(history.event - history.firstEvent),
        fmt::join(busiest, ", "), history.samples.size() > busiest.size() ? " and others" : "");
    [[maybe_unused]] const auto written = ::write(environment_.console, text.data(), text.size());
}

}  // namespace tickwork::detail
