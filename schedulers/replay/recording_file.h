#pragma once

// The file around the records: a head, and then each record with its length and a checksum for both.

#include "replay/growing_file.h"
#include "replay/records.h"

#include <fstream>

namespace tickwork::detail {

class RecordingWriter {
public:
    explicit RecordingWriter(const std::string& path);

    /// Once this returns, the record survives a crash of the process.
    template <class Record>
    void write(const Record& record) {
        body_.clear();
        encode(body_, Record::type);
        encode(body_, record);
        writeBody();
    }
    /// Notes in the head how far the run has come, so that a replay reaches the very event that crashed. It is cheap.
    void mark(Progress progress);
    /// Replaces any earlier recording.
    void publish() { file_.publish(); }

private:
    void writeBody();

    os::GrowingFile file_;
    std::string body_;
    std::string frame_;
    bool isBroken_ = false;  ///< A write has failed, so the file ends in half a record.
};

class RecordingReader {
public:
    /// Checks the whole file, so that damage shows before the replay begins. A file that is merely cut short is sound.
    explicit RecordingReader(std::string path);

    const std::string& getPath() const { return path_; }
    const ModelRecord& getModel() const { return model_; }
    /// Nothing after the last one.
    std::optional<InputBatch> readBatch();
    /// Nothing if the file is cut short.
    const std::optional<EndRecord>& getEnd() const { return end_; }
    /// The last point of the live run up to which the file has all input.
    Progress getLastProgress() const { return last_; }

private:
    /// Puts the next record into `body_`. False if no whole one is left.
    bool readBody();
    template <class Record>
    Record decodeBody() const;
    std::string readBytes(std::size_t count);
    [[noreturn]] void fail(std::string_view cause) const;

    std::string path_;
    std::ifstream file_;
    std::uint64_t size_ = 0;
    std::uint64_t offset_ = 0;
    std::string body_;
    ModelRecord model_;
    std::optional<EndRecord> end_;
    Progress last_;
};

}  // namespace tickwork::detail
