#include "checkpoint_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <tickwork/config/error.h>
#include <tickwork/extension/pending_file.h>
#include <tickwork/extension/state_stream.h>
#include <tickwork/model/encoding.h>
#include <unistd.h>

#include <random>

namespace tickwork::detail {
namespace {

namespace fs = std::filesystem;

/// The CR LF reveals a file whose line ends were converted in a transfer.
constexpr std::string_view checkpointMagic = "Tickwork state\r\n";
constexpr std::string_view sidecarEnding = ".vectors";
constexpr std::size_t sidecarIdLength = 16;

struct CheckpointHeader {
    std::uint64_t vectorsLength = 0;
    std::uint64_t stateLength = 0;
    std::uint32_t checksum = 0;  ///< Of the vectors, the state, and the two lengths.
    TICKWORK_FIELDS(vectorsLength, stateLength, checksum)
};

std::string encodeHeader(const CheckpointHeader& header) {
    std::string bytes{checkpointMagic};
    encode(bytes, checkpointVersion);
    encode(bytes, header);
    return bytes;
}

std::uint32_t completeChecksum(boost::crc_32_type checksum, const CheckpointHeader& header) {
    for (const std::uint64_t length : {header.vectorsLength, header.stateLength})
        checksum.process_bytes(&length, sizeof length);
    return checksum.checksum();
}

boost::crc_32_type computeChecksum(std::string_view bytes) {
    boost::crc_32_type checksum;
    checksum.process_bytes(bytes.data(), bytes.size());
    return checksum;
}

void writeWholeAt(const os::Descriptor& file, std::uint64_t offset, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t written = ::pwrite(file.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
        if (written < 0 && errno == EINTR) continue;
        if (written < 0) os::throwCallFailed("write", errno);
        bytes.remove_prefix(static_cast<std::size_t>(written));
        offset += static_cast<std::uint64_t>(written);
    }
}

/// A symbolic link is followed, not replaced.
fs::path locateCheckpoint(const fs::path& path) { return fs::weakly_canonical(fs::absolute(path)); }

/// The sidecar changes only if all went well.
void extendSidecar(const fs::path& path, const VectorHistory& history, VectorSidecar& sidecar) {
    VectorSidecar longer = sidecar;
    std::error_code missing;
    if (longer.name.empty() || fs::file_size(path.parent_path() / longer.name, missing) < longer.length || missing) {
        // The sidecar of an earlier run must stay whole for as long as its checkpoint does.
        std::random_device device;
        longer = VectorSidecar();
        longer.name = fmt::format("{}.{:08x}{:08x}{}", path.filename().string(), device(), device(), sidecarEnding);
    }
    std::optional<os::Descriptor> file;
    history.read({}, longer.length, [&](std::string_view bytes) {
        if (!file)
            file.emplace(::open((path.parent_path() / longer.name).c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666),
                         "open");
        writeWholeAt(*file, longer.length, bytes);
        longer.length += bytes.size();
        longer.checksum.process_bytes(bytes.data(), bytes.size());
    });
    if (file && ::fsync(file->get()) != 0 && errno != EINVAL) os::throwCallFailed("fsync", errno);
    if (file && longer.name != sidecar.name) os::syncFolderOf(path);
    sidecar = longer;
}

void removeSidecars(const fs::path& path, std::string_view kept) {
    const std::string start = path.filename().string() + '.';
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator{path.parent_path(), ignored}) {
        const std::string name = entry.path().filename();
        if (name != kept && name.size() == start.size() + sidecarIdLength + sidecarEnding.size() &&
            name.starts_with(start) && name.ends_with(sidecarEnding) &&
            name.find_first_not_of("0123456789abcdef", start.size()) == start.size() + sidecarIdLength) {
            fs::remove(entry.path(), ignored);
        }
    }
}

/// Hands all parts to `write`, with a blank header. Gives the real header, which must replace that.
std::string writeParts(const std::vector<std::string>& states, const VectorHistory& history, const ResultData& inMemory,
                       const VectorSidecar* sidecar, const std::function<void(std::string_view)>& write) {
    CheckpointHeader header;
    boost::crc_32_type checksum;
    write(encodeHeader(header));
    const auto append = [&](std::uint64_t& length, std::string_view bytes) {
        write(bytes);
        checksum.process_bytes(bytes.data(), bytes.size());
        length += bytes.size();
    };
    const auto appendValue = [&](const auto& value) {
        std::string bytes;
        encode(bytes, value);
        append(header.stateLength, bytes);
    };
    if (sidecar == nullptr)
        history.read(inMemory, 0, [&](std::string_view bytes) { append(header.vectorsLength, bytes); });
    const VectorSidecar used = sidecar != nullptr && sidecar->length != 0 ? *sidecar : VectorSidecar();
    appendValue(std::tuple{used.name, used.length, std::uint32_t{used.checksum.checksum()}});
    for (const std::string& state : states) {
        appendValue(std::uint64_t{state.size()});
        append(header.stateLength, state);
    }
    header.checksum = completeChecksum(checksum, header);
    return encodeHeader(header);
}

}  // namespace

