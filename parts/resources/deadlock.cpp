#include <tickwork/extension/scheduler.h>
#include <tickwork/extension/waiter.h>
#include <tickwork/model/deadlock.h>

#include <algorithm>
#include <set>
#include <unordered_map>

namespace tickwork {
namespace {

/// Finds the waits that cannot end, whatever events are still to come. A wait without obstacles can end, and so can one
/// whose obstacles can: any of them, or all. What that rule never reaches is stuck.
class WaitGraph {
public:
    explicit WaitGraph(const std::vector<ProcessRef>& processes) {
        for (const ProcessRef& process : processes) findNode(process.getWait());
        while (!unexplored_.empty()) explore(*takeLast(unexplored_));
        while (!ending_.empty()) {
            for (Node* dependent : takeLast(ending_)->dependents) {
                if (dependent->missing > 0 && --dependent->missing == 0) ending_.push_back(dependent);
            }
        }
    }
    bool isStuck(const ProcessRef& process) const { return nodes_.at(process.getWait()).missing > 0; }

private:
    /// A wait, or the holders of one resource.
    struct Node {
        std::size_t missing = 0;  ///< How many more of its obstacles must be able to end.
        std::vector<Node*> dependents;
    };

    template <class T>
    static T* takeLast(std::vector<T*>& list) {
        T* last = list.back();
        list.pop_back();
        return last;
    }
    /// Null stands for the wait of each process that sleeps or has ended.
    Node& findNode(const Waiter* wait) {
        const auto [place, isNew] = nodes_.try_emplace(wait);
        if (isNew) wait != nullptr ? unexplored_.push_back(wait) : ending_.push_back(&place->second);
        return place->second;
    }
    void settle(Node& node, std::size_t missing) {
        node.missing = missing;
        if (missing == 0) ending_.push_back(&node);
    }
    void explore(const Waiter& wait) {
        Node& node = nodes_.at(&wait);
        const Obstacles obstacles = wait.isWaiting() ? wait.findObstacles() : Obstacles{};
        for (const Waiter* part : obstacles.parts) findNode(part).dependents.push_back(&node);
        if (!obstacles.listProcesses)
            return settle(node, obstacles.needsAll ? obstacles.parts.size() : !obstacles.parts.empty());

        const auto [shared, isNew] = holders_.try_emplace(obstacles.source != nullptr ? obstacles.source : &wait);
        shared->second.dependents.push_back(&node);
        node.missing = 1;
        if (!isNew) return;
        const std::vector<ProcessRef> processes = obstacles.listProcesses();
        for (const ProcessRef& each : processes) {
            findNode(each.isAlive() ? each.getWait() : nullptr).dependents.push_back(&shared->second);
        }
        settle(shared->second, processes.empty() ? 0 : 1);
    }

    std::unordered_map<const Waiter*, Node> nodes_;
    std::unordered_map<const void*, Node> holders_;
    std::vector<const Waiter*> unexplored_;
    std::vector<Node*> ending_;
};

ProcessRef findHolderFor(const ProcessRef& process) {
    const Waiter* waiter = process.getWait();
    return waiter != nullptr ? waiter->findHolder() : ProcessRef{};
}

std::string pathOfProcess(const ProcessRef& process) {
    return fmt::format("{}.{}", process.getModule()->getFullPath(), process.getName());
}

std::string describeBlockage(const ProcessRef& process) {
    const ProcessRef holder = findHolderFor(process);
    const std::string clause = fmt::format("{} waits for {}, held by {}", pathOfProcess(process),
                                           process.describeWait(), pathOfProcess(holder));
    // A holder that is blocked in the same way has a clause of its own.
    return findHolderFor(holder).isAlive() ? clause : clause + ", which waits for " + holder.describeWait();
}

bool canGoOn(const Partition* partition) {
    FutureEventSet& events = partition->getFES();
    const bool hasEvents = !events.isEmpty() && (!events.peekFirst()->isStop() || events.getLength() > 1);
    return hasEvents || Wait::isWatching(partition->getScheduler());
}

void collectLocalPartitions(const Module& module, std::set<const Partition*>& partitions) {
    if (module.getPartition().isLocal()) partitions.insert(&module.getPartition());
    module.forEachChild([&partitions](const Module& child) { collectLocalPartitions(child, partitions); });
}

}  // namespace

std::optional<std::string> findDeadlock(const Module& network) {
    std::vector<ProcessRef> stuck;
    forEachProcess(network, [&stuck](const ProcessRef& process) {
        if (findHolderFor(process).isAlive()) stuck.push_back(process);
    });
    if (stuck.empty()) return std::nullopt;
    std::set<const Partition*> partitions;
    collectLocalPartitions(network, partitions);
    if (std::ranges::any_of(partitions, canGoOn)) {
        const WaitGraph graph{stuck};
        std::erase_if(stuck, [&graph](const ProcessRef& process) { return !graph.isStuck(process); });
    }
    if (stuck.empty()) return std::nullopt;

    // The holders are the cause, so they come before those who merely queue behind them.
    std::set<const Waiter*> waitsOfHolders;
    for (const ProcessRef& process : stuck) waitsOfHolders.insert(findHolderFor(process).getWait());
    std::stable_partition(stuck.begin(), stuck.end(),
                          [&](const ProcessRef& process) { return waitsOfHolders.contains(process.getWait()); });

    constexpr std::size_t mostShown = 8;
    std::vector<std::pair<std::string, std::size_t>> countedClauses;
    std::size_t notShown = 0;
    for (const ProcessRef& process : stuck) {
        const std::string clause = describeBlockage(process);
        const auto same = std::ranges::find_if(countedClauses, [&](const auto& each) { return each.first == clause; });
        if (same != countedClauses.end()) {
            ++same->second;
        } else if (countedClauses.size() < mostShown) {
            countedClauses.emplace_back(clause, 1);
        } else {
            ++notShown;
        }
    }
    std::string text;
    for (const auto& [clause, count] : countedClauses) {
        text += (text.empty() ? "deadlock: " : "; ") + clause;
        if (count > 1) text += fmt::format(" ({} such processes)", count);
    }
    return notShown > 0 ? fmt::format("{}; and {} more", text, notShown) : text;
}

}  // namespace tickwork
