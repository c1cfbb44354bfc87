#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <ctime>
#include <vector>

namespace live {

using Clock = std::chrono::steady_clock;

/// Delays, and the share of a CPU that the process used while they were taken.
class Samples {
public:
    explicit Samples(std::size_t count) : delays_(count) {}

    void add(Clock::duration delay) { delays_.at(taken_++) = delay; }
    bool isFull() const { return taken_ == delays_.size(); }
    /// The median and the 99th percentile in microseconds, and the CPU in percent.
    void print() {
        const double cpu = static_cast<double>(std::clock() - cpuStart_) / CLOCKS_PER_SEC;
        const std::chrono::duration<double> wall = Clock::now() - wallStart_;
        std::sort(delays_.begin(), delays_.end());
        const auto at = [this](std::size_t percent) {
            return std::chrono::duration<double, std::micro>{delays_[(delays_.size() - 1) * percent / 100]}.count();
        };
        std::printf("%.3f %.3f %.2f\n", at(50), at(99), 100 * cpu / wall.count());
    }

private:
    std::vector<Clock::duration> delays_;
    std::size_t taken_ = 0;
    std::clock_t cpuStart_ = std::clock();
    Clock::time_point wallStart_ = Clock::now();
};

}  // namespace live
