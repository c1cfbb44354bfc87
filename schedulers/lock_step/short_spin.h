#pragma once

#include <tickwork/extension/processor.h>

#include <algorithm>
#include <chrono>

namespace tickwork::detail {

/// Spins for a moment before its thread goes to sleep, because the other side of a handshake often answers sooner than
/// a thread can be woken. Where that keeps failing, as on a loaded machine, it spins ever more rarely.
class ShortSpin {
public:
    /// True if the condition has come true.
    bool waitUntil(const auto& isDone) {
        constexpr std::chrono::microseconds longestSpin{30};
        constexpr int longestRest = 256;
        static const bool hasOtherCore = cpu::countUsableCores() > 1;
        if (!hasOtherCore || ++skipped_ <= rest_) return isDone();
        skipped_ = 0;
        const auto end = std::chrono::steady_clock::now() + longestSpin;
        while (!isDone()) {
            if (std::chrono::steady_clock::now() >= end) {
                rest_ = std::min(2 * rest_ + 1, longestRest);
                return false;
            }
            cpu::relax();
        }
        rest_ = 0;
        return true;
    }

private:
    int rest_ = 0;  ///< How many waits go without a spin between two that have one.
    int skipped_ = 0;
};

}  // namespace tickwork::detail
