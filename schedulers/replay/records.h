#pragma once

// What a recording holds: a ModelRecord, any number of InputBatches and, unless the run crashed, an EndRecord.
// Changing any of this, or hashEvent, needs a new version in recording_file.cpp.

#include <tickwork/embedding/simulation.h>
#include <tickwork/extension/outside_input.h>

#include <optional>
#include <string>
#include <vector>

namespace tickwork::detail {

enum class RecordType : std::uint8_t { Model, Inputs, End };

/// How far a run has come.
struct Progress {
    std::uint64_t events = 0;
    std::uint64_t hash = 0;  ///< Of those events.

    void add(Event& event);
    void serialize(auto& archive) { archive(events, hash); }
};

struct ModelRecord {
    static constexpr RecordType type = RecordType::Model;

    /// Of the network as it is built.
    static ModelRecord of(const Simulation& simulation);

    std::string network;
    std::uint64_t modules = 0;
    std::uint64_t hash = 0;  ///< Of the modules' paths and classes, and their ports' names and types.

    void serialize(auto& archive) { archive(network, modules, hash); }
};

struct RecordedCall {
    struct PortName {
        std::string path;
        std::string messageType;

        void serialize(auto& archive) { archive(path, messageType); }
    };

    bool isCancel = false;
    std::optional<std::uint64_t> key;
    SimTime time;
    std::optional<Duration> period;
    std::uint32_t port = 0;
    std::optional<PortName> portName;  ///< What that number stands for from now on.
    std::string message;

    void serialize(auto& archive) {
        archive(isCancel, key);
        if (!isCancel) archive(time, period, port, portName, message);
    }
};

/// Calls that entered together. Their place, after so many events and so many of the model's own handle calls, fixes
/// their order among ties.
struct InputBatch {
    static constexpr RecordType type = RecordType::Inputs;

    Progress after;
    InputPlace place{};
    std::vector<RecordedCall> calls;

    void serialize(auto& archive) { archive(after, place.ownCalls, place.gap, calls); }
};

struct EndRecord {
    static constexpr RecordType type = RecordType::End;

    Progress after;
    SimTime time;
    std::string cause;

    void serialize(auto& archive) { archive(after, time, cause); }
};

/// The value of `input-recording-file`.
std::string readRecordingPath(const Config& config);

}  // namespace tickwork::detail
