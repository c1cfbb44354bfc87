#pragma once

#include <tickwork/embedding/results.h>

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "outcome.h"
#include "run_selection.h"

namespace tickwork::detail {

/// Hashes a run's event count, scalars, histograms and vector samples. Create it before the network is initialised, and
/// destroy it before the simulation.
class ResultHasher final : VectorSink {
public:
    explicit ResultHasher(Simulation& simulation);
    ResultHasher(const ResultHasher&) = delete;
    ResultHasher& operator=(const ResultHasher&) = delete;
    ~ResultHasher() override;

    /// Call it after the run has finished.
    std::uint64_t computeHash() const;

private:
    void write(const VectorBatch& batch) override;

    Simulation& simulation_;
    /// The sum of the samples' hashes. A sum does not depend on the order in which the partitions write.
    std::atomic<std::uint64_t> sumOfSamples_ = 0;
};

/// The check of `fresh-process = false`: some of the runs that followed others in their process are repeated in a fresh
/// one, and must give the same results.
class SharingCheck {
public:
    explicit SharingCheck(const RunSelection& selection) : selection_(selection) {}

    void addRun(std::size_t position, const RunOutcome& outcome);
    /// Call it once, after the last run. Gives how many runs are to be repeated, which are numbered from 0.
    std::size_t chooseRepeats();
    /// The position of the run that a repeat does again.
    std::size_t getPosition(std::size_t repeat) const { return followers_[repeats_[repeat]].position; }
    void addRepeat(std::size_t repeat, const RunOutcome& outcome);
    /// Throws if a repeat has differed. The study's files are then renamed, so that nothing takes them for results.
    void conclude() const;

private:
    struct Follower {
        std::size_t position;
        std::uint64_t resultHash;
    };

    const RunSelection& selection_;
    std::vector<Follower> followers_;
    std::vector<std::size_t> repeats_;  ///< Indices into `followers_`.
    std::vector<std::string> paths_;
    std::optional<std::size_t> differingPosition_;
};

}  // namespace tickwork::detail
