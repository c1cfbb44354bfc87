#include "collection.h"

#include "client.h"

namespace tickwork::control {
namespace {

constexpr std::size_t mostCollectedBytes = 256 << 20;

}  // namespace

Collection::Collection(Member& source, Setting setting) : setting_(std::move(setting)), path_(source.getFullPath()) {
    if (auto* signal = dynamic_cast<AnySignal*>(&source)) {
        type_ = &signal->getType();
        type_->requireEncodable("collecting " + path_);
        subscription_ = signal->subscribe(
            [this](AnySignal& emitter, MessageView value) { take(emitter.getOwner()->simTime(), value); });
    } else if (source.getKind() == MemberKind::Output) {
        auto& output = static_cast<Port&>(source);
        type_ = &output.getMessageType();
        collector_.emplace(output, static_cast<MessageSink&>(*this));
    } else {
        throw Error(fmt::format("{} is neither an output nor a signal, so it cannot be collected", path_));
    }
}

bool Collection::isFull() const { return count_ > setting_.limit || entries_.size() > mostCollectedBytes; }

std::string Collection::describeBlock() const {
    return fmt::format("the collector of {} is full, with {} unread messages; none is lost, so read them and go on",
                       path_, count_);
}

void Collection::take(SimTime time, MessageView message) {
    if (!failure_.empty()) return;
    const bool wasFull = isFull();
    try {
        if (wasFull && !setting_.holdsRunUp) throw Error(fmt::format("{} messages were unread", count_));
        const std::string value = dump(toJsonValue(message));
        fmt::format_to(std::back_inserter(entries_), R"({}["{}",{}])", count_ > 0 ? "," : "",
                       time.sinceEpoch().toDecimal(), value);
        ++count_;
    } catch (const Error& error) {
        failure_ = fmt::format("the collector of {} has lost all from t={} on: {}", path_, time, error.what());
    }
    if ((reader_ && count_ <= 1) || (blocksRun() && !wasFull)) setting_.alert();
}

void Collection::addReader(Ticket reader) {
    if (reader_) reader_->answer("null");
    reader_ = std::move(reader);
}

void Collection::settle(bool mayWait) {
    if (!reader_ || (mayWait && count_ == 0 && failure_.empty())) return;
    deliver();
    std::exchange(reader_, {})->answer("null");
}

void Collection::deliver() {
    const bool hasNewFailure = !failure_.empty() && !std::exchange(isFailureTold_, true);
    if (count_ == 0 && !hasNewFailure) return;
    setting_.client.notify("collected",
                           fmt::format(R"({{"collector":{},"messages":[{}],"error":{}}})", setting_.number,
                                       std::exchange(entries_, {}), failure_.empty() ? "null" : dump(failure_)));
    count_ = 0;
}

}  // namespace tickwork::control
