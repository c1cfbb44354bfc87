#pragma once

#include <tickwork/config/config.h>
#include <tickwork/model/rng.h>

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>

namespace tickwork {

/// The source of one simulation's random streams. It must outlive them.
class RandomStreams {
public:
    explicit RandomStreams(const Config& config);
    ~RandomStreams();

    /// True in OMNeT++ mode, where modules share generators, so that every draw depends on the order of all events.
    bool isShared() const { return sharedCount_ > 0; }
    /// Counts the draws from all shared generators together.
    std::uint64_t countSharedDraws() const;

    /// The stream that a module knows as `localNumber`. `incarnation` counts the earlier modules that had this path.
    /// Unless isShared(), the stream depends on the seed set and the arguments alone, and any thread may call this.
    Rng makeStream(std::string_view modulePath, int localNumber = 0, std::uint64_t incarnation = 0) const;

    /// The number of the stream from which a parameter's expression draws when it names stream `named`.
    int chooseParameterStream(std::string_view parameter, int named) const {
        return hasStreamPerParameter_ && named == 0 ? numberStreamByName(parameter) : named;
    }

    // For checkpoints.

    std::uint64_t getSeedSet() const { return seedSet_; }
    /// Restarts the shared generators from the new seed set. Modules must make their own streams again.
    void reseed(std::uint64_t seedSet);
    int countShared() const { return sharedCount_; }
    std::map<int, std::string> saveShared() const;
    void restoreShared(const std::map<int, std::string>& saved);

private:
    static int numberStreamByName(std::string_view name);
    int mapToShared(std::string_view modulePath, int localNumber) const;
    std::uint32_t chooseSeed(int generator) const;

    Config config_;
    std::uint64_t seedSet_;
    int sharedCount_;
    bool hasStreamPerParameter_;
    /// A generator is made on first use, as seeding one takes microseconds and `num-rngs` may be large.
    mutable std::map<int, std::unique_ptr<detail::MersenneTwister>> shared_;
};

}  // namespace tickwork
