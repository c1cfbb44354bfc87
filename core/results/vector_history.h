#pragma once

#include <tickwork/embedding/result_data.h>

#include <cstdio>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace tickwork::detail {

/// The vector samples that have left memory, which a restored run must put into its own result files. They are kept in
/// an unlinked temporary file.
class VectorHistory {
public:
    /// Until this is called, samples that leave memory are lost to checkpoints.
    void setWanted(bool isWanted) { isWanted_ = isWanted; }
    /// Also takes the samples that stay in memory, so that a checkpoint can add to an earlier one's.
    void keepAllIn(std::string folder);

    void note(const VectorBatch& batch, bool staysInMemory);
    bool hasBegun() const { return hasBegun_; }
    /// Why samples are missing. Empty if none are.
    const std::string& getLoss() const { return loss_; }

    /// Gives the bytes from that offset on, piece by piece. `inMemory` has the vectors that needed no file.
    void read(const ResultData& inMemory, std::uint64_t offset,
              const std::function<void(std::string_view)>& take) const;
    /// True if the bytes only ever grow at their end.
    bool isAppendOnly() const { return usesFile_ || !hasBegun_; }
    static void forEachBatch(std::string_view bytes, const std::function<void(const VectorBatch&)>& take);

private:
    void append(const VectorBatch& batch);

    bool isWanted_ = false;
    bool usesFile_ = false;
    bool hasBegun_ = false;
    std::string folder_;
    std::string loss_;
    std::string scratch_;
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
};

}  // namespace tickwork::detail
