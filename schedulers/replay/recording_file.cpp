#include "replay/recording_file.h"

#include <boost/crc.hpp>

#include <filesystem>

namespace tickwork::detail {
namespace {

constexpr std::string_view recordingSignature = "TICKWORK-REC";
constexpr std::uint32_t recordingVersion = 1;

/// Follows the signature and the version.
struct ProgressMark {
    Progress progress;
    std::uint64_t fileSize;  ///< The mark holds only for a file that is still this long.
    std::uint64_t check;

    std::uint64_t computeCheck() const { return ~(progress.events * 0x9E3779B97F4A7C15 + progress.hash + fileSize); }
};

constexpr std::size_t markOffset = recordingSignature.size() + sizeof recordingVersion;
constexpr std::size_t recordingHeadSize = markOffset + sizeof(ProgressMark);
/// The length of a record, its checksum, and that of the record. A length has its own, to tell damage from a cut.
constexpr std::size_t recordFrameSize = sizeof(std::uint64_t) + 2 * sizeof(std::uint32_t);

std::uint32_t checksumOf(std::string_view bytes) {
    boost::crc_32_type checksum;
    checksum.process_bytes(bytes.data(), bytes.size());
    return checksum.checksum();
}

std::string makeRecordingHead() {
    std::string head{recordingSignature};
    encode(head, recordingVersion);
    head.resize(recordingHeadSize);
    return head;
}

}  // namespace

RecordingWriter::RecordingWriter(const std::string& path) : file_(path, makeRecordingHead()) {}

void RecordingWriter::writeBody() {
    if (std::exchange(isBroken_, true)) return;
    frame_.clear();
    encode(frame_, std::uint64_t{body_.size()});
    encode(frame_, checksumOf(frame_));
    encode(frame_, checksumOf(body_));
    file_.append(frame_ += body_);
    isBroken_ = false;
}

void RecordingWriter::mark(Progress progress) {
    if (isBroken_) return;
    ProgressMark mark{progress, file_.getSize(), 0};
    mark.check = mark.computeCheck();
    std::memcpy(file_.getHead() + markOffset, &mark, sizeof mark);
}

RecordingReader::RecordingReader(std::string path) : path_(std::move(path)) {
    std::error_code error;
    size_ = std::filesystem::file_size(path_, error);
    if (error) {
        fail(fmt::format("{}; `record-input = true` makes a recording, and input-recording-file names it",
                         error.message()));
    }
    file_.open(path_, std::ios::binary);
    if (!file_) fail("it cannot be opened for reading");

    const std::string head = readBytes(std::min<std::uint64_t>(size_, recordingHeadSize));
    if (!head.starts_with(recordingSignature.substr(0, head.size()))) fail("it is not a recording");
    if (head.size() < recordingHeadSize) fail("it is cut short before its first record");
    std::string_view rest = std::string_view{head}.substr(recordingSignature.size());
    if (const auto version = decode<std::uint32_t>(rest); version != recordingVersion) {
        fail(fmt::format("it has format version {}, and this Tickwork reads version {}", version, recordingVersion));
    }
    ProgressMark mark{};
    takeBytes(rest, &mark, sizeof mark);

    offset_ = recordingHeadSize;
    if (!readBody()) fail("it is cut short before its first record");
    model_ = decodeBody<ModelRecord>();
    const std::uint64_t firstBatch = offset_;
    while (!end_ && readBody()) {
        if (body_.starts_with(static_cast<char>(EndRecord::type))) {
            end_ = decodeBody<EndRecord>();
        } else {
            last_ = decodeBody<InputBatch>().after;
        }
    }
    if (end_) {
        if (offset_ != size_) fail(fmt::format("it is damaged: more follows its end, at byte {}", offset_));
        last_ = end_->after;
    } else if (mark.check == mark.computeCheck() && mark.fileSize <= offset_ && mark.progress.events > last_.events) {
        last_ = mark.progress;
    }
    offset_ = firstBatch;
    file_.seekg(static_cast<std::streamoff>(offset_));
}

std::string RecordingReader::readBytes(std::size_t count) {
    std::string bytes(count, '\0');
    if (!file_.read(bytes.data(), static_cast<std::streamsize>(count))) fail("it cannot be read to its end");
    return bytes;
}

bool RecordingReader::readBody() {
    const auto verify = [this](std::string_view bytes, std::uint32_t checksum) {
        if (checksumOf(bytes) == checksum) return;
        fail(fmt::format("it is damaged in the record at byte {0}; a copy of its first {0} bytes replays up to there",
                         offset_));
    };
    if (size_ - offset_ < recordFrameSize) return false;
    const std::string frame = readBytes(recordFrameSize);
    std::string_view rest = frame;
    const auto length = decode<std::uint64_t>(rest);
    verify({frame.data(), sizeof length}, decode<std::uint32_t>(rest));
    if (length > size_ - offset_ - recordFrameSize) return false;
    body_ = readBytes(length);
    verify(body_, decode<std::uint32_t>(rest));
    offset_ += recordFrameSize + length;
    return true;
}

template <class Record>
Record RecordingReader::decodeBody() const {
    std::string_view bytes = body_;
    if (bytes.empty() || decode<RecordType>(bytes) != Record::type) fail("it is damaged: its records are out of order");
    return decode<Record>(bytes);
}

std::optional<InputBatch> RecordingReader::readBatch() {
    if (!readBody() || body_.starts_with(static_cast<char>(EndRecord::type))) return std::nullopt;
    return decodeBody<InputBatch>();
}

void RecordingReader::fail(std::string_view cause) const {
    throw Error(fmt::format("cannot replay '{}': {}", path_, cause));
}

}  // namespace tickwork::detail
