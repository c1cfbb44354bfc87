#include "network.h"
#include "processes.h"

#include <set>

namespace tickwork {
namespace {

using detail::Strand;

class DeadlockSearch {
public:
    void visit(const Module& module) {
        if (module.getPartition().isLocal()) {
            agendas_.insert(&detail::agendaOf(module));
            detail::Processes::forEachOf(module, [this](const Strand& process) { note(process); });
        }
        module.forEachChild([this](const Module& child) { visit(child); });
    }

    std::optional<std::string> conclude() const {
        if (blocked_ == 0) return std::nullopt;
        for (const detail::Agenda* agenda : agendas_) {
            if (canGoOn(*agenda)) return std::nullopt;
        }
        return blocked_ > mostShown ? fmt::format("{}; and {} more", text_, blocked_ - mostShown) : text_;
    }

private:
    static constexpr std::size_t mostShown = 8;

    static ProcessRef findHolderFor(const Strand& process) {
        const Waiter* waiter = process.getWaiter();
        return waiter != nullptr ? waiter->findHolder() : ProcessRef{};
    }
    static bool canGoOn(const detail::Agenda& agenda) {
        FutureEventSet& events = agenda.getFES();
        const bool hasEvents = !events.isEmpty() && (!events.peekFirst()->isStop() || events.getLength() > 1);
        return hasEvents || agenda.getLoop().isWatching();
    }

    void note(const Strand& process) {
        const ProcessRef holder = findHolderFor(process);
        if (!holder.isAlive() || ++blocked_ > mostShown) return;
        text_ += fmt::format("{}{} waits for {}, held by {}", blocked_ == 1 ? "deadlock: " : "; ", process.getPath(),
                             process.describeWait(), Strand::of(holder)->getPath());
        // A holder that is blocked in the same way has a clause of its own.
        if (!findHolderFor(*Strand::of(holder)).isAlive()) text_ += ", which waits for " + holder.describeWait();
    }

    std::set<const detail::Agenda*> agendas_;
    std::size_t blocked_ = 0;
    std::string text_;
};

}  // namespace

std::optional<std::string> findDeadlock(const Module& network) {
    if (!detail::networkOf(network).tree.hasResidents()) return std::nullopt;
    DeadlockSearch search;
    search.visit(network);
    return search.conclude();
}

}  // namespace tickwork
