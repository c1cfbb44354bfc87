#include "replay/recording_file.h"

#include <sys/mman.h>
#include <boost/crc.hpp>

#include <algorithm>
#include <cstring>
#include <filesystem>

namespace tickwork::detail {
namespace {

constexpr std::string_view recordingSignature = "TICKWORK-REC";
constexpr std::uint32_t recordingVersion = 3;

/// Follows the signature and the version.
struct ProgressMark {
    Progress progress;
    std::uint64_t fileSize;  ///< The mark holds only for a file that is still this long.
    std::uint64_t check;

    std::uint64_t computeCheck() const { return ~(progress.events * 0x9E3779B97F4A7C15 + progress.hash + fileSize); }
};

constexpr std::size_t markOffset = recordingSignature.size() + sizeof recordingVersion;
constexpr std::size_t recordingHeadSize = markOffset + sizeof(ProgressMark);
/// A frame holds the record's length, a checksum of the length, and a checksum of the record. The length's own checksum
/// tells a damaged file from one that is cut short.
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

/// A run with other settings moves the files of the last one into a new folder under earlier/, named by its time.
std::string adviseOnMissingFile(const std::filesystem::path& path) {
    std::filesystem::path newest;
    std::error_code ignored;
    for (const auto& folder : std::filesystem::directory_iterator{path.parent_path() / "earlier", ignored}) {
        const std::filesystem::path moved = folder.path() / path.filename();
        if (exists(moved, ignored)) newest = std::max(newest, moved);
    }
    if (newest.empty()) return "`record-input = true` makes a recording, and input-recording-file names it";
    return fmt::format("a later run with other settings has moved it, so add '--input-recording-file=\"{}\"'",
                       newest.native());
}

}  // namespace

RecordingWriter::RecordingWriter(const std::string& path) : file_(path, os::PendingFile::Streams::Refused) {
    file_.append(makeRecordingHead());
    void* const head = ::mmap(nullptr, recordingHeadSize, PROT_READ | PROT_WRITE, MAP_SHARED, file_.getDescriptor(), 0);
    if (head == MAP_FAILED) throw Error(fmt::format("cannot write '{}': {}", path, std::strerror(errno)));
    head_ = {head, [](void* start) { ::munmap(start, recordingHeadSize); }};
}

void RecordingWriter::write(std::string_view body) {
    if (std::exchange(isBroken_, true)) return;
    frame_.clear();
    encode(frame_, std::uint64_t{body.size()});
    encode(frame_, checksumOf(frame_));
    encode(frame_, checksumOf(body));
    file_.append(frame_ += body);
    isBroken_ = false;
}

void RecordingWriter::mark(Progress progress) {
    if (isBroken_) return;
    ProgressMark mark{progress, static_cast<std::uint64_t>(file_.getSize()), 0};
    mark.check = mark.computeCheck();
    std::memcpy(static_cast<char*>(head_.get()) + markOffset, &mark, sizeof mark);
}

RecordCursor::RecordCursor(std::string path, std::string_view purpose) : path_(std::move(path)), purpose_(purpose) {
    std::error_code error;
    size_ = std::filesystem::file_size(path_, error);
    if (error) fail(fmt::format("{}; {}", error.message(), adviseOnMissingFile(path_)));
    file_.open(path_, std::ios::binary);
    if (!file_) fail("it cannot be opened for reading");

    const std::string head = readBytes(std::min<std::uint64_t>(size_, recordingHeadSize));
    if (!head.starts_with(recordingSignature.substr(0, head.size()))) fail("it is not a recording");
    if (head.size() < recordingHeadSize) fail("it is cut short before its first record");
    std::string_view rest = std::string_view{head}.substr(recordingSignature.size());
    version_ = decode<std::uint32_t>(rest);
    if (version_ < 1 || version_ > recordingVersion) {
        fail(fmt::format("it has format version {}, and this Tickwork reads 1 to {}", version_, recordingVersion));
    }
    ProgressMark mark{};
    takeBytes(rest, &mark, sizeof mark);
    if (mark.check == mark.computeCheck()) mark_ = mark.progress;
    markedSize_ = mark.fileSize;
    offset_ = recordingHeadSize;
}

std::string RecordCursor::readBytes(std::size_t count) {
    std::string bytes(count, '\0');
    if (!file_.read(bytes.data(), static_cast<std::streamsize>(count))) fail("it cannot be read to its end");
    return bytes;
}

std::optional<RecordType> RecordCursor::advance() {
    const auto verify = [this](std::string_view bytes, std::uint32_t checksum) {
        if (checksumOf(bytes) == checksum) return;
        fail(fmt::format("it is damaged in the record at byte {0}; a copy of its first {0} bytes replays up to there",
                         offset_));
    };
    if (size_ - offset_ < recordFrameSize) return std::nullopt;
    const std::string frame = readBytes(recordFrameSize);
    std::string_view rest = frame;
    const auto length = decode<std::uint64_t>(rest);
    verify({frame.data(), sizeof length}, decode<std::uint32_t>(rest));
    if (length > size_ - offset_ - recordFrameSize) {
        size_ = offset_;
        return std::nullopt;
    }
    body_ = readBytes(length);
    verify(body_, decode<std::uint32_t>(rest));
    offset_ += recordFrameSize + length;
    const auto type = static_cast<RecordType>(body_[0]);
    if (body_.empty() || type > RecordType::Settings) fail("it has a record of an unknown type");
    return type;
}

void RecordCursor::requireNothingMore() const {
    if (offset_ != size_) fail(fmt::format("it is damaged: more follows its end, at byte {}", offset_));
}

void RecordCursor::fail(std::string_view cause) const {
    throw Error(fmt::format("cannot {} '{}': {}", purpose_, path_, cause));
}

Recording::Recording(std::string file, std::string_view purpose) : path(std::move(file)) {
    RecordCursor cursor{path, purpose};
    version = cursor.getVersion();
    std::optional<RecordType> type = cursor.advance();
    if (!type) cursor.fail("it is cut short before its first record");
    if (type != RecordType::Model) cursor.fail("it is damaged: its records are out of order");
    model = cursor.get<ModelRecord>();

    const auto reach = [this](Progress progress, std::optional<SimTime> time) {
        last = progress;
        lastTime = std::max(lastTime, time);
    };
    while (!end && (type = cursor.advance())) {
        if (type == RecordType::Inputs) {
            const auto batch = cursor.get<InputBatch>();
            reach(batch.after, batch.time);
            if (std::ranges::any_of(batch.calls,
                                    [](const auto& call) { return call.kind >= CallKind::FirstUnknown; })) {
                cursor.fail("it has a kind of input that only a later Tickwork knows");
            }
        } else if (type == RecordType::Events) {
            const auto block = cursor.get<EventBlock>();
            reach(block.after, block.time);
        } else if (type == RecordType::Output) {
            reach(last, cursor.get<OutputRecord>().time);
        } else if (type == RecordType::End) {
            end = cursor.get<EndRecord>();
            reach(end->after, end->time);
            cursor.requireNothingMore();
        }
    }
    if (const auto mark = cursor.getMark(); !end && mark && mark->events > last.events) last = *mark;
}

}  // namespace tickwork::detail
