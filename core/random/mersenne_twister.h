#pragma once

#include <cstdint>
#include <random>

namespace tickwork::detail {

/// One of OMNeT++'s global generators. The class keeps <random> out of the public headers.
class MersenneTwister {
public:
    explicit MersenneTwister(std::uint32_t seed) : engine_(seed) {}

    std::uint32_t next() { return ++draws_, static_cast<std::uint32_t>(engine_()); }
    std::uint64_t countDraws() const { return draws_; }

private:
    std::mt19937 engine_;
    std::uint64_t draws_ = 0;
};

}  // namespace tickwork::detail
