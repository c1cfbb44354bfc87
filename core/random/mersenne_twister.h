#pragma once

#include <cstdint>
#include <random>

namespace tickwork::detail {

/// One of OMNeT++'s global generators. The class keeps <random> out of the public headers.
class MersenneTwister {
public:
    explicit MersenneTwister(std::uint32_t seed) : engine_(seed) {}

    std::uint32_t next() { return static_cast<std::uint32_t>(engine_()); }

private:
    std::mt19937 engine_;
};

}  // namespace tickwork::detail
