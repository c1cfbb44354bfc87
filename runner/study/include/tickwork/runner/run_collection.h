#pragma once

#include <tickwork/config/study.h>
#include <tickwork/runner/run_summary.h>

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tickwork {

/// A run that did not reach its end. It may have left a partial summary too.
struct RunMishap {
    enum class Kind { CutShort, Failed, Crashed };

    Kind kind;
    std::string reason;
};

/// Gathers what became of a study's runs, in any order. Only as many keep their histograms and vectors as a report can
/// show, so a long study needs little memory.
class RunCollection {
public:
    static constexpr std::size_t mostPlottedSettings = 64;

    /// `config` is that of any of the runs. Throws if one of the options of a study is malformed.
    explicit RunCollection(Config config = {});

    /// Announces further runs. Those of which nothing is added count as never started.
    void plan(std::size_t runs) { planned_ += runs; }
    /// The same by their numbers, so that a report can name the settings that lack runs. Announce each run once.
    void plan(const Study& study, std::span<const std::size_t> runNumbers);
    /// Add each run once.
    void add(RunSummary run);
    void addMishap(std::size_t runNumber, RunMishap mishap) { mishaps_.insert_or_assign(runNumber, std::move(mishap)); }

    const Config& getConfig() const { return config_; }
    std::size_t getPlanned() const { return planned_; }
    std::span<const std::size_t> getPlannedNumbers() const { return plannedNumbers_; }
    /// That of the planned numbers, if there are any.
    const std::optional<Study>& getStudy() const { return study_; }
    std::span<const RunSummary> getRuns() const { return runs_; }
    /// By run number. Every partial run is among them.
    const std::map<std::size_t, RunMishap>& getMishaps() const { return mishaps_; }
    /// The largest of the runs' networks, and the number of the first run that has it. A module whose class differs
    /// between the runs has "various" for it.
    const NetworkSketch& getNetwork() const { return network_; }
    std::size_t getNetworkRun() const { return networkRun_; }
    /// The vectors that advise on the warm-up, each averaged over the complete repetitions of that run's setting.
    std::span<const VectorOutline> getTrends(const RunSummary& run) const;

private:
    void addTrends(const RunSummary& run);
    void addNetwork(NetworkSketch network, std::size_t runNumber);
    void limitPlots();

    Config config_;
    bool plotsLatest_;
    std::size_t planned_ = 0;
    std::optional<Study> study_;
    std::vector<std::size_t> plannedNumbers_;
    std::vector<RunSummary> runs_;
    std::map<std::size_t, RunMishap> mishaps_;
    std::vector<std::size_t> plotted_;  ///< The places of the runs that have kept everything.
    NetworkSketch network_;
    std::size_t networkRun_ = 0;
    std::map<std::vector<std::string>, std::vector<VectorOutline>> trends_;  ///< By the variables' values.
};

}  // namespace tickwork
