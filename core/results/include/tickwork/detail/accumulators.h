#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

namespace tickwork::detail {

inline constexpr double notANumber = std::numeric_limits<double>::quiet_NaN();

/// A sum that carries its rounding errors along, so that it does not drift over billions of terms.
class CompensatedSum {
public:
    void add(double term) {
        const double sum = sum_ + term;
        const double taken = sum - sum_;
        error_ += (sum_ - (sum - taken)) + (term - taken);
        sum_ = sum;
    }
    /// For a sum of whole numbers, which has no rounding errors. Returns the sum.
    double addWhole(double term) { return sum_ += term; }
    double get() const { return std::isfinite(sum_) ? sum_ + error_ : sum_; }

private:
    double sum_ = 0;
    double error_ = 0;
};

/// The lowest and highest of some values; NaN while there are none.
class Extremes {
public:
    /// Ignores NaN.
    void add(double value) {
        min_ = std::min(min_, value);
        max_ = std::max(max_, value);
    }
    double getMin() const { return min_ <= max_ ? min_ : notANumber; }
    double getMax() const { return min_ <= max_ ? max_ : notANumber; }
    /// Takes back the rounding that has carried a mean past the extremes.
    double confine(double mean) const { return min_ <= max_ ? std::clamp(mean, min_, max_) : mean; }

private:
    double min_ = std::numeric_limits<double>::infinity();
    double max_ = -std::numeric_limits<double>::infinity();
};

/// Sum, mean and spread of weighted values. The spread is updated around the running mean (Welford's method), so a
/// large offset does not cancel it.
class Moments {
public:
    void add(double value) { spread(value, 1, weight_.addWhole(1)); }
    /// The weight must be above zero.
    void add(double value, double weight) {
        weight_.add(weight);
        spread(value, weight, getWeight());
    }
    double getWeight() const { return weight_.get(); }
    double getSum() const { return sum_.get(); }
    double getSquaredSum() const { return getWeight() > 0 ? squaredDeviations_ + getSum() * getMean() : 0; }
    double getMean() const { return getWeight() > 0 ? getSum() / getWeight() : notANumber; }
    /// Divides by n - 1, for values without weights.
    double getSampleStddev() const { return getStddev(getWeight() - 1); }
    double getPopulationStddev() const { return getStddev(getWeight()); }

private:
    void spread(double value, double weight, double totalWeight) {
        sum_.add(weight * value);
        const double deviation = value - centre_;
        centre_ += deviation * (weight / totalWeight);
        squaredDeviations_ += weight * deviation * (value - centre_);
    }
    double getStddev(double divisor) const {
        return divisor > 0 ? std::sqrt(squaredDeviations_ / divisor) : notANumber;
    }

    CompensatedSum weight_;
    CompensatedSum sum_;
    double centre_ = 0;
    double squaredDeviations_ = 0;
};

}  // namespace tickwork::detail