std::string_view CheckpointFile::map(const fs::path& path) {
    const os::Descriptor file{::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK), "open"};
    struct stat status {};
    if (::fstat(file.get(), &status) != 0) os::throwCallFailed("fstat", errno);
    if (!S_ISREG(status.st_mode)) throw Error("it is no regular file");
    const auto size = static_cast<std::size_t>(status.st_size);
    if (size == 0) return {};
    void* start = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
    if (start == MAP_FAILED) os::throwCallFailed("mmap", errno);
    mappings_.emplace_back(start, [size](void* mapped) { ::munmap(mapped, size); });
    return {static_cast<const char*>(start), size};
}

CheckpointFile CheckpointFile::open(const fs::path& path) {
    CheckpointFile file;
    file.parse(file.map(path), path);
    return file;
}

CheckpointFile CheckpointFile::view(std::string_view bytes) {
    CheckpointFile file;
    file.parse(bytes, {});
    return file;
}

void CheckpointFile::parse(std::string_view bytes, const fs::path& path) {
    const std::size_t size = bytes.size();
    if (!checkpointMagic.starts_with(bytes.substr(0, checkpointMagic.size()))) {
        throw Error(bytes.starts_with("Tickwork state")
                        ? "it is damaged: its line ends have been converted, as for a text"
                        : "it is no checkpoint");
    }
    if (size < encodeHeader({}).size()) throw Error(fmt::format("it is cut short, at byte {} of its header", size));
    bytes.remove_prefix(checkpointMagic.size());
    decode(bytes, version_);
    if (version_ < 1 || version_ > checkpointVersion) {
        throw Error(fmt::format("it is of version {}, and this release reads 1 to {}", version_, checkpointVersion));
    }
    const auto header = decode<CheckpointHeader>(bytes);
    if (const Ticks missing = Ticks{header.vectorsLength} + header.stateLength - bytes.size(); missing != 0) {
        throw Error(fmt::format("it is {}: it has {} bytes, and its header says {}",
                                missing > 0 ? "cut short" : "damaged", size, size + missing));
    }
    if (completeChecksum(computeChecksum(bytes), header) != header.checksum) {
        throw Error(fmt::format("it is damaged: its {} bytes do not have the checksum in its header", size));
    }
    vectors_ = bytes.substr(0, header.vectorsLength);
    bytes.remove_prefix(vectors_.size());

    const auto [sidecarName, sidecarLength, sidecarChecksum] =
        decode<std::tuple<std::string, std::uint64_t, std::uint32_t>>(bytes);
    if (sidecarLength != 0) {
        StateReader::require(sidecarName.find_first_of(std::string_view{"/\0", 2}) == std::string::npos);
        try {
            if (path.empty()) throw Error("restore it from its file");
            vectors_ = map(locateCheckpoint(path).parent_path() / sidecarName).substr(0, sidecarLength);
            if (vectors_.size() != sidecarLength)
                throw Error(fmt::format("it is cut short, at byte {} of {}", vectors_.size(), sidecarLength));
            if (computeChecksum(vectors_).checksum() != sidecarChecksum)
                throw Error("it is damaged: its checksum is wrong");
        } catch (const Error& error) {
            throw Error(fmt::format("its vectors are in '{}' beside it: {}", sidecarName, error.what()));
        }
    }
    do {
        const auto length = decode<std::uint64_t>(bytes);
        StateReader::require(length <= bytes.size());
        readers_.push_back(bytes.substr(0, length));
        bytes.remove_prefix(length);
    } while (!bytes.empty());
}

void writeCheckpointFile(const fs::path& path, const std::vector<std::string>& states, const VectorHistory& history,
                         const ResultData& inMemory, VectorSidecar* sidecar) {
    os::PendingFile file{path, os::PendingFile::Streams::Refused};
    const fs::path target = file.getTarget();
    if (sidecar != nullptr) extendSidecar(target, history, *sidecar);
    file.overwrite(
        0, writeParts(states, history, inMemory, sidecar, [&file](std::string_view bytes) { file.append(bytes); }));
    file.publish(true);
    if (sidecar == nullptr || !std::exchange(sidecar->hasRemovedOlder, true))
        removeSidecars(target, sidecar != nullptr ? sidecar->name : "");
}

std::string encodeCheckpoint(const std::vector<std::string>& states, const VectorHistory& history,
                             const ResultData& inMemory) {
    std::string all;
    const std::string header =
        writeParts(states, history, inMemory, nullptr, [&all](std::string_view bytes) { all += bytes; });
    all.replace(0, header.size(), header);
    return all;
}

}  // namespace tickwork::detail
