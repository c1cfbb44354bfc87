#pragma once

#include <tickwork/extension/event.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace tickwork::detail {

/// What a checkpoint knows of the run as a whole. The counts are those of one process.
struct SavedRun {
    std::string label;
    SimTime time;
    SimTime startTime;
    SimTime warmupEnd;
    TieOrder tieOrder = {};
    std::uint64_t seedSet = 0;
    std::uint64_t seedSetOfBuild = 0;
    int sharedGeneratorCount = 0;
    std::map<int, std::string> sharedGenerators;
    std::uint64_t schedulingCalls = 0;
    std::uint64_t events = 0;
    std::optional<std::uint64_t> fingerprint;  ///< The sum of the hashes of the modules that have finished.
    std::vector<std::uint32_t> goneModules;    ///< The ranks of the initial modules that have been deleted.

    TICKWORK_FIELDS(label, time, startTime, warmupEnd, tieOrder, seedSet, seedSetOfBuild, sharedGeneratorCount,
                    sharedGenerators, schedulingCalls, events, fingerprint, goneModules)
};

enum class ModuleOrigin : std::uint8_t { Start, BuildOfParent, Recipe, Carrier };
enum class SavedEventKind : std::uint8_t { Delivery, Outside };

}  // namespace tickwork::detail
