#pragma once

#include <tickwork/model/time.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "run.h"

namespace tickwork::detail {

/// Warns once if events keep coming and time does not pass, as in a loop without delay. It looks at each partition
/// twice a second, so an event pays nothing. It must exist for as long as the simulation may run events.
class StallWatch {
public:
    /// The network must be initialised.
    StallWatch(Simulation& simulation, const RunEnvironment& environment);

    /// Call it often, from one thread.
    void poll(Seconds now);

private:
    /// What is known of one partition, and touched by its thread alone.
    struct History {
        SimTime time = SimTime::never();
        std::uint64_t event = 0;
        std::uint64_t firstEvent = 0;
        int looksAtThisTime = 0;
        int samplesLeft = 0;
        std::map<std::string, int> samples = {};
    };

    void look(int partition);
    /// Counts the module of the next event, and arranges to be called again after that event.
    void sample(int partition);
    void warn(const History& history) const;

    Simulation& simulation_;
    const RunEnvironment& environment_;
    Seconds nextLook_;
    std::vector<History> histories_;
};

}  // namespace tickwork::detail
