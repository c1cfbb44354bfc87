#pragma once

// A recording of version 3 holds a ModelRecord, a SettingsRecord, any number of InputBatches, OutputRecords and
// EventBlocks, and an EndRecord unless the run crashed. Version 2 differs only in having no SettingsRecord.
//
// Changing a record, or hashEvent, needs a new version in recording_file.cpp. A new CallKind does not: a reader refuses
// a file that has a kind which it does not know.

#include <tickwork/embedding/simulation.h>
#include <tickwork/extension/outside_input.h>

#include <optional>
#include <string>
#include <vector>

namespace tickwork::detail {

enum class RecordType : std::uint8_t { Model, Inputs, End, Output, Events, Settings };

/// How far a run has come.
struct Progress {
    std::uint64_t events = 0;
    std::uint64_t hash = 0;  ///< Of those events.

    void add(Event& event);
    friend bool operator==(Progress, Progress) = default;
    TICKWORK_FIELDS(events, hash)
};

/// Such as "port Net.in" and "int", or "Net.period" and "10ms".
struct NamedValue {
    std::string subject;
    std::string value;

    TICKWORK_FIELDS(subject, value)
};

struct ModelRecord {
    static constexpr RecordType type = RecordType::Model;

    std::string network;
    std::uint64_t modules = 0;
    std::uint64_t hash = 0;  ///< Of the modules' paths and classes, and their ports' names and types.
    std::string tieOrder;
    // These two lists only serve to name a difference, so those of a large network are cut short.
    std::vector<NamedValue> parts;     ///< What the hash covers.
    std::vector<NamedValue> settings;  ///< The seed set, the start, the parameters, and the checksums of data files.

    TICKWORK_FIELDS(network, modules, hash, tieOrder, parts, settings)
};

struct RecordedEntry {
    std::string key;
    std::string value;
    std::string file;  ///< The ini file, from whose folder a relative path counts. Empty for the command line.

    TICKWORK_FIELDS(key, value, file)
};

/// See live_settings.h.
struct SettingsRecord {
    static constexpr RecordType type = RecordType::Settings;

    std::vector<RecordedEntry> entries;

    TICKWORK_FIELDS(entries)
};

enum class CallKind : std::uint8_t { Deliver, Cancel, SetParam, FirstUnknown };

/// Every kind has the same fields, and leaves empty those that it has no use for. SetParam has the path in `bytes`, and
/// the value in `text`.
struct RecordedCall {
    struct Target {
        std::string path;
        std::string typeName;
        std::vector<std::string> fieldNames;

        TICKWORK_FIELDS(path, typeName, fieldNames)
    };

    CallKind kind = CallKind::Deliver;
    std::optional<std::uint64_t> key;
    SimTime time;  ///< As in OutsideCall.
    std::optional<Duration> period;
    std::uint32_t target = 0;
    std::optional<Target> newTarget;  ///< The port that the number `target` stands for from now on.
    std::string bytes;
    std::string text;  ///< The message as text, for a listing that has no model.

    TICKWORK_FIELDS(kind, key, time, period, target, newTarget, bytes, text)
};

/// Calls that entered together. Their place, after so many events and so many of the model's own handle calls, fixes
/// their order among ties.
struct InputBatch {
    static constexpr RecordType type = RecordType::Inputs;

    Progress after;
    InputPlace place{};
    std::optional<SimTime> time;  ///< When they entered. Version 1 does not say.
    std::vector<RecordedCall> calls;

    TICKWORK_FIELDS(after, place.ownCalls, place.gap, time, calls)
};

/// A DeviceOutput.
struct OutputRecord {
    static constexpr RecordType type = RecordType::Output;

    std::uint64_t event = 0;  ///< How many events had begun.
    SimTime time;
    std::string device;
    std::string peer;
    std::string bytes;
    bool isModels = true;
    bool isGuarded = false;

    /// "\"ping\" to client 2".
    std::string describe(std::size_t limit) const;
    TICKWORK_FIELDS(event, time, device, peer, bytes, isModels, isGuarded)
};

/// The events since the last block. See event_notes.h.
struct EventBlock {
    static constexpr RecordType type = RecordType::Events;

    Progress after;
    SimTime time;  ///< The time of the last event.
    std::vector<std::string> targets;
    std::string notes;  ///< Empty past `input-recording-events`.

    TICKWORK_FIELDS(after, time, targets, notes)
};

enum class Ending : std::uint8_t { Stopped, EndedInEvent, EndedBetweenEvents, Failed, FailedInFinish };

struct RecordedScalar {
    std::string module;
    std::string name;
    double value = 0;

    TICKWORK_FIELDS(module, name, value)
};

struct EndRecord {
    static constexpr RecordType type = RecordType::End;

    bool isFailure() const { return ending == Ending::Failed || ending == Ending::FailedInFinish; }

    Progress after;
    SimTime time;
    std::string cause;
    Ending ending = Ending::Stopped;
    /// When the model's next event would have been, if that is known. Events from handles do not count.
    std::optional<SimTime> nextEventTime;
    bool hasFinished = false;  ///< False if the run failed, or was destroyed without finish().
    std::vector<RecordedScalar> scalars;

    TICKWORK_FIELDS(after, time, cause, ending, nextEventTime, hasFinished, scalars)
};

/// The value of `input-recording-file`.
std::string readRecordingPath(const Config& config);
OutputRecord recordOutput(const DeviceOutput& output, std::uint64_t event, bool isModels);
/// The names of the message's own fields, if it has any.
std::vector<std::string> listFieldNames(const MessageType& type);

// What Simulation::describeStop() says. Recordings of version 1 keep nothing else of how a run ended.
inline constexpr std::string_view endedByTheModel = "ended by the model";
inline constexpr std::string_view timeLimitReached = "simulation time limit reached";

}  // namespace tickwork::detail
