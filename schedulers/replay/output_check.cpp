#include "replay/output_check.h"

#include <algorithm>

namespace tickwork::detail {
namespace {

constexpr std::size_t shownOutputBytes = 200;

std::string describeWrite(const OutputRecord& write) {
    return fmt::format("{} at t={}", write.describe(shownOutputBytes), write.time);
}

std::string describeMissingWrite(const OutputRecord& write) {
    return fmt::format("{} has not written {}, as the live run did", write.device, describeWrite(write));
}

}  // namespace

OutputCheck::OutputCheck(RecordCursor cursor, Rules rules) : cursor_(std::move(cursor)), rules_(rules) { readAhead(); }

void OutputCheck::readAhead() {
    do {
        next_ = cursor_.readNext<OutputRecord>();
    } while (next_ && !next_->isModels);
}

void OutputCheck::fetch() {
    std::deque<OutputRecord>& line = waiting_[next_->device];
    line.push_back(std::move(*next_));
    readAhead();
}

std::optional<std::string> OutputCheck::compare(const OutputRecord& written, bool mayBeMore) {
    const std::string& device = written.device;
    if (const auto skipped = excused_.find(device); skipped != excused_.end())
        return describeMissingWrite(skipped->second);
    if (written.isGuarded && rules_.excusesSilence) guardedWriters_.insert(device);
    while (next_ && !waiting_.contains(device) && !(rules_.comparesEvents && next_->event > written.event)) fetch();

    const auto line = waiting_.find(device);
    if (line == waiting_.end()) {
        if (mayBeMore) return std::nullopt;
        return fmt::format("{} writes {}, which the live run did not", device, describeWrite(written));
    }
    const OutputRecord expected = std::move(line->second.front());
    line->second.pop_front();
    if (line->second.empty()) waiting_.erase(line);
    if (written.bytes == expected.bytes && written.peer == expected.peer) return std::nullopt;

    const auto common = std::ranges::mismatch(written.bytes, expected.bytes).in1 - written.bytes.begin();
    return fmt::format("{} writes {}, where the live run wrote {}{}", device, describeWrite(written),
                       describeWrite(expected),
                       written.bytes != expected.bytes ? fmt::format(" (from byte {} on they differ)", common) : "");
}

std::optional<std::string> OutputCheck::findMissing(std::uint64_t beforeEvent) {
    for (;;) {
        const OutputRecord* first = nullptr;
        for (const auto& [device, line] : waiting_) {
            if (rules_.excusesSilence && line.front().isGuarded && !guardedWriters_.contains(device)) {
                excused_.try_emplace(device, line.front());
            } else if (first == nullptr || line.front().event < first->event) {
                first = &line.front();
            }
        }
        if (first != nullptr) return describeMissingWrite(*first);
        if (!waiting_.empty()) waiting_.clear();
        if (!next_ || next_->event >= beforeEvent) return std::nullopt;
        fetch();
    }
}

}  // namespace tickwork::detail
