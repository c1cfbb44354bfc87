#include "run_selection.h"

#include <fmt/format.h>
#include <tickwork/config/blame.h>
#include <tickwork/config/error.h>

#include <unordered_set>

#include "console.h"

namespace tickwork::detail {
namespace {

const Option configNameOption{{.name = "cmdenv-config-name",
                               .type = OptionType::String,
                               .doc = "The section to run if -c names none. Only in General."}};
const Option runsToExecuteOption{{.name = "cmdenv-runs-to-execute",
                                  .type = OptionType::String,
                                  .doc = "The runs to take if -r selects none. Only in General."}};

/// Gives `use` the flag's value, or else that of the option which stands in for it.
auto useFlagOrOption(const std::optional<std::string>& flag, const IniDocument& document, const Option& option,
                     const auto& use) {
    if (flag) return use(*flag);
    const Config startup = Study::startupConfig(document);
    const std::string text = startup.getString(option).value_or("");
    return blameOption(startup, option, [&] { return use(text); });
}

std::vector<std::size_t> chooseRuns(const BatchOptions& options, const IniDocument& document, const Study& study) {
    return useFlagOrOption(options.runFilter, document, runsToExecuteOption,
                           [&](const std::string& filter) { return study.select(filter); });
}

}  // namespace

std::string chooseSection(const BatchOptions& options, const IniDocument& document) {
    return useFlagOrOption(options.section, document, configNameOption, [&](const std::string& name) {
        if (name.empty()) return std::string{"General"};
        document.chain(name);  // Throws for an unknown name.
        return name;
    });
}

Config selectOneRun(const BatchOptions& options, const IniDocument& document) {
    const Study study{document, chooseSection(options, document)};
    const std::vector<std::size_t> runs = chooseRuns(options, document, study);
    if (runs.size() == 1) return study.run(runs.front());
    throw Error(fmt::format("this needs one run, and {} are selected; choose one with -r", runs.size()));
}

std::optional<Config> findRun(const Study& study, std::size_t runNumber) try {
    return study.run(runNumber);
} catch (const Error&) {
    return std::nullopt;
}

RunSelection::RunSelection(const BatchOptions& options, const IniDocument& document)
    : section_(chooseSection(options, document)),
      study_(document, section_),
      candidates_(chooseRuns(options, document, study_)),
      first_(candidates_.empty() ? std::nullopt : findRun(study_, candidates_.front())),
      planner_(first_ ? makeRunPlanner(study_, candidates_, *first_) : nullptr) {
    add(planner_ ? planner_->takeFirstRound() : candidates_);
}

std::string RunSelection::describe(std::size_t position) const {
    const std::optional<Config> config = findRun(study_, runNumbers_[position]);
    return config ? describeRun(*config) : fmt::format("[{}] run {}", section_, runNumbers_[position]);
}

void RunSelection::add(const std::vector<std::size_t>& round) {
    runNumbers_.insert(runNumbers_.end(), round.begin(), round.end());
    distinctCount_ += std::unordered_set<std::size_t>(round.begin(), round.end()).size();
}

}  // namespace tickwork::detail
