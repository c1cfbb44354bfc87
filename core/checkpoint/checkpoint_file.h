#pragma once

// A checkpoint file has these parts:
// - a header of 40 bytes: "Tickwork state\r\n", the version, the lengths of the vectors and of the rest, a CRC-32;
// - the batches of vector samples, unless they are in a .vectors file beside the checkpoint;
// - the name, length and CRC-32 of that file;
// - the state of each process that took part in the run, after its length.

#include <tickwork/extension/event.h>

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

/// What a checkpoint knows of the run as a whole. The counts are those of one process.
struct SavedRun {
    std::string label;
    SimTime time;
    SimTime startTime;
    SimTime warmupEnd;
    TieOrder tieOrder = {};
    std::uint64_t seedSet = 0;
    std::uint64_t seedSetOfBuild = 0;
    int sharedGeneratorCount = 0;
    std::map<int, std::string> sharedGenerators;
    std::uint64_t schedulingCalls = 0;
    std::uint64_t events = 0;
    std::optional<std::uint64_t> fingerprint;  ///< The sum of the hashes of the modules that have finished.
    std::vector<std::uint32_t> goneModules;    ///< The ranks of the initial modules that have been deleted.

    TICKWORK_FIELDS(label, time, startTime, warmupEnd, tieOrder, seedSet, seedSetOfBuild, sharedGeneratorCount,
                    sharedGenerators, schedulingCalls, events, fingerprint, goneModules)
};

enum class ModuleOrigin : std::uint8_t { Start, BuildOfParent, Recipe, Carrier };
enum class SavedEventKind : std::uint8_t { Delivery, Outside };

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
