#pragma once

#include <tickwork/detail/accumulators.h>
#include <tickwork/model/member.h>
#include <tickwork/model/time.h>

#include <concepts>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace tickwork {

/// `count` bins of equal width from `lower` to `upper`.
struct Bins {
    double lower = 0;
    double upper = 0;
    int count = 0;
};

/// What a Statistic or Level records besides its summary, unless `result-recording-modes` says otherwise.
struct StatisticOptions {
    std::string_view unit = {};  ///< A Duration is recorded in this unit, or in seconds if there is none.
    bool vector = false;         ///< Every value with its time.
    bool histogram = false;
    bool percentiles = false;  ///< p50, p90, p95 and p99.
    Bins bins = {};            ///< Implies `histogram`. Without them, a histogram finds its own range.
};

namespace detail {

struct RecorderExtras;

/// What Statistic and Level share: the options, the summary, and the writing of results.
class Recorder : public Member {
public:
    ~Recorder() override;

    std::string_view getUnit() const { return unit_; }
    std::string getTypeName() const override { return "double"; }

protected:
    /// All that a result can be made from.
    struct Summary {
        Moments moments;
        Extremes extremes;
        std::int64_t count = 0;
        double last = notANumber;
    };

    Recorder(Module* owner, std::string_view name, const StatisticOptions& options, bool isLevel);

    void attach() override;
    void writeResults(Results& results) override;
    /// For the destructors: saves the results of a statistic that goes before its module does.
    void writeIfDestroyedEarly() noexcept;
    double toNumber(Duration duration);

    SimTime start_ = SimTime::never();  ///< What comes before this is left out. Known once attached.
    Summary summary_;
    std::unique_ptr<RecorderExtras> extras_;  ///< Null while only the summary is recorded.
    bool isAttached_ = false;

private:
    void writeScalars(Results& results, const std::string& modulePath) const;
    void writeDistribution(Results& results, const std::string& modulePath) const;

    bool isWritten_ = false;
    bool isLevel_;
    std::uint16_t modes_;
    std::string unit_;
    double ticksPerUnit_ = 0;  ///< Known from the first Duration on.
};

}  // namespace detail

/// Summarises samples, such as the delay of each job. It records `name:count`, `name:sum`, `name:mean`, `name:stddev`,
/// `name:min` and `name:max`, and leaves out the samples from before the end of the warm-up.
class Statistic final : public detail::Recorder {
public:
    Statistic(Module* owner, std::string_view name, const StatisticOptions& options = {});
    ~Statistic() override { writeIfDestroyedEarly(); }

    /// NaN stands for a missing value: it leaves a gap in the vector, and counts nowhere else.
    void record(double value);
    void record(std::integral auto value) { record(static_cast<double>(value)); }
    void record(Duration value) { record(toNumber(value)); }

    // The figures so far. Those that too few samples leave undefined are NaN.
    std::int64_t getCount() const { return summary_.count; }
    double getSum() const { return summary_.moments.getSum(); }
    double getMean() const { return summary_.extremes.confine(summary_.moments.getMean()); }
    double getStddev() const { return summary_.moments.getSampleStddev(); }
    double getMin() const { return summary_.extremes.getMin(); }
    double getMax() const { return summary_.extremes.getMax(); }
};

/// Follows a value that stays until it is set again, such as the length of a queue. It starts at 0, and records
/// `name:timeavg`, `name:min` and `name:max` from the later of its creation and the end of the warm-up.
class Level final : public detail::Recorder {
public:
    Level(Module* owner, std::string_view name, const StatisticOptions& options = {});
    ~Level() override { writeIfDestroyedEarly(); }

    /// The time for which the value is NaN is left out.
    void set(double value);
    void set(std::integral auto value) { set(static_cast<double>(value)); }
    void set(Duration value) { set(toNumber(value)); }
    double get() const { return value_; }

    // The figures up to now. They are NaN during the warm-up, and the average is NaN until some time has passed.
    double getTimeAverage() const;
    double getMin() const { return summarize().extremes.getMin(); }
    double getMax() const { return summarize().extremes.getMax(); }

private:
    void attach() override;
    void writeResults(Results& results) override;
    Summary summarize() const;
    void holdUntil(SimTime now);

    double value_ = 0;
    SimTime heldSince_ = SimTime::never();
};

}  // namespace tickwork
