#include "outside_interface.h"

#include <tickwork/embedding/collector.h>

#include "network.h"

#include <thread>

namespace tickwork {

void Module::injectMessage(const Port& input, AnyMessage message) {
    const SchedulerHandle handle = detail::OutsideInterface::of(*this).getHandle();
    handle.require(handle.submit({input.getPortId(), {}, {}, std::move(message)}), Duration{});
}

bool Module::isReplaying() const { return detail::OutsideInterface::of(*this).getInput().isReplaced(); }

AnyCollector::AnyCollector(Port& output, MessageSink& sink) : port_(detail::PortAccess::makeSinkPort(output, sink)) {
    output.getMessageType().requireEncodable(fmt::format("collecting {}", output.getFullPath()));
    if (!port_) throw Error(fmt::format("{} is no output", output.getFullPath()));
    detail::linkPorts(output, *port_, {});
}

namespace detail {

namespace {

/// Leads from a module to the OutsideInterface of its simulation.
struct OutsideLink final : Extension {
    explicit OutsideLink(OutsideInterface& target) : outside(target) {}
    OutsideInterface& outside;
};

/// The collectors on the outputs of one module.
struct Collectors final : Extension {
    std::vector<std::unique_ptr<Port>> ports;
};

}  // namespace

void attachCollector(Port& output, std::unique_ptr<Port> collector) {
    linkPorts(output, *collector, {});
    extensionOf<Collectors>(*output.getOwner()).ports.push_back(std::move(collector));
}

OutsideInterface::RunningScope::RunningScope(OutsideInterface& outside)
    : outside_(outside), lock_(outside.runningMutex_) {
    outside.isRunning_ = true;
    if (outside.inbox_) outside.inbox_->enter();
}

OutsideInterface::RunningScope::~RunningScope() {
    outside_.isRunning_ = false;
    if (outside_.inbox_) outside_.inbox_->leave();
}

OutsideInterface::OutsideInterface(ModelPartition& partition) : partition_(partition) {
    partition.network.tree.extensions.get<OutsideLink>(*this);
}

OutsideInterface& OutsideInterface::of(const Network& network) {
    return network.tree.extensions.find<OutsideLink>()->outside;
}

OutsideInterface& OutsideInterface::of(const Module& module) { return of(networkOf(module)); }

SchedulerHandle OutsideInterface::getHandle() { return SchedulerHandle{getInbox().shared_from_this()}; }

Inbox& OutsideInterface::getInbox() {
    for (bool hasAsked = false; !hasInbox_;) {
        if (const std::unique_lock lock{runningMutex_, std::try_to_lock}) {
            openInbox();
        } else if (!std::exchange(hasAsked, true)) {
            partition_.getLoop().interject([this] { openInbox(); });
        } else {
            std::this_thread::sleep_for(std::chrono::microseconds{50});
        }
    }
    return *inbox_;
}

void OutsideInterface::openInbox() {
    if (inbox_) return;
    inbox_ = std::make_shared<Inbox>(partition_, input_, stage_ != Stage::Early);
    partition_.getLoop().setInjectionQueue(inbox_.get());
    if (isRunning_) inbox_->enter();
    if (stage_ == Stage::Over) inbox_->dropPending();
    if (stage_ == Stage::Closed) inbox_->close();
    hasInbox_ = true;
}

void OutsideInterface::requireProcessable(PortId port) {
    const SchedulerHandle handle = getHandle();
    if (port.simulation != partition_.network.run.id) handle.refuse(SchedulingCode::ForeignPort, Duration{});
    if (input_.isReplaced()) handle.refuse(SchedulingCode::Unsupported, Duration{});
}

void OutsideInterface::start() {
    stage_ = Stage::Started;
    if (inbox_) inbox_->admitAtStart();
}

void OutsideInterface::refuseInput() {
    if (partition_.getLoop().isWatching() || getInbox().refuseScheduling()) {
        throw Error("a parallel run takes no input from handles or watches; use the sequential scheduler");
    }
    partition_.getLoop().setInjectionQueue(nullptr);
}

void OutsideInterface::dropPending() {
    stage_ = std::max(stage_, Stage::Over);
    if (inbox_) inbox_->dropPending();
}

void OutsideInterface::close() {
    stage_ = Stage::Closed;
    if (inbox_) inbox_->close();
}

}  // namespace detail
}  // namespace tickwork
