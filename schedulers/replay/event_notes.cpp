#include "replay/event_notes.h"

#include <tickwork/extension/event_hash.h>

namespace tickwork::detail {
namespace {

void appendModulePath(std::string& path, const Module& module) {
    if (module.getOwner() != nullptr) appendModulePath(path, *module.getOwner());
    path += module.getIndex() < 0 ? module.getName() : module.getFullName();
    path += '.';
}

}  // namespace

void EventNote::describe(Event& event, Progress progress) {
    time = event.getArrivalTime();
    target.clear();
    appendModulePath(target, *event.getModule());
    target += event.getName();

    std::uint64_t hash = progress.hash;
    // The running hash cannot take in further types, as fingerprints are made of it.
    if (const MessageView message = event.getMessage();
        message.type && message.type->encode && !message.type->isHashed) {
        std::string bytes;
        message.type->encode(bytes, message.data);
        hash = hashText(hash, bytes);
    }
    check = static_cast<std::uint32_t>(hash);
}

void EventNoteWriter::add(Event& event, Progress progress) {
    if (progress.events <= mostNotes_) {
        note_.describe(event, progress);
        const auto [number, isNew] = targetNumbers_.try_emplace(note_.target, block_.targets.size());
        if (isNew) block_.targets.push_back(note_.target);
        appendVarint(block_.notes, number->second);
        appendVarint(block_.notes, static_cast<WideCount>(note_.time.ticks() - block_.time.ticks()));
        encode(block_.notes, note_.check);
    }
    block_.after = progress;
    block_.time = event.getArrivalTime();
    ++count_;
}

bool EventNoteWriter::isFull() const {
    // Writing a block delays the next event, and a crash loses the notes that are not written yet.
    constexpr std::size_t withNotes = 256;
    constexpr std::size_t without = 65536;
    return count_ >= (block_.notes.empty() ? without : withNotes);
}

EventBlock EventNoteWriter::takeBlock() {
    count_ = 0;
    targetNumbers_.clear();
    return std::exchange(block_, {});
}

EventNoteReader::EventNoteReader(RecordCursor cursor) : cursor_(std::move(cursor)), block_(EventBlock{}) { advance(0); }

void EventNoteReader::advance(std::uint64_t events) {
    if (block_ && block_->after.events <= events) {
        block_ = cursor_.readNext<EventBlock>();
        notes_ = block_ ? std::string_view{block_->notes} : std::string_view{};
        note_.time = {};
    }
    hasNote_ = !notes_.empty();
    if (!hasNote_) return;
    const WideCount target = takeVarint(notes_);
    if (target >= block_->targets.size()) cursor_.fail("it is damaged: an event has no target");
    note_.target = block_->targets[static_cast<std::size_t>(target)];
    note_.time =
        SimTime::fromTicks(static_cast<Ticks>(static_cast<WideCount>(note_.time.ticks()) + takeVarint(notes_)));
    decode(notes_, note_.check);
}

}  // namespace tickwork::detail
