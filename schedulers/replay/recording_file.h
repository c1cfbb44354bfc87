#pragma once

// The file around the records: a head, and then each record with its length and a checksum for both.

#include "replay/records.h"
#include "replay/version_1.h"

#include <tickwork/extension/pending_file.h>

#include <fstream>

namespace tickwork::detail {

template <class Record>
std::string encodeBody(const Record& record) {
    std::string body;
    encode(body, Record::type);
    encode(body, record);
    return body;
}

class RecordingWriter {
public:
    explicit RecordingWriter(const std::string& path);

    /// Once this returns, the record survives a crash of the process.
    void write(std::string_view body);
    /// Notes in the head how far the run has come, so that a replay reaches the very event that crashed. It is cheap.
    void mark(Progress progress);
    /// Replaces any earlier recording.
    void publish() { file_.publish(); }
    void sync() const { file_.sync(); }

private:
    os::PendingFile file_;
    std::shared_ptr<void> head_;  ///< The start of the file, mapped, so that a mark needs no system call.
    std::string frame_;
    bool isBroken_ = false;  ///< A write has failed, so the file ends in half a record.
};

/// Goes through a file's records, from the first. A record that is cut short counts as the end.
class RecordCursor {
public:
    /// `purpose`, such as "replay", is for errors.
    RecordCursor(std::string path, std::string_view purpose);

    /// Moves on to the next record, and gives its type.
    std::optional<RecordType> advance();
    /// The record that it has moved to.
    template <class Record>
    Record get() const {
        Record record;
        std::string_view bytes = std::string_view{body_}.substr(sizeof(RecordType));
        try {
            if constexpr (requires { decodeVersion1(bytes, record); }) {
                if (version_ == 1) return decodeVersion1(bytes, record), record;
            }
            decode(bytes, record);
        } catch (const Error& error) {
            fail(fmt::format("it is damaged in the record before byte {}: {}", offset_, error.what()));
        }
        return record;
    }
    /// Passes over records of other types.
    template <class Record>
    std::optional<Record> readNext() {
        while (const std::optional<RecordType> type = advance()) {
            if (*type == Record::type) return get<Record>();
        }
        return std::nullopt;
    }

    std::uint32_t getVersion() const { return version_; }
    /// What the head says of the run's progress, if that holds for the records read so far.
    std::optional<Progress> getMark() const { return markedSize_ <= offset_ ? mark_ : std::nullopt; }
    void requireNothingMore() const;
    [[noreturn]] void fail(std::string_view cause) const;

private:
    std::string readBytes(std::size_t count);

    std::string path_;
    std::string_view purpose_;
    std::ifstream file_;
    std::uint32_t version_ = 0;
    std::optional<Progress> mark_;
    std::uint64_t markedSize_ = 0;
    std::uint64_t size_ = 0;
    std::uint64_t offset_ = 0;
    std::string body_;
};

/// What a replay needs to know of a recording before it begins.
struct Recording {
    /// Checks the whole file, so that damage shows before the replay begins. A file that is merely cut short is sound.
    explicit Recording(std::string file, std::string_view purpose = "replay");

    /// True if the live run failed or crashed before it came to its end.
    bool hasBrokenOff() const { return !end || end->ending == Ending::Failed; }
    RecordCursor open() const { return {path, "replay"}; }

    std::string path;
    std::uint32_t version;
    ModelRecord model;
    std::optional<EndRecord> end;     ///< Nothing if the file is cut short.
    Progress last;                    ///< The last point of the live run up to which the file has all input.
    std::optional<SimTime> lastTime;  ///< The latest time that the live run is known to have reached.
};

}  // namespace tickwork::detail
