#pragma once

#include <tickwork/config/config.h>
#include <tickwork/config/ini_document.h>

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace tickwork::view {

class RunClient;

/// Gives the run's configuration with these entries on top.
using ConfigLoader = std::function<Config(const std::vector<CommandLineEntry>&)>;

/// The entry that has a parallel run done sequentially, which gives the same events in one order. None for other runs.
std::vector<CommandLineEntry> listSequentialEntries(const Config& config);

/// Starts repeats of a run, each in a process of its own that writes no file and prints nothing. A run is
/// deterministic, so a repeat shows its past. If the run deals with the outside world, a repeat is a replay of its
/// recording.
class Repeats {
public:
    explicit Repeats(const ConfigLoader& load);
    Repeats(const Repeats&) = delete;
    Repeats& operator=(const Repeats&) = delete;
    ~Repeats();

    /// What the live run needs on top of its configuration, so that it can be repeated.
    const std::vector<CommandLineEntry>& getLiveEntries() const { return liveEntries_; }
    bool areReplays() const { return folder_.has_value(); }
    /// Takes the file that the live run records its input in, and whether that run watches a descriptor.
    void learnOfLiveRun(const std::optional<std::string>& recording, bool hasDevices);
    /// Why the run cannot be repeated. Empty if it can.
    const std::string& getObstacle() const { return obstacle_; }

    /// It stands before its initialisation. A replay reaches as far as the live run has come by now.
    std::unique_ptr<RunClient> start() const;
    /// The event in which a repeat crashes, if one does within that many seconds.
    std::optional<std::uint64_t> findCrash(double seconds) const;

private:
    void copyRecording() const;

    std::vector<CommandLineEntry> liveEntries_;
    Config config_;
    std::optional<std::filesystem::path> folder_;  ///< A temporary one, for recordings.
    std::optional<std::string> recording_;
    std::string obstacle_;
};

}  // namespace tickwork::view
