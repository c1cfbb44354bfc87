#pragma once

#include <tickwork/runner/run_summary.h>

#include <cstddef>
#include <map>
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
    /// `config` is that of any of the runs. Throws if `summary-results`, `repeat-until` or `compare` is malformed.
    explicit RunCollection(Config config = {});

    /// Announces further runs. Those of which nothing is added count as never started.
    void plan(std::size_t runs) { planned_ += runs; }
    /// Add each run once.
    void add(RunSummary run);
    void addMishap(std::size_t runNumber, RunMishap mishap) { mishaps_.insert_or_assign(runNumber, std::move(mishap)); }

    const Config& getConfig() const { return config_; }
    std::size_t getPlanned() const { return planned_; }
    std::span<const RunSummary> getRuns() const { return runs_; }
    /// By run number. Every partial run is among them.
    const std::map<std::size_t, RunMishap>& getMishaps() const { return mishaps_; }
    /// The largest of the runs' networks, and the number of the first run that has it.
    const NetworkSketch& getNetwork() const { return network_; }
    std::size_t getNetworkRun() const { return networkRun_; }
    /// The vectors that advise on the warm-up, each averaged over the complete repetitions of that run's setting.
    std::span<const VectorOutline> getTrends(const RunSummary& run) const;

private:
    void addTrends(const RunSummary& run);
    void limitIllustrations();

    Config config_;
    std::size_t planned_ = 0;
    std::vector<RunSummary> runs_;
    std::map<std::size_t, RunMishap> mishaps_;
    std::vector<std::size_t> illustrated_;  ///< The places of those that have kept everything.
    NetworkSketch network_;
    std::size_t networkRun_ = 0;
    std::map<std::vector<std::string>, std::vector<VectorOutline>> trends_;  ///< By the variables' values.
};

}  // namespace tickwork
