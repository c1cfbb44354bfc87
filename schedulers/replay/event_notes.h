#pragma once

// A recording has a note of a few bytes on each event, so that a replay can name the first event that differs.
//
// The notes of an EventBlock follow each other with no gaps. A note is two varints and a check of four bytes. The first
// varint is the position of the event's target in the block's list. The second is the number of ticks since the event
// before, or since the epoch for the block's first event.

#include "replay/recording_file.h"

#include <unordered_map>

namespace tickwork::detail {

struct EventNote {
    /// `progress` includes the event.
    void describe(Event& event, Progress progress);

    SimTime time;
    std::string target;       ///< The full path of the port or timer.
    std::uint32_t check = 0;  ///< Of the priority and the message.
};

class EventNoteWriter {
public:
    explicit EventNoteWriter(std::uint64_t mostNotes) : mostNotes_(mostNotes) {}

    void add(Event& event, Progress progress);
    bool isEmpty() const { return count_ == 0; }
    bool isFull() const;
    EventBlock takeBlock();

private:
    std::uint64_t mostNotes_;
    EventBlock block_;
    std::size_t count_ = 0;
    EventNote note_;
    std::unordered_map<std::string, std::size_t> targetNumbers_;
};

/// Follows the events of the live run, one step ahead of a replay.
class EventNoteReader {
public:
    explicit EventNoteReader(RecordCursor cursor);

    /// The note on the next event, or null if the recording has none.
    const EventNote* getExpected() const { return hasNote_ ? &note_ : nullptr; }
    /// The live run's progress at the end of the block that the next event is in.
    std::optional<Progress> getBlockEnd() const { return block_ ? std::optional{block_->after} : std::nullopt; }
    /// Moves on, once that many events have begun.
    void advance(std::uint64_t events);

private:
    RecordCursor cursor_;
    std::optional<EventBlock> block_;
    std::string_view notes_;
    EventNote note_;
    bool hasNote_ = false;
};

}  // namespace tickwork::detail
