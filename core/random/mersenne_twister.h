#pragma once

#include <cstdint>
#include <random>
#include <sstream>
#include <string>

namespace tickwork::detail {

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
    /// False if that is no saved state.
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
