#pragma once
// What the Chain workload computes, shared by the Tickwork and the ns-3 versions.

#include <cstdint>

#include "../workloads/arithmetic.h"

namespace chain {

/// A plain sum, so that ties may fall either way.
inline void see(workloads::Tally& tally, std::int64_t nanoseconds, std::uint64_t serial) {
    ++tally.events;
    tally.checksum += static_cast<std::uint64_t>(nanoseconds) * (serial + 1);
}

class Traffic {
public:
    explicit Traffic(std::uint64_t seed = 0) : stream_(seed, 0) {}
    /// In nanoseconds.
    std::int64_t drawGap() { return stream_.exponential(6500); }
    std::int64_t drawBytes() { return static_cast<std::int64_t>(64 + stream_.next() % 1437); }

private:
    workloads::Stream stream_;
};

}  // namespace chain
