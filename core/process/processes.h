#pragma once

#include <tickwork/detail/wait_group.h>

#include "module_extras.h"

#include <exception>
#include <map>
#include <string>

namespace tickwork::detail {

/// The data that only some processes need.
struct ProcessExtras : Pooled {
    ProcessExtras() = default;
    ProcessExtras(const ProcessExtras&) = delete;
    ProcessExtras& operator=(const ProcessExtras&) = delete;
    ~ProcessExtras();

    IntrusiveList<Notice> notices;
    IntrusiveList<Join> joiners;
    /// The exception that the current wait must throw or, once the process has ended, the one that ended it.
    std::exception_ptr failure;
    /// An exception that a task threw after the process was cancelled, so that no caller will catch it.
    std::exception_ptr lateFailure;
    Branch* branch = nullptr;
    std::string name;
    bool isCancelled = false;
};

/// The processes of one module.
struct Processes final : Extension {
    /// Destroys the processes, whose locals may refer to the members of any module that goes with this one.
    void onDestroying(Module& module) override;

    /// Null if the module has never had a process.
    static Processes* find(const Module& module) { return findExtension<Processes>(module); }
    /// Visits the processes oldest first, and skips the cancelled ones.
    static void forEachOf(const Module& module, const auto& visit) {
        const Processes* processes = find(module);
        if (processes == nullptr) return;
        for (Coroutine* each = processes->live.getFirst(); each != nullptr; each = processes->live.getNext(*each)) {
            if (!each->isCancelled()) visit(*each);
        }
    }

    IntrusiveList<Coroutine> live;
    std::uint64_t spawnCount = 0;
    /// The other modules that the processes waited on before the network was split. Each comes with the start of the
    /// error to throw if it ends up in another partition.
    std::map<const Module*, std::pair<Ref<Module>, std::string>> earlyNeighbours;
};

/// For a network that has just been split: throws if a process has already waited on something across a border.
void requireProcessesWithinPartition(const Module& module);

}  // namespace tickwork::detail
