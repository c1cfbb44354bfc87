#include "sharing_check.h"

#include <tickwork/config/error.h>
#include <tickwork/embedding/simulation.h>

#include <algorithm>
#include <bit>
#include <boost/container_hash/hash.hpp>
#include <filesystem>

namespace tickwork::detail {
namespace {

/// Hashes the bits of the number, so that a NaN equals itself.
void hashNumber(std::size_t& hash, double number) { boost::hash_combine(hash, std::bit_cast<std::uint64_t>(number)); }

void hashText(std::size_t& hash, std::string_view text) {
    boost::hash_combine(hash, std::hash<std::string_view>{}(text));
}

}  // namespace

ResultHasher::ResultHasher(Simulation& simulation) : simulation_(simulation) {
    simulation.getResults().addVectorSink(*this);
}

ResultHasher::~ResultHasher() { simulation_.getResults().removeVectorSink(*this); }

void ResultHasher::write(const VectorBatch& batch) {
    std::size_t ofVector = 0;
    hashText(ofVector, batch.modulePath);
    hashText(ofVector, batch.vector.name);
    std::uint64_t sum = 0;
    for (const VectorSample& sample : batch.vector.samples) {
        std::size_t hash = ofVector;
        boost::hash_combine(hash, static_cast<std::uint64_t>(sample.time.ticks()));
        hashNumber(hash, sample.value);
        sum += hash;
    }
    sumOfSamples_ += sum;
}

std::uint64_t ResultHasher::computeHash() const {
    std::size_t hash = sumOfSamples_;
    boost::hash_combine(hash, simulation_.getEventNumber());
    hashText(hash, simulation_.getFingerprint().value_or(""));
    for (const auto& [path, results] : simulation_.getResults().getData().modules) {
        hashText(hash, path);
        for (const ScalarResult& scalar : results.scalars) {
            hashText(hash, scalar.name);
            hashNumber(hash, scalar.value);
        }
        for (const HistogramResult& histogram : results.histograms) {
            hashNumber(hash, histogram.sum);
            for (const double weight : histogram.bins) hashNumber(hash, weight);
        }
    }
    return hash;
}

void SharingCheck::addRun(std::size_t position, const RunOutcome& outcome) {
    paths_.insert(paths_.end(), outcome.paths.begin(), outcome.paths.end());
    if (outcome.followsOtherRuns && outcome.status == ExitStatus::Success && !outcome.wasSkipped) {
        followers_.push_back({position, outcome.resultHash});
    }
}

/// The last run is always repeated, as the most runs came before it in its process. The other repeats are spread
/// evenly, so that they fall on different settings.
std::size_t SharingCheck::chooseRepeats() {
    constexpr std::size_t runsForEachRepeat = 16;
    const std::size_t size = followers_.size();
    const std::size_t count = std::min(size, std::clamp<std::size_t>(size / runsForEachRepeat, 3, 8));
    for (std::size_t i = 0; i < count; ++i) repeats_.push_back(count == 1 ? 0 : i * (size - 1) / (count - 1));
    return count;
}

void SharingCheck::addRepeat(std::size_t repeat, const RunOutcome& outcome) {
    const Follower& original = followers_[repeats_[repeat]];
    const bool differs = outcome.status == ExitStatus::Success ? outcome.resultHash != original.resultHash
                                                               : outcome.status == ExitStatus::Failure;
    if (differs && !differingPosition_) differingPosition_ = original.position;
}

void SharingCheck::conclude() const {
    if (!differingPosition_) return;
    for (const std::string& path : paths_) {
        std::error_code ignored;
        if (std::filesystem::is_regular_file(std::filesystem::symlink_status(path, ignored))) {
            std::filesystem::rename(path, path + ".suspect", ignored);
        }
    }
    throw Error(fmt::format(
        "{} gives other results in a fresh process than it gave after other runs. The model keeps something from run "
        "to run, such as a global or static variable, or it draws on the clock or the outside world. Make that a "
        "member of a module, or remove fresh-process = false. The names of this study's files now end in .suspect",
        selection_.describe(*differingPosition_)));
}

}  // namespace tickwork::detail
