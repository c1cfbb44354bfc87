#pragma once

// A checkpoint file has these parts:
// - a header of 40 bytes: "Tickwork state\r\n", the version, the lengths of the vectors and of the rest, a CRC-32;
// - the batches of vector samples, unless they are in a .vectors file beside the checkpoint;
// - the name, length and CRC-32 of that file;
// - the state of each process that took part in the run, after its length.

#include <boost/crc.hpp>

#include "vector_history.h"

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace tickwork::detail {

/// Version 2 adds the numbers of shared objects, the time at which a module was added, and the setting that a parameter
/// was built with.
inline constexpr std::uint32_t checkpointVersion = 2;

/// A checkpoint whose version, length and checksums are in order. Errors give the cause, and leave the path to the
/// caller.
class CheckpointFile {
public:
    static CheckpointFile open(const std::filesystem::path& path);
    /// The bytes must outlive the object.
    static CheckpointFile view(std::string_view bytes);

    std::uint32_t getVersion() const { return version_; }
    /// One for each process that wrote it.
    const std::vector<std::string_view>& getProcessStates() const { return readers_; }
    /// For VectorHistory::forEachBatch.
    std::string_view getVectors() const { return vectors_; }

private:
    /// The path is for finding the file of vectors, and is empty for bytes in memory.
    void parse(std::string_view bytes, const std::filesystem::path& path);
    std::string_view map(const std::filesystem::path& path);

    std::vector<std::shared_ptr<void>> mappings_;
    std::vector<std::string_view> readers_;
    std::string_view vectors_;
    std::uint32_t version_ = 0;
};

/// The file beside a periodic checkpoint that has its vector samples, and to which the next one adds.
struct VectorSidecar {
    std::string name;
    std::uint64_t length = 0;
    boost::crc_32_type checksum;
    bool hasRemovedOlder = false;  ///< The files of earlier runs have been removed.
};

/// Replaces the file in one step, once the new one is on the disk. Without a sidecar, it has the vectors itself.
void writeCheckpointFile(const std::filesystem::path& path, const std::vector<std::string>& states,
                         const VectorHistory& history, const ResultData& inMemory, VectorSidecar* sidecar);
/// The bytes of such a file that has its vectors itself.
std::string encodeCheckpoint(const std::vector<std::string>& states, const VectorHistory& history,
                             const ResultData& inMemory);

}  // namespace tickwork::detail
