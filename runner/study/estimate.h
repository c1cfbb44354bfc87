#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>

namespace tickwork::detail {

/// A result over the repetitions of one setting.
struct Estimate {
    /// Leaves NaN out. There is an interval only if the values `areIndependent` draws, and show their spread.
    static Estimate of(std::span<const double> values, bool areIndependent = true);

    bool hasInterval() const { return halfWidth >= 0; }
    /// The same in a unit that is `factor` times smaller.
    Estimate scaled(double factor) const { return {count, mean * factor, halfWidth * factor, lacksSpread}; }
    /// "0.2013 ± 0.012", with the count if it is not `repetitions`.
    std::string str(std::size_t repetitions) const;

    std::size_t count = 0;  ///< The repetitions that gave it a value.
    double mean = 0;
    double halfWidth = 0;      ///< Of the 95% confidence interval, by Student's t. NaN if there is none.
    bool lacksSpread = false;  ///< It has no interval because findUsualValue() finds one.
};

/// The value that over two thirds of several values have, if fewer than five differ from it. NaN is left out.
///
/// Such values do not show their spread. A count of a rare event is 0 in most runs, and the few others say little about
/// how large and how frequent they are, so Student's interval would be far too narrow.
std::optional<double> findUsualValue(std::span<const double> values);

/// `a - b`, or 0 if they differ by no more than rounding errors.
double subtractResults(double a, double b);

}  // namespace tickwork::detail
