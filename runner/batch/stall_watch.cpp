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

StallWatch::StallWatch(Simulation& simulation, const RunSetting& setting)
    : simulation_(simulation),
      setting_(setting),
      nextLook_(timeBetweenLooks),
      trails_(simulation.getPartitionCount()) {}

void StallWatch::poll(Seconds now) {
    if (now < nextLook_) return;
    nextLook_ = now + timeBetweenLooks;
    for (int partition = 0; partition < std::ssize(trails_); ++partition) {
        simulation_.interject(partition, [this, partition] { look(partition); });
    }
}

void StallWatch::look(int partition) {
    Trail& trail = trails_[partition];
    if (trail.looksAtThisTime >= looksBeforeWarning) return;
    const SimTime time = simulation_.getTime();
    const std::uint64_t event = simulation_.getEventNumber();
    if (time != trail.time) trail = {.time = time, .event = event, .firstEvent = event};
    // Without events, the run is only waiting.
    if (std::exchange(trail.event, event) == event || ++trail.looksAtThisTime < looksBeforeWarning) return;
    // Slow events get fewer samples, so that the warning does not wait for long.
    const std::uint64_t eventsPerLook = (event - trail.firstEvent) / looksBeforeWarning;
    trail.samplesLeft = static_cast<int>(std::min<std::uint64_t>(eventsPerLook + 1, mostSampledEvents));
    sample(partition);
}

void StallWatch::sample(int partition) {
    Trail& trail = trails_[partition];
    const Event* next = simulation_.getScheduler()->guessNextEvent();
    if (next == nullptr || next->getArrivalTime() != trail.time) {
        trail = {};
        return;
    }
    if (const Module* module = next->getModule()) ++trail.samples[module->getFullPath()];
    if (--trail.samplesLeft == 0) return warn(trail);
    simulation_.interject(partition, [this, partition] { sample(partition); });
}

void StallWatch::warn(const Trail& trail) const {
    std::vector<std::string> busiest;
    busiest.reserve(trail.samples.size());
    for (const auto& entry : trail.samples) busiest.push_back(entry.first);
    std::ranges::stable_sort(busiest, std::greater{}, [&](const std::string& path) { return trail.samples.at(path); });
    busiest.resize(std::min(busiest.size(), mostStalledModulesNamed));
    const std::string text = fmt::format(
        "Warning: {}time has stood at t={} for {:.0f} s and {} events, the latest of them in {}{}. Is there a loop "
        "without delay?\n",
        setting_.isAlone ? "" : describeRun(simulation_.getConfig()) + ": ", trail.time,
        looksBeforeWarning * timeBetweenLooks.count(), fmt::group_digits(trail.event - trail.firstEvent),
        fmt::join(busiest, ", "), trail.samples.size() > busiest.size() ? " and others" : "");
    [[maybe_unused]] const auto written = ::write(setting_.console, text.data(), text.size());
}

}  // namespace tickwork::detail
