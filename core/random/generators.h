#pragma once

#include <cstdint>
#include <random>
#include <sstream>
#include <string>

namespace tickwork::detail {

/// The splitmix64 output that follows `state`: a bijection in which every bit of the input affects every bit.
constexpr std::uint64_t splitMix(std::uint64_t state) {
    std::uint64_t z = state + 0x9E3779B97F4A7C15;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
    return z ^ (z >> 31);
}

/// One of OMNeT++'s global generators. The class keeps <random> out of the public headers.
class MersenneTwister {
public:
    explicit MersenneTwister(std::uint32_t seed) : engine_(seed) {}

    std::uint32_t next() { return ++draws_, static_cast<std::uint32_t>(engine_()); }
    std::uint64_t countDraws() const { return draws_; }

    std::string save() const {
        std::ostringstream text;
        text.imbue(std::locale::classic());
        text << engine_;
        return text.str();
    }
    /// False if the text is not one that save() gave.
    bool restore(const std::string& saved) {
        std::istringstream text{saved};
        text.imbue(std::locale::classic());
        return !(text >> engine_).fail();
    }

private:
    std::mt19937 engine_;
    std::uint64_t draws_ = 0;
};

}  // namespace tickwork::detail
