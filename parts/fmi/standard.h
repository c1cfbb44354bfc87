#pragma once

// What import and export share: the types of the standard's C interface, and Tickwork's addition to it.

#include <tickwork/model/time.h>

#include <cstddef>
#include <cstdint>

namespace tickwork::fmi {

/// The numbers are the standard's. Only FMI 2 has Pending.
enum class Status : int { Ok, Warning, Discard, Error, Fatal, Pending };

using ValueReference = std::uint32_t;

using Logger3 = void (*)(void* environment, Status status, const char* category, const char* message);
using Logger2 = void (*)(void* environment, const char* instanceName, Status status, const char* category,
                         const char* format, ...);

struct Callbacks2 {
    Logger2 log;
    void* (*allocate)(std::size_t count, std::size_t size);
    void (*free)(void* memory);
    void (*stepFinished)(void* environment, Status status);
    void* environment;
};

inline constexpr int coSimulation2 = 1;
enum class StatusKind2 : int { DoStep, Pending, LastSuccessfulTime, Terminated };

/// The variables of the standard hold values, so they lose a message that repeats a value or that another follows in
/// the same instant. An exported network therefore has two more functions, by which Tickwork exchanges messages with
/// it:
///
///     Status tickworkUseMessages1(void* instance, void* context, MessageCallback callback);
///     Status tickworkRunUntil1(void* instance, const Ticks* time, Ticks* nextEvent, bool* hasEnded);
///
/// After the first, each value that is set is a message, and the callback is called for each message of an output.
using MessageCallback = void (*)(void* context, ValueReference output);

/// The instant that a time of the standard stands for. Digits past the fifteenth are rounding errors, and are dropped.
inline SimTime toSimTime(double seconds) {
    const Ticks ticks = Duration::fromSeconds(seconds).ticks();
    constexpr Ticks exactUpTo = 1'000'000'000'000'000;
    if (ticks <= exactUpTo) return SimTime::fromTicks(ticks);
    Ticks quantum = 10;
    while (ticks / quantum > exactUpTo) quantum *= 10;
    return SimTime::fromTicks((ticks + quantum / 2) / quantum * quantum);
}

}  // namespace tickwork::fmi
