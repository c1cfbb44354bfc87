// Processes as a model sees them from outside.

#include <tickwork/config/error.h>

#include "network.h"
#include "processes.h"

#include <memory>

namespace tickwork {

using detail::Coroutine;
using detail::Processes;

[[gnu::flatten]] ProcessRef Module::spawn(Process process) {
    if (detail::phaseOf(*this) == detail::ModulePhase::Constructing) {
        throw Error("a process cannot be spawned by a constructor, as its module is not complete; use initialize()");
    }
    if (detail::phaseOf(*this) == detail::ModulePhase::Destroying) return {};
    if (detail::networkOf(*this).run.isSplit()) requireOwnPartition(*this, "spawn a process in");
    return Coroutine::spawn(*this, detail::TaskAccess::take(process));
}

bool ProcessRef::isAlive() const { return process_ != nullptr && !process_->isCancelled(); }

void ProcessRef::interrupt(std::string cause) const {
    if (!isAlive()) return;
    requireOwnPartition(*getModule(), "interrupt", getName());
    Interrupted content;
    content.cause = std::move(cause);
    auto* notice = new Notice{std::move(content)};
    notice->belongsToProcess_ = true;
    process_->post(*notice);
}

void ProcessRef::cancel() const {
    if (process_ == nullptr) return;
    if (detail::networkOf(*getModule()).run.isSplit()) requireOwnPartition(*getModule(), "cancel", getName());
    process_->cancel();
}

void ProcessRef::setPriority(int priority) const {
    if (!isAlive()) return;
    requireOwnPartition(*getModule(), "change the priority of", getName());
    if (Waiter* waiter = process_->getWaiter(); waiter != nullptr && waiter->isWaiting()) waiter->setPriority(priority);
}

ProcessRef ProcessRef::getOutermost() const {
    const detail::Branch* branch = process_ != nullptr && !process_->isPlain() ? process_->getExtras().branch : nullptr;
    return branch != nullptr ? branch->getProcess().getOutermost() : *this;
}

std::string ProcessRef::getName() const { return process_ != nullptr ? process_->getName() : std::string{}; }

void ProcessRef::setName(std::string name) const {
    if (process_ != nullptr) process_->getExtras().name = std::move(name);
}

Module* ProcessRef::getModule() const { return process_ != nullptr ? process_->getOwner() : nullptr; }
std::uint64_t ProcessRef::getNumber() const { return process_ != nullptr ? process_->number_ : 0; }

std::string ProcessRef::describeWait() const { return process_ != nullptr ? process_->describeWait() : std::string{}; }

const Waiter* ProcessRef::getWait() const { return process_ != nullptr ? process_->getWaiter() : nullptr; }

void Notice::sendTo(const ProcessRef& process) {
    if (process.isAlive()) Coroutine::of(process)->post(*this);
}

std::vector<ProcessRef> listProcesses(const Module& module) {
    std::vector<ProcessRef> all;
    Processes::forEachOf(module, [&all](Coroutine& process) { all.emplace_back(&process); });
    return all;
}

void forEachProcess(const Module& root, const std::function<void(const ProcessRef&)>& visit) {
    if (!detail::networkOf(root).tree.hasProcesses()) return;
    if (root.getPartition().isLocal()) Processes::forEachOf(root, [&](Coroutine& each) { visit(ProcessRef{&each}); });
    root.forEachChild([&visit](const Module& child) { forEachProcess(child, visit); });
}

namespace detail {

void Processes::onDestroying(Module& /*module*/) {
    while (Coroutine* process = live.getFirst()) process->cancel();
}

std::string Coroutine::getName() const {
    if (extras_ != nullptr && !extras_->name.empty()) return extras_->name;
    // GCC adds the arguments of a template, and Clang does not.
    const std::string_view name = std::string_view{name_}.substr(0, std::string_view{name_}.find('<'));
    return std::string{name.empty() || name == "operator()" ? "lambda" : name};
}

std::string Coroutine::getPath() const { return fmt::format("{}.{}", owner_->getFullPath(), getName()); }

std::string Coroutine::describeWait() const {
    if (const Waiter* waiter = getWaiter()) {
        return waiter->isWaiting() ? waiter->describe() : fmt::format("t={}", owner_->simTime());
    }
    if (const KernelEvent* wakeUp = state_.getWakeUp()) return fmt::format("t={}", wakeUp->getArrivalTime());
    return state_.isSleeping() ? "an interrupt" : "";
}

std::string Join::describe() const { return "the end of " + Coroutine::of(target_)->getPath(); }

void Join::begin() {
    Coroutine* target = Coroutine::of(target_);
    if (target == nullptr) return finish();
    if (target_ == getProcess()) throw Error("a process cannot wait for its own end");
    requirePartitionOf(*target->getOwner());
    target->getExtras().joiners.append(*this);
}

}  // namespace detail
}  // namespace tickwork
