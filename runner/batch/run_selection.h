#pragma once

#include <tickwork/config/study.h>

#include <optional>
#include <string>
#include <vector>

#include "batch_options.h"
#include "run_planner.h"

namespace tickwork::detail {

/// The section that `-c` or `cmdenv-config-name` chooses.
std::string chooseSection(const BatchOptions& options, const IniDocument& document);
/// Throws unless the command line selects exactly one run.
Config selectOneRun(const BatchOptions& options, const IniDocument& document);
/// Nothing if the run's configuration has an error, which that run reports when its turn comes.
std::optional<Config> findRun(const Study& study, std::size_t runNumber);

/// The runs of a batch, in the order in which they are done. A position is a place in this list. With a RunPlanner the
/// list grows, round by round.
class RunSelection {
public:
    RunSelection(const BatchOptions& options, const IniDocument& document);

    const std::string& getSection() const { return section_; }
    const Study& getStudy() const { return study_; }
    /// The runs that `-r` selects. A planner may do only some of them.
    const std::vector<std::size_t>& getCandidates() const { return candidates_; }
    /// The configuration of the first candidate, unless there is none or it has an error.
    const std::optional<Config>& getFirst() const { return first_; }
    RunPlanner* getPlanner() const { return planner_.get(); }
    bool repeatsARun() const { return distinctCount_ < size(); }

    const std::vector<std::size_t>& getRunNumbers() const { return runNumbers_; }
    std::size_t size() const { return runNumbers_.size(); }
    /// Like "[Load] run 3 ($load=0.5)".
    std::string describe(std::size_t position) const;
    void add(const std::vector<std::size_t>& round);

private:
    std::string section_;
    Study study_;
    std::vector<std::size_t> candidates_;
    std::optional<Config> first_;
    std::unique_ptr<RunPlanner> planner_;
    std::vector<std::size_t> runNumbers_;
    std::size_t distinctCount_ = 0;
};

}  // namespace tickwork::detail
