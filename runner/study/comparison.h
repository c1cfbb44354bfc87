#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "study_results.h"

namespace tickwork::detail {

/// Two settings that differ only in the compared variable, and in those that follow it.
struct Contrast {
    /// The setting's value less the baseline's, over the repetitions that both have.
    Estimate estimate(const StudyScalar& scalar) const;
    /// In the unit of the scalar's caption, with a star if there is an interval and it leaves out zero.
    std::string format(const StudyScalar& scalar) const;

    std::vector<std::string> labels;  ///< The values of the other variables, and then "B - A" for each of these.
    std::size_t setting = 0;
    std::size_t baseline = 0;
    std::vector<std::pair<std::size_t, std::size_t>> pairs = {};  ///< Places among the runs of each.
    bool isIndependent = true;
};

/// What `compare` asks for: every two values of its variable or, if there are more than four, each against the first.
struct Comparison {
    explicit Comparison(const StudyResults& study);

    std::vector<std::size_t> variables;  ///< The places of those that a contrast's labels are for.
    std::vector<Contrast> contrasts;     ///< None without `compare`.
    std::vector<const StudyScalar*> scalars;
};

}  // namespace tickwork::detail
