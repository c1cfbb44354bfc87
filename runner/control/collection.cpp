#include "collection.h"

#include "client.h"

namespace tickwork::control {
namespace {

constexpr std::size_t mostCollectedBytes = 256 << 20;

}  // namespace

Collection::Collection(const std::vector<Member*>& sources, InputWatcher& inputs, Setting setting)
    : setting_(std::move(setting)), path_(setting_.pattern.empty() ? sources.at(0)->getFullPath() : setting_.pattern) {
    for (Member* source : sources) {
        taps_.emplace_back(*source, inputs,
                           [this, index = taps_.size()](SimTime time, MessageView value) { take(time, value, index); });
    }
}

bool Collection::isFull() const { return count_ > setting_.limit || entries_.size() > mostCollectedBytes; }

std::string Collection::describeBlock() const {
    return fmt::format("the collector of {} is full, with {} unread messages; none is lost, so read them and go on",
                       path_, count_);
}

void Collection::take(SimTime time, MessageView message, std::size_t source) {
    if (!failure_.empty()) return;
    const bool wasFull = isFull();
    try {
        if (wasFull && !setting_.holdsRunUp) throw Error(fmt::format("{} messages were unread", count_));
        const std::string value = dump(toJsonValue(message));
        entries_ += fmt::format(R"({}["{}",{}{}])", count_ > 0 ? "," : "", time.sinceEpoch().toDecimal(), value,
                                setting_.pattern.empty() ? "" : fmt::format(",{}", source));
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
