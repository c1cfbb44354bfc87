#pragma once

#include <tickwork/runner/run_summary.h>

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace tickwork::detail {

/// A result over the repetitions of one setting.
struct Estimate {
    std::size_t count = 0;  ///< The repetitions that gave it a value.
    double mean = 0;
    double halfWidth = 0;  ///< Of the 95% confidence interval, by Student's t. NaN below two repetitions.

    /// "0.2013 ± 0.012", with the count if it is not `repetitions`.
    std::string str(std::size_t repetitions) const;
};

/// One combination of the iteration variables' values.
struct StudySetting {
    std::vector<std::string> values;  ///< Without quotes.
    std::vector<const RunSummary*> runs;
};

struct StudyScalar {
    std::string module;
    std::string name;
    std::string unit;
    std::vector<Estimate> estimates;  ///< One for each setting.
};

/// The scalars of a study, averaged over the repetitions. It refers to the runs.
struct StudyResults {
    /// Leaves partial runs out, unless `takesPartial`. Keeps about `room` scalars.
    StudyResults(std::span<const RunSummary> runs, std::size_t room, bool takesPartial = false);

    std::vector<std::string> variables;
    std::vector<StudySetting> settings;  ///< In the order of the runs' numbers.
    std::vector<StudyScalar> scalars;    ///< By module.
    std::vector<const RunSummary*> partialRuns;
    std::size_t scalarsLeftOut = 0;
    std::string noteOnCombining;  ///< Lines that say how modules with one path were combined, if any were.
};

/// For people: so many significant digits, but a whole number in full.
std::string formatFigure(double value, int digits = 5);
/// "1 run", "2 runs".
std::string formatCount(std::size_t count, std::string_view noun);

}  // namespace tickwork::detail
