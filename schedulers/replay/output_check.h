#pragma once

#include "replay/recording_file.h"

#include <deque>
#include <unordered_map>
#include <unordered_set>

namespace tickwork::detail {

/// Compares what a replay writes to its devices with what the live run wrote. Each function gives the difference in
/// words, if it finds one.
class OutputCheck {
public:
    struct Rules {
        bool comparesEvents;  ///< A write must come in the same event, and not only in the same order.
        bool excusesSilence;  ///< A device that may test isReplaying() before it writes is allowed to write nothing.
    };

    OutputCheck(RecordCursor cursor, Rules rules);

    /// `mayBeMore` if the live run may have ended before it came to this write.
    std::optional<std::string> compare(const OutputRecord& written, bool mayBeMore);
    /// Looks for a write that the live run made before that event, and the replay has not made.
    std::optional<std::string> findMissing(std::uint64_t beforeEvent);

private:
    /// Takes the next record from the file, and files it under its device.
    void fetch();
    void readAhead();

    RecordCursor cursor_;
    Rules rules_;
    std::optional<OutputRecord> next_;
    std::unordered_map<std::string, std::deque<OutputRecord>>
        waiting_;                                            ///< The live run's writes, by device. No queue is empty.
    std::unordered_map<std::string, OutputRecord> excused_;  ///< By device: the first write that it has left out.
    std::unordered_set<std::string> guardedWriters_;
};

}  // namespace tickwork::detail
