#include "rerun.h"

#include <fcntl.h>
#include <tickwork/config/error.h>
#include <tickwork/embedding/results.h>
#include <tickwork/embedding/simulation.h>
#include <tickwork/extension/checkpoints.h>
#include <tickwork/extension/outside_input.h>
#include <tickwork/schedulers/real_time_scheduler.h>

#include <array>
#include <cstdlib>

#include "abnormal_exit.h"
#include "child.h"
#include "console.h"
#include "unused_keys.h"

namespace tickwork::detail {
namespace {

constexpr std::string_view replayAdvice =
    "run it with --record-input=true, and ask again with --scheduler-class=ReplayScheduler";

[[noreturn]] void refuseParallelRun() {
    throw Error(
        "a parallel run has no one order of events, and numbers them within each partition; add "
        "--scheduler-class=SequentialScheduler, which gives each module the same events");
}

[[noreturn]] void refuseLiveRun() {
    throw Error(fmt::format("a run that deals with the outside world cannot be repeated; {}", replayAdvice));
}

class LiveInputRefusal final : public InputTap {
    void inputEntering(InputPlace /*place*/, std::span<const OutsideCall> /*calls*/) override { refuseLiveRun(); }
    void outputLeaving(const DeviceOutput& /*output*/, bool /*isModels*/) override { refuseLiveRun(); }
};

/// Refuses a model that watches for outside input, even if none comes: the original run may have had some.
void requireNoWatch(const Scheduler& scheduler) {
    if (Wait::isWatching(scheduler)) refuseLiveRun();
}

void requireRepeatableScheduler(const Config& config) {
    const std::unique_ptr<Scheduler> scheduler = Scheduler::make(config);
    if (scheduler->spansProcesses(config)) refuseParallelRun();
    if (dynamic_cast<const RealTimeScheduler*>(scheduler.get()) == nullptr) return;
    throw Error(
        fmt::format("a run in real time cannot be repeated; {}, or with SequentialScheduler if it has no outside input",
                    replayAdvice));
}

}  // namespace

/// Lies in shared memory, and so can still be read after a crash.
struct Rerun::SharedState {
    bool isConcluded = false;
    bool hasBegun = false;
    bool hasSucceeded = false;
    std::uint64_t lastEvent = 0;
    FixedText ending;
    std::size_t unsaid = 0;
    std::array<char, 1 << 15> text;
};

Rerun::Rerun() : output_(os::File::duplicate(stdout)) {}

Rerun::~Rerun() = default;

std::optional<RerunEnding> Rerun::rerun(const Config& config) {
    requireRepeatableScheduler(config);
    shared_ = os::makeShared<SharedState>();
    const os::Child::Ending process = os::Child{[&] { runHere(config); }}.wait();
    flush();
    const SharedState& shared = shared_[0];
    if (shared.isConcluded) return std::nullopt;
    std::string description{shared.ending.view()};
    if (description.empty()) description = "its process " + process.description;
    return RerunEnding{shared.hasBegun, !shared.hasSucceeded, shared.lastEvent, std::move(description)};
}

void Rerun::rerunUpTo(const Config& config, std::string_view goal) {
    const std::optional<RerunEnding> ending = rerun(config);
    if (!ending) return;
    if (!ending->hasBegun) throw Error(ending->description);
    throw Error(fmt::format("the run does not reach {}, as it ends {} event #{}: {}", goal,
                            ending->isFailure ? "in" : "after", ending->lastEvent, ending->description));
}

void Rerun::runHere(const Config& config) {
    SharedState& shared = shared_[0];
    const os::Redirection silence{
        stdout, os::attemptTo("open /dev/null", [] { return ::open("/dev/null", O_WRONLY | O_CLOEXEC); })};
    try {
        Simulation simulation{config};
        simulation.getCheckpoints().switchOff();
        simulation.getResults().setVectorRetention(VectorRetention::None);
        const CommandLineKeyCheck keyCheck{simulation};
        start(simulation);
        shared.hasBegun = true;
        drive(simulation);
        simulation.finish();
        shared.hasSucceeded = !simulation.getResults().isPartial();
        shared.ending.add("{} at t={}", simulation.describeStop(), simulation.getTime());
    } catch (const std::exception& error) {
        shared.ending.add("{}", describeError(error));
    }
}

void Rerun::start(Simulation& simulation) {
    static LiveInputRefusal refusal;
    if (!simulation.getOutsideInput().isReplaced()) simulation.getOutsideInput().addTap(refusal);
    simulation.addObserver(this);
    simulation.initialize();
    if (simulation.getPartitionCount() > 1) refuseParallelRun();
    requireNoWatch(*simulation.getScheduler());
}

void Rerun::drive(Simulation& simulation) { simulation.run(); }

void Rerun::eventStarting(Event& event, const Partition& partition) {
    shared_[0].lastEvent = partition.getEventNumber();
    requireNoWatch(partition.getScheduler());
    see(event, partition);
}

void Rerun::say(std::string_view text) {
    SharedState& shared = shared_[0];
    if (text.size() > shared.text.size() - shared.unsaid) flush();
    if (text.size() > shared.text.size()) return output_.write(text);
    shared.unsaid += text.copy(shared.text.data() + shared.unsaid, text.size());
}

void Rerun::flush() {
    SharedState& shared = shared_[0];
    output_.write({shared.text.data(), std::exchange(shared.unsaid, 0)});
}

void Rerun::conclude() {
    shared_[0].isConcluded = true;
    os::exitAtOnce(EXIT_SUCCESS);
}

}  // namespace tickwork::detail
