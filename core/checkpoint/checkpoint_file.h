#pragma once

#include <boost/crc.hpp>

#include "vector_history.h"

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace tickwork::detail {

/// A checkpoint whose version, length and checksums are in order. Errors give the cause, and leave the path to the
/// caller.
class CheckpointFile {
public:
    explicit CheckpointFile(const std::filesystem::path& path);

    /// One for each process that wrote it.
    const std::vector<std::string_view>& getShares() const { return shares_; }
    /// For VectorHistory::forEachBatch.
    std::string_view getVectors() const { return vectors_; }

private:
    std::string_view map(const std::filesystem::path& path);

    std::vector<std::shared_ptr<void>> mappings_;
    std::vector<std::string_view> shares_;
    std::string_view vectors_;
};

/// The file beside a periodic checkpoint that has its vector samples, and to which the next one adds.
struct VectorAnnex {
    std::string name;
    std::uint64_t length = 0;
    boost::crc_32_type checksum;
    bool isAlone = false;  ///< The files of earlier runs have been removed.
};

/// Replaces the file in one step, once the new one is on the disk. Without an annex, it has the vectors itself.
void writeCheckpointFile(const std::filesystem::path& path, const std::vector<std::string>& shares,
                         const VectorHistory& history, const ResultData& inMemory, VectorAnnex* annex);

}  // namespace tickwork::detail
