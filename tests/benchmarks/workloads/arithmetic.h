#pragma once
// What a workload computes, shared by the Tickwork and the ns-3 versions so that both do the same work per event.

#include <cinttypes>
#include <cmath>
#include <cstdint>
#include <cstdio>

namespace workloads {

using Tag = std::uint64_t;

/// A splitmix64 stream. Delays are in nanoseconds.
class Stream {
public:
    Stream() = default;
    Stream(std::uint64_t seed, std::uint64_t nodeNumber) : state_((seed << 32) + nodeNumber) {}

    std::uint64_t next() {
        std::uint64_t z = state_ += 0x9E3779B97F4A7C15;
        z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
        z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
        return z ^ (z >> 31);
    }
    std::int64_t exponential(double mean) {
        return 1 + static_cast<std::int64_t>(-mean * std::log(static_cast<double>((next() >> 11) + 1) * 0x1p-53));
    }
    /// From a nanosecond to 18 minutes, with every power of two about as likely.
    std::int64_t spread() {
        const std::uint64_t r = next();
        return 1 + static_cast<std::int64_t>(r >> (24 + (r & 0xFFFF) % 40));
    }

private:
    std::uint64_t state_ = 0;
};

/// A fingerprint of what a node saw, when and in which order.
struct Tally {
    std::uint64_t events = 0;
    std::uint64_t checksum = 0;

    void see(std::int64_t nanoseconds, Tag tag) {
        ++events;
        checksum = (checksum ^ (static_cast<std::uint64_t>(nanoseconds) + tag)) * 0x100000001B3;
    }
    Tally& operator+=(const Tally& other) {
        events += other.events;
        checksum += other.checksum;
        return *this;
    }
    void print() const { std::printf("events %" PRIu64 " checksum %016" PRIx64 "\n", events, checksum); }
};

}  // namespace workloads
