#include "crash_handler.h"

#include <tickwork/embedding/simulation.h>
#include <unistd.h>

#include <thread>

#include "memory_reserve.h"
#include "number_text.h"

namespace tickwork::detail {
namespace {

void addModulePath(FixedText& text, const Module& module) {
    if (const Module* parent = module.getOwner()) {
        addModulePath(text, *parent);
        text.add(".");
    }
    text.add("{}", module.getName());
    if (module.getIndex() >= 0) text.add("[{}]", module.getIndex());
}

/// Prints the reason with a gdb command that repeats the crash, or leaves that text for the parent process to print.
/// `event` is the event for gdb to stop at, or 0 for none.
void reportCrash(const FixedText& reason, const RunEnvironment& environment, const Config& config,
                 std::uint64_t event) {
    FixedText own;
    FixedText& words = environment.crashMessage != nullptr ? *environment.crashMessage : own;
    words.add("{}\n  To stop there in a debugger: gdb -ex run --args {} -r {}", reason.view(), environment.command,
              config.runNumber());
    if (event > 0) words.add(" --debug-at-event={}", event);
    if (environment.crashMessage != nullptr) return;
    for (const std::string_view part : {std::string_view{"Error: "}, words.view(), std::string_view{"\n"}}) {
        if (::write(environment.console, part.data(), part.size()) < 0) break;
    }
}

}  // namespace

void CrashHandler::announce(FixedText& reason) noexcept {
    const Stage stage = stage_;
    const std::uint64_t event = simulation_.getEventNumber();
    reason.add(" (");
    if (const Module* module = simulation_.getRunningModule()) {
        reason.add("in module ");
        addModulePath(reason, *module);
        reason.add(", ");
    }
    constexpr std::array doings{"while building ", "while initialising ", "", "while finishing "};
    char time[longestNumberText];
    reason.add("{}at t={}s", doings[static_cast<std::size_t>(stage)],
               std::string_view{time, putTime(time, simulation_.getTime())});
    if (stage == Stage::Running) reason.add(", event #{}", event);
    reason.add(")");

    reportCrash(reason, environment_, simulation_.getConfig(), stage == Stage::Running ? event : 0);

    // Give the other partitions time to block at their next synchronisation, so that their results are consistent.
    if (simulation_.getPartitionCount() > 1) std::this_thread::sleep_for(std::chrono::milliseconds{200});
}

void CrashHandler::save(std::string_view reason) {
    try {
        simulation_.abandon(std::string{reason});
    } catch (const std::exception&) {  // What has been gathered is still worth saving.
    }
    releaseMemoryReserve();
    commit_();
}

void DestructionWatch::announce(FixedText& reason) noexcept {
    reason.add(" (while the modules were destroyed, after any results had been saved)");
    reportCrash(reason, environment_, config_, 0);
}

}  // namespace tickwork::detail
