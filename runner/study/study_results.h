#pragma once

#include <tickwork/runner/run_collection.h>

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "estimate.h"
#include "figures.h"
#include "goals.h"
#include "result_selection.h"
#include "titles.h"

namespace tickwork::detail {

/// One combination of the iteration variables' values.
struct StudySetting {
    /// The one that has kept its histograms, vectors and activities, if any has.
    const RunSummary* findPlottedRun() const;

    std::vector<std::string> values;  ///< Without quotes.
    std::vector<const RunSummary*> runs = {};
    std::size_t missingRuns = 0;  ///< Planned, but not among `runs`.
    std::size_t failedRuns = 0;   ///< Those of the missing ones that failed or crashed.
    bool isIndependent = true;    ///< False if its runs share random numbers or samples.
};

struct StudyScalar : SummaryScalar {
    /// Like "mean of 200 modules", or nothing.
    std::string describeFolding() const;
    std::string getPath() const { return module + '.' + name; }

    std::size_t fewestRecords = 0;                 ///< In any run; `records` has the most.
    bool isExact = false;                          ///< It is derived from the variables alone.
    Caption caption = {};                          ///< Values and estimates are in the recorded unit, not in this one.
    std::vector<std::vector<double>> values = {};  ///< For each setting, and each of its runs. NaN for none.
    std::vector<Estimate> estimates = {};          ///< For each setting.
};

/// The scalars of a study, averaged over the repetitions. It refers to the runs.
struct StudyResults {
    /// Leaves partial runs out, unless `takesPartial`. Keeps the chosen scalars, and others up to `room`.
    StudyResults(const RunCollection& runs, std::size_t room, bool takesPartial = false);

    /// "load = 20 Mbps, servers = 2".
    std::string describe(const StudySetting& setting) const;
    /// " at load = 0.5, servers = 2", or nothing in a study without variables.
    std::string describePlace(const StudySetting& setting) const;
    /// The scalar's estimate in one setting, in the unit of its caption.
    std::string formatEstimate(const StudyScalar& scalar, std::size_t setting) const;
    /// The title or else the name of that variable, with its unit.
    std::string formatHeading(std::size_t variable, std::string_view beforeName = {}) const;
    bool isRepeated() const;
    /// "10", or "10 to 85" if the settings differ. There must be one.
    std::string describeRepetitions() const;

    Config config;
    StudyGoals goals;
    Titles titles;
    std::vector<std::string> variables;
    std::vector<Caption> variableCaptions;     ///< A unit is only there if the values lack it.
    std::vector<StudySetting> settings;        ///< Those with runs, in the order of the runs' numbers.
    std::vector<StudySetting> absentSettings;  ///< Those that were planned, and have no runs.
    std::vector<StudyScalar> scalars;          ///< In the order of showing.
    std::string dependence;                    ///< Why some repetitions are not independent, with the remedy.
    std::size_t partialRuns = 0;
    std::size_t scalarsLeftOut = 0;

private:
    void groupRuns(const RunCollection& runs, bool takesPartial);
    void countMissingRuns(const RunCollection& runs);
    void checkIndependence(StudySetting& setting);
    void estimateScalars(std::size_t room);
};

/// The values without quotes, and without that of `repetition`.
std::vector<std::string> listValues(std::span<const Variable> variables);

}  // namespace tickwork::detail
