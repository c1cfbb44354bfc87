#pragma once

#include <tickwork/runner/run_collection.h>

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "goals.h"
#include "result_selection.h"

namespace tickwork::detail {

/// A result over the repetitions of one setting.
struct Estimate {
    /// Leaves NaN out.
    static Estimate of(std::span<const double> values);

    /// "0.2013 ± 0.012", with the count if it is not `repetitions`.
    std::string str(std::size_t repetitions) const;

    std::size_t count = 0;  ///< The repetitions that gave it a value.
    double mean = 0;
    double halfWidth = 0;  ///< Of the 95% confidence interval, by Student's t. NaN below two repetitions.
};

/// One combination of the iteration variables' values.
struct StudySetting {
    std::vector<std::string> values;  ///< Without quotes.
    std::vector<const RunSummary*> runs;
};

struct StudyScalar : SummaryScalar {
    /// Like "mean of 200 modules", or nothing.
    std::string describeFolding() const;

    std::size_t fewestRecords = 0;                 ///< In any run; `records` has the most.
    std::vector<std::vector<double>> values = {};  ///< For each setting, and each of its runs. NaN for none.
    std::vector<Estimate> estimates = {};          ///< For each setting.
};

/// The scalars of a study, averaged over the repetitions. It refers to the runs.
struct StudyResults {
    /// Leaves partial runs out, unless `takesPartial`. Keeps the chosen scalars, and others up to `room`.
    StudyResults(const RunCollection& runs, std::size_t room, bool takesPartial = false);

    /// "load = 0.5, servers = 2", without the variable at `skipped`.
    std::string describe(const StudySetting& setting, std::size_t skipped = SIZE_MAX) const;
    /// " at load = 0.5, servers = 2", or nothing in a study without variables.
    std::string describePlace(const StudySetting& setting) const;
    bool isRepeated() const;
    /// "10", or "10 to 85" if the settings differ. There must be one.
    std::string describeRepetitions() const;

    StudyGoals goals;
    std::vector<std::string> variables;
    std::vector<StudySetting> settings;  ///< In the order of the runs' numbers.
    std::vector<StudyScalar> scalars;    ///< In the order of showing.
    std::size_t partialRuns = 0;
    std::size_t scalarsLeftOut = 0;
};

/// The values without quotes, and without that of `repetition`.
std::vector<std::string> listValues(std::span<const Variable> variables);

/// For people: so many significant digits, but a whole number in full.
std::string formatFigure(double value, int digits = 5);
/// "1 run", "2 runs".
std::string formatCount(std::size_t count, std::string_view noun);
/// "250 ms", "5000 s", "365 d".
std::string formatSpan(Duration span, int digits = 5);
/// "delay (ms)", or the text alone.
std::string withUnit(std::string_view text, std::string_view unit);

}  // namespace tickwork::detail
