#pragma once

#include <tickwork/extension/observer.h>

#include <chrono>
#include <cstdint>
#include <map>
#include <string>
#include <typeinfo>
#include <unordered_map>
#include <vector>

namespace tickwork {
class Simulation;
}

namespace tickwork::detail {

/// Counts events and their CPU time, by module class and handler.
class Profile final : EventObserver {
public:
    /// For a simulation that has been initialised, and so has its partitions.
    explicit Profile(Simulation& simulation);
    Profile(const Profile&) = delete;
    Profile& operator=(const Profile&) = delete;
    ~Profile() override;

    std::string formatTable() const;

private:
    using Nanoseconds = std::chrono::nanoseconds;

    struct Cost {
        std::uint64_t events = 0;
        Nanoseconds time{};
    };
    /// The CPU time of short stretches of one thread. That clock takes a system call to read, so a stretch is timed by
    /// the wall clock, and only a long one has the time taken off in which the thread did not run.
    class HandlerClock {
    public:
        void start();
        Nanoseconds stop() const;

    private:
        Nanoseconds start_{};
        Nanoseconds wallAtMark_{};
        Nanoseconds cpuAtMark_{};
    };
    struct alignas(64) PartitionCosts {
        std::unordered_map<const std::type_info*, std::map<std::string, Cost>> byClass;
        Cost* running = nullptr;
        HandlerClock clock;
    };

    void eventStarting(Event& event, const Partition& partition) override;
    void eventEnded(const Partition& partition) override;

    Simulation& simulation_;
    std::vector<PartitionCosts> partitions_;
};

}  // namespace tickwork::detail
