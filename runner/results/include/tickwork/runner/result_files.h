#pragma once

#include <tickwork/config/config.h>

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace tickwork {

class Simulation;

namespace detail {
class ResultSet;
}

/// Writes a simulation's results to the files that its configuration names: .sca, .vec, CSV and the trace.
///
///     Simulation sim{config};
///     ResultFiles files{sim};
///     sim.build(); sim.run(); sim.finish();
///     files.commit();
///
/// Until commit() the files have temporary names, so earlier results survive a crash. Default-named files that other
/// settings have left for the section are replaced if this run writes them all anew, and else moved to earlier/.
class ResultFiles {
public:
    /// Create it before the network is initialised, and destroy it before the simulation. Throws if a file cannot be
    /// written or another run is writing it. `suffix`, such as "-replay", goes before each file's extension.
    explicit ResultFiles(Simulation& simulation, std::string_view suffix = {});
    /// For a run of a study, which has claimed the section's files for all its runs.
    ResultFiles(Simulation& simulation, std::string_view suffix, const detail::ResultSet* studysSet);
    ResultFiles(const ResultFiles&) = delete;
    ResultFiles& operator=(const ResultFiles&) = delete;
    /// Discards what was not committed.
    ~ResultFiles();

    /// Completes the files and gives them their names. Call it once, after the run has finished or failed.
    ///
    /// The files are marked as partial if Results::isPartial(), or if the run has not finished. Partial files never
    /// replace complete ones: they are then named like "General-#0.partial.sca". After a write error it saves what it
    /// can, as partial, and throws. A run that has failed before its first event replaces nothing.
    void commit();
    /// The files that commit() has left, also if it threw.
    const std::vector<std::string>& getPaths() const { return paths_; }
    /// What the files call the run.
    const std::string& getRunId() const { return runId_; }

private:
    class Writers;

    std::unique_ptr<Writers> writers_;
    std::string runId_;
    std::vector<std::string> paths_;
};

/// Finds runs of a study that would overwrite each other's results, before any of them starts.
class ResultFileClaims {
public:
    /// Throws if another run that was claimed names one of the same files.
    void claim(const Config& run);
    /// The same for one further file. The error advises putting the run number into `options`.
    void claimPath(const Config& run, std::string path, std::string_view options);

private:
    std::unordered_map<std::string, std::size_t> runOfPath_;
};

/// The path that a Filename option gives in a run, with `suffix` before its extension and overlong parts shortened.
/// Throws if the value of an iteration variable leads it out of its folder.
std::string resolveResultPath(const Config& run, const Option& option, std::string_view suffix = {});

}  // namespace tickwork
