#pragma once

#include <tickwork/embedding/results.h>
#include <tickwork/embedding/simulation.h>
#include <tickwork/schedulers/process_group.h>

#include "parallel/transport.h"

#include <map>
#include <optional>
#include <string>

namespace tickwork::parallel {

/// Connects partitions that are processes. Each has built the same network, so a port's key names it everywhere.
///
/// A meeting is one reduction, and then a parcel to each rank that this one has something for. Results travel along, to
/// rank 0: vectors as they fill up, the rest at the end.
class ProcessTransport final : public Transport, private VectorSink {
public:
    explicit ProcessTransport(ProcessGroup& group) : group_(group) {}
    ~ProcessTransport() override;

    int getRank() const { return group_.getRank(); }
    int getSize() const { return group_.getSize(); }
    /// When the network has been split.
    void open(Simulation& simulation);
    /// When it has been initialised.
    void listInputs();
    /// Every rank ends with this, whatever became of its run. `failure` is this rank's, if any; the result is any
    /// rank's.
    std::optional<std::string> close(const std::optional<std::string>& failure);

    /// The failure of another rank is an Error here, as this process has nobody else to report it.
    WindowStatus meet(PostOffice& post, const WindowStatus& own, std::string& announcement) override;
    void abandon() noexcept override {}

    /// Of this rank's parcels.
    std::uint64_t countLettersSent() const { return lettersSent_; }
    std::uint64_t countBytesSent() const { return bytesSent_; }

private:
    /// Says that one rank has a parcel for another.
    struct ParcelNotice {
        int from;
        int to;
    };

    void write(const VectorBatch& batch) override { vectorBatches_.push_back(batch.toBytes()); }
    /// Gives the joint status, and leaves in `parcelNotices_` those that are for this rank.
    WindowStatus reduce(const WindowStatus& own);
    /// Leaves the parcels for this rank in `parcels_`, in step with `parcelNotices_`. Without a post, it sends no
    /// letters.
    WindowStatus exchange(PostOffice* post, const WindowStatus& own, const std::string& announcement);
    void pack(int rank, PostOffice::Letters letters, const std::string& announcement);
    /// Leaves the letters in `parcel`.
    void unpackResults(std::string_view& parcel, std::string& announcement);
    void unpackLetters(PostOffice& post, std::string_view parcel);
    ResultData collectOwnResults() const;

    ProcessGroup& group_;
    Simulation* simulation_ = nullptr;
    std::vector<Port*> portsBySlot_;
    std::vector<int> addressees_;
    std::vector<ParcelNotice> parcelNotices_;
    std::vector<std::string> parcels_;
    std::string bytes_;
    std::vector<std::string> vectorBatches_;
    /// Of the built network and its division. Ranks that differ in it would misread each other's letters.
    std::size_t networkHash_ = 0;
    std::optional<int> unlikeRank_;
    bool hasAnyLeft_ = false;
    bool isClosed_ = false;
    std::uint64_t lettersSent_ = 0;
    std::uint64_t bytesSent_ = 0;
};

}  // namespace tickwork::parallel
