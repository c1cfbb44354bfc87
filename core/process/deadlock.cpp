#include "network.h"
#include "processes.h"

#include <set>

namespace tickwork {
namespace {

using detail::Coroutine;

class DeadlockSearch {
public:
    void visit(const Module& module) {
        if (module.getPartition().isLocal()) {
            partitions_.insert(&detail::partitionOf(module));
            detail::Processes::forEachOf(module, [this](const Coroutine& process) { note(process); });
        }
        module.forEachChild([this](const Module& child) { visit(child); });
    }

    std::optional<std::string> conclude() const {
        if (blocked_ == 0) return std::nullopt;
        for (const detail::KernelPartition* partition : partitions_) {
            if (canGoOn(*partition)) return std::nullopt;
        }
        return blocked_ > mostShown ? fmt::format("{}; and {} more", text_, blocked_ - mostShown) : text_;
    }

private:
    static constexpr std::size_t mostShown = 8;

    static ProcessRef findHolderFor(const Coroutine& process) {
        const Waiter* waiter = process.getWaiter();
        return waiter != nullptr ? waiter->findHolder() : ProcessRef{};
    }
    static bool canGoOn(const detail::KernelPartition& partition) {
        FutureEventSet& events = partition.getFES();
        const bool hasEvents = !events.isEmpty() && (!events.peekFirst()->isStop() || events.getLength() > 1);
        return hasEvents || partition.getLoop().isWatching();
    }

    void note(const Coroutine& process) {
        const ProcessRef holder = findHolderFor(process);
        if (!holder.isAlive() || ++blocked_ > mostShown) return;
        text_ += fmt::format("{}{} waits for {}, held by {}", blocked_ == 1 ? "deadlock: " : "; ", process.getPath(),
                             process.describeWait(), Coroutine::of(holder)->getPath());
        // A holder that is blocked in the same way has a clause of its own.
        if (!findHolderFor(*Coroutine::of(holder)).isAlive()) text_ += ", which waits for " + holder.describeWait();
    }

    std::set<const detail::KernelPartition*> partitions_;
    std::size_t blocked_ = 0;
    std::string text_;
};

}  // namespace

std::optional<std::string> findDeadlock(const Module& network) {
    if (!detail::networkOf(network).tree.hasProcesses()) return std::nullopt;
    DeadlockSearch search;
    search.visit(network);
    return search.conclude();
}

}  // namespace tickwork
