// The two checks that run a model in two ways, which must give the same answer.

#include <tickwork/embedding/results.h>
#include <tickwork/runner/checkpoint_check.h>
#include <tickwork/runner/parallel_check.h>

#include <mutex>

#include "console.h"
#include "divergence.h"
#include "event_text.h"
#include "rerun.h"

namespace tickwork::detail {
namespace {

using Setup = std::function<void(Simulation&)>;

/// Prints a transcript that also has what each event sends and schedules, and the results. So a module that has gone
/// wrong shows at its own event, before it has affected any other.
class CheckedRun final : public Rerun {
public:
    /// `begin` takes the new simulation to the point from which it is compared.
    static void transcribe(const Config& config, const Setup& begin) {
        printText(describeEnding(*CheckedRun{begin}.rerun(config)));
        os::flushOutput();
    }

private:
    struct Running {
        std::string path;
        std::uint64_t callsBefore = 0;
    };

    explicit CheckedRun(const Setup& begin) : begin_(begin) {}

    void start(Simulation& simulation) override {
        simulation.getResults().setVectorRetention(VectorRetention::Thinned);
        begin_(simulation);
        running_.resize(static_cast<std::size_t>(simulation.getPartitionCount()));
        simulation.addObserver(this);
        say(fmt::format("{}\n", transcriptHeading));
        flush();
    }
    void drive(Simulation& simulation) override {
        simulation.run();
        simulation.finish();
        // The network comes last, as its results may be pooled from those of the module at fault.
        const auto& modules = simulation.getResults().getData().modules;
        // NOLINTNEXTLINE(modernize-loop-convert): Clang 14 cannot compile std::views::reverse of GCC 12's library
        for (auto each = modules.rbegin(); each != modules.rend(); ++each) {
            ModuleResults results = each->second;
            for (VectorResult& vector : results.vectors) {
                vector.thin();
                vector.hasEventNumbers = false;
                for (VectorSample& sample : vector.samples) sample.eventNumber = 0;
            }
            printStep(fmt::format("#end  t={}  {}  {}", simulation.getTime(), each->first, toText(results, SIZE_MAX)));
        }
    }

    void eventStarting(Event& event, const Partition& partition) override {
        running_[partition.getIndex()] = {event.getModule()->getFullPath(), partition.countCalls()};
        printStep(describeStep(event, partition));
    }
    void messageSent(const Module& sender, Event& delivery, const Partition& partition) override {
        printAction(partition, sender.getFullPath(), describeSending(delivery, SIZE_MAX));
    }
    void eventEnded(const Partition& partition) override {
        const auto& [path, callsBefore] = running_[partition.getIndex()];
        printAction(partition, path,
                    fmt::format("returns after {} scheduling calls", partition.countCalls() - callsBefore));
    }

    void printAction(const Partition& partition, std::string_view path, std::string_view action) {
        printStep(fmt::format("{}  {}  {}", describeMoment(partition), path, action));
    }
    void printStep(std::string step) {
        const std::lock_guard lock{mutex_};
        say(asOneLine(std::move(step)));
    }

    const Setup& begin_;
    std::vector<Running> running_;  ///< By partition.
    std::mutex mutex_;
};

struct Way {
    Config config;
    Setup begin;
    std::string_view name;
};

/// The second run starts once the first has begun.
std::optional<std::string> compareWays(const Way& usual, const Way& other) {
    Transcript first{[&] { CheckedRun::transcribe(usual.config, usual.begin); }, usual.name};
    first.readHeading();
    Transcript second{[&] { CheckedRun::transcribe(other.config, other.begin); }, other.name};
    second.readHeading();

    const Divergence found = findDivergence(first, second, StepOrder::PerModule);
    if (found.first.starts_with(transcriptFailure))
        throw Error(
            fmt::format("the {} run does not complete: {}", usual.name, found.first.substr(transcriptFailure.size())));
    if (!found.hasStep() && found.first == found.second) return std::nullopt;
    const auto label = [](const Way& way) { return fmt::format("  {:<12}", fmt::format("{}:", way.name)); };
    return fmt::format("{}\n{}", found.hasStep() ? found.describePlace() : "the runs end differently",
                       found.formatLines(label(usual), label(other)));
}

/// The same run under that scheduler, on threads and with no recording.
Config withScheduler(const Config& config, std::string scheduler) {
    const Entry* given = config.find(*Option::find("scheduler-class"));
    if (given != nullptr && given->value.find("ReplayScheduler") != std::string::npos) {
        given->fail(
            "this check cannot use a recording, and without its input would check another run; "
            "choose a section in which the model runs by itself");
    }
    std::vector<Entry> entries{
        {"scheduler-class", std::move(scheduler)}, {"parsim-transport", "threads"}, {"record-input", "false"}};
    entries.insert(entries.end(), config.entries().begin(), config.entries().end());
    // This one comes last, as a default. Modules in one partition can share what they like, so more partitions find
    // more.
    entries.push_back({"parsim-num-partitions", "8"});
    return config.withEntries(std::move(entries));
}

}  // namespace
}  // namespace tickwork::detail

namespace tickwork {

std::optional<std::string> checkCheckpoint(const Config& config, SimTime at, const detail::Setup& build) {
    const os::File saved = os::File::createInMemory();
    const auto runAndSave = [&](Simulation& simulation) {
        if (build) build(simulation);
        if (simulation.runUntil(at) != StopReason::Reached)
            throw Error(fmt::format("nothing is left to check after t={}: {}", at, simulation.describeStop()));
        saved.write(simulation.save().bytes);
    };
    const auto restore = [&](Simulation& simulation) {
        if (build) build(simulation);
        simulation.restore(Snapshot{saved.readStart(saved.getSize())});
    };
    const Config plain = detail::withScheduler(config, "SequentialScheduler");
    return detail::compareWays({plain, runAndSave, "unbroken"}, {plain, restore, "restored"});
}

std::optional<std::string> checkParallel(const Config& config, const detail::Setup& build) {
    const auto initialize = [&](Simulation& simulation) {
        if (build) build(simulation);
        simulation.initialize();
    };
    const auto divide = [&](Simulation& simulation) {
        initialize(simulation);
        if (simulation.getPartitionCount() > 1) return;
        throw Error("the whole network is in one partition, so there is nothing to check; it divides only at delays");
    };
    return detail::compareWays({detail::withScheduler(config, "SequentialScheduler"), initialize, "sequential"},
                               {detail::withScheduler(config, "ParallelScheduler"), divide, "parallel"});
}

}  // namespace tickwork
