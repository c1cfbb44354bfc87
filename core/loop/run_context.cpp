#include "run_context.h"

#include <atomic>

namespace tickwork::detail {
namespace {

const Option startTimeOption{
    {.name = "sim-start-time", .type = OptionType::Time, .defaultValue = "0s", .doc = "The first instant."}};
const Option timeLimitOption{
    {.name = "sim-time-limit",
     .type = OptionType::Time,
     .doc = "Stop this long after the start, or at this date. Events exactly at the limit run."}};
const Option warmupOption{{.name = "warmup-period",
                           .type = OptionType::Time,
                           .defaultValue = "0s",
                           .doc = "Statistics ignore this long a time after the start, or all before this date."}};
const Option tieOrderOption{
    {.name = "tie-order",
     .type = OptionType::String,
     .doc = "Among events of one time and priority: `scheduled` or `sender`. The default is `sender` if the network is "
            "parallel safe."}};

/// Far inside the range of a time, so that no sum of these options overflows.
Duration readTimeOption(const Config& config, const Option& option, SimTime origin, Ticks absent = 0) {
    const Ticks ticks = config.getTimeSince(origin.ticks(), option).value_or(absent);
    if (constexpr Ticks longest = Ticks{1} << 120; ticks > longest || ticks < -longest) {
        config.find(option)->fail("this time is too large");
    }
    return Duration::fromTicks(ticks);
}

std::uint64_t makeSimulationId() {
    static std::atomic<std::uint64_t> count = 0;
    return ++count;
}

}  // namespace

RunContext::RunContext(Simulation& owner, Config settings)
    : simulation(owner), config(std::move(settings)), id(makeSimulationId()) {
    config.checkImplemented();
    startTime = SimTime{readTimeOption(config, startTimeOption, {})};
    warmupEnd = startTime + readTimeOption(config, warmupOption, startTime);
    if (warmupEnd < startTime) config.find(warmupOption)->fail("a warm-up cannot be negative");
    // A negative limit is none, as in OMNeT++.
    if (const Duration limit = readTimeOption(config, timeLimitOption, startTime, -1); limit >= Duration{}) {
        timeLimit = startTime + limit;
    }
    if (const std::optional<std::string> name = config.getString(tieOrderOption)) {
        if (name != "scheduled" && name != "sender")
            config.find(tieOrderOption)->fail("the choices are scheduled, sender");
        tieOrder = name == "sender" ? TieOrder::Sender : TieOrder::Scheduled;
    }
}

}  // namespace tickwork::detail
