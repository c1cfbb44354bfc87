#include "entrance.h"

#include <tickwork/embedding/collector.h>

#include "network.h"

#include <thread>

namespace tickwork {

void Module::injectMessage(const Port& input, AnyMessage message) {
    const SchedulerHandle handle = detail::Entrance::of(*this).getHandle();
    handle.require(handle.submit({input.getPortId(), {}, {}, std::move(message)}), Duration{});
}

bool Module::isReplaying() const { return detail::Entrance::of(*this).getSeam().isReplaced(); }

AnyCollector::AnyCollector(Port& output, MessageSink& sink) : port_(output.makeSinkPort(sink)) {
    output.getMessageType().requireEncodable(fmt::format("collecting {}", output.getFullPath()));
    if (!port_) throw Error(fmt::format("{} is no output", output.getFullPath()));
    detail::linkPorts(output, *port_, {});
}

namespace detail {

void attachCollector(Port& output, std::unique_ptr<Port> collector) {
    linkPorts(output, *collector, {});
    extrasOf(*output.getOwner()).collectors.push_back(std::move(collector));
}

Entrance::Visit::Visit(Entrance& entrance) : entrance_(entrance), lock_(entrance.visitMutex_) {
    entrance.isVisited_ = true;
    if (entrance.inbox_) entrance.inbox_->enter();
}

Entrance::Visit::~Visit() {
    entrance_.isVisited_ = false;
    if (entrance_.inbox_) entrance_.inbox_->leave();
}

Entrance::Entrance(Site& site) : site_(site) { site.network.run.entrance = this; }

Entrance& Entrance::of(const Module& module) { return *networkOf(module).run.entrance; }

SchedulerHandle Entrance::getHandle() { return SchedulerHandle{getInbox().shared_from_this()}; }

Inbox& Entrance::getInbox() {
    for (bool hasAsked = false; !hasInbox_;) {
        if (const std::unique_lock lock{visitMutex_, std::try_to_lock}) {
            openInbox();
        } else if (!std::exchange(hasAsked, true)) {
            site_.agenda.getLoop().interject([this] { openInbox(); });
        } else {
            std::this_thread::sleep_for(std::chrono::microseconds{50});
        }
    }
    return *inbox_;
}

void Entrance::openInbox() {
    if (inbox_) return;
    inbox_ = std::make_shared<Inbox>(site_, watches_, stage_ != Stage::Early);
    site_.agenda.getLoop().setGate(inbox_.get());
    if (isVisited_) inbox_->enter();
    if (stage_ == Stage::Over) inbox_->dropPending();
    if (stage_ == Stage::Closed) inbox_->close();
    hasInbox_ = true;
}

void Entrance::requireProcessable(PortId port) {
    const SchedulerHandle handle = getHandle();
    if (port.simulation != site_.network.run.id) handle.refuse(SchedulingCode::ForeignPort, Duration{});
    if (seam_.isReplaced()) handle.refuse(SchedulingCode::Unsupported, Duration{});
}

void Entrance::start() {
    stage_ = Stage::Started;
    if (inbox_) inbox_->admitAtStart();
}

void Entrance::refuseInput() {
    if (watches_.isBusy() || getInbox().refuseScheduling()) {
        throw Error("a parallel run takes no input from handles or watches; use the sequential scheduler");
    }
    site_.agenda.getLoop().setGate(nullptr);
}

void Entrance::dropPending() {
    stage_ = std::max(stage_, Stage::Over);
    if (inbox_) inbox_->dropPending();
}

void Entrance::close() {
    stage_ = Stage::Closed;
    if (inbox_) inbox_->close();
}

}  // namespace detail
}  // namespace tickwork
