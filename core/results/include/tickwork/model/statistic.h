#pragma once

#include <tickwork/detail/accumulators.h>
#include <tickwork/model/member.h>
#include <tickwork/model/module.h>
#include <tickwork/model/time.h>

#include <concepts>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace tickwork {

struct ScalarResult;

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
    bool pooled = false;       ///< Also summed up with the pooled ones of its name, and recorded under the network.
    /// The model does not read its figures. With its recording off, a value then costs one branch, and reading a figure
    /// is an error.
    bool onlyIfRecorded = false;
};

struct CounterOptions {
    std::string_view unit = {};  ///< Of what is counted, such as "B".
    bool vector = false;         ///< The count so far, at each add().
    bool pooled = false;
};

namespace detail {

enum class RecorderKind : std::uint8_t { Statistic, Level, Counter };
class Pools;
struct RecorderExtras;
struct Tally;

}  // namespace detail

/// A Statistic, Level or Counter, as `Simulation::find<Recorder>(path)` gives it.
///
/// `result-recording-modes` chooses among the modes below. `+vector,-sum` changes the declared ones, and `mean,p99`
/// replaces them. `all` adds the vector, the histogram and the percentiles, and `-` leaves none. A Counter has only
/// `count`, `rate` and `vector`, and ignores the others.
///
/// | Mode | For a Statistic | For a Level |
/// |---|---|---|
/// | `count`, `rate` | The samples, and those per second | The calls of set(), and those per second |
/// | `sum` | The sum | The integral over time |
/// | `mean`, `stddev` | The mean, and the deviation with n - 1 | Both, weighted by time |
/// | `timeavg` | The mean if each sample is held until the next | The mean over time |
/// | `min`, `max`, `last` | The extremes, and the last sample | The extremes, and the last value |
/// | `p50`, `p99.9`, any `pN` | The lowest value with N% of the samples at or below it | The same for N% of the time |
/// | `histogram` | The samples in each bin | The seconds in each bin |
/// | `vector` | Each sample with its time | Each set(), and the value that it started with |
///
/// Sums are kept without rounding, so the sum, mean and deviation are right to 15 digits wherever they fit a double. A
/// histogram without fixed bins finds up to 50 round ones that cover all values, with exact counts. Percentiles are
/// exact up to 2,048 distinct values. Beyond that the error is under 1.6%, while the values have one sign and span less
/// than nine decades. Neither grows with the run.
///
/// A sample exactly at the end of the warm-up counts. A Level carries its value across that instant. The first or
/// carried value counts for `min` and `max`, unless it is replaced at that very instant.
///
/// The figures are kept even with `statistic-recording = false`, so that this option cannot change what a model does.
class Recorder : public Member {
public:
    ~Recorder() override;

    std::string_view getUnit() const { return unit_; }
    std::string getTypeName() const override { return "double"; }
    /// False if the configuration leaves it nothing to record. These two are known from the module's build() on.
    bool isRecording() const { return isRecording_; }
    bool isPooled() const { return isPooled_; }

    /// The figures so far, named "count", "mean", "p99" and so on: the summary, and the percentiles that it records.
    std::vector<ScalarResult> getFigures() const;
    /// One of those, or any other percentile if it records some. An unknown name is an error.
    double getFigure(std::string_view name) const;
    /// The figures of its whole pool. Refused while partitions run side by side, and under MPI.
    ///
    /// A pool has the same bits under every scheduler and partitioning.
    /// - A pool of levels weighs each value by the time for which a member held it. So its `max` is the highest that
    ///   any one member had. A pool's `rate` and `total` refer to the whole run after the warm-up. No pool has a `last`
    ///   or a `vector`.
    /// - A pool records the modes that any member has, but percentiles, a histogram or a Statistic's `timeavg` only if
    ///   all members keep them. A statistic whose recording is off is no member.
    /// - Members that differ in kind, unit or bins are an error. So is a statistic of the network that has the pool's
    ///   name and is not pooled. If it is pooled, the pool's results take the place of its own.
    /// - A pool's memory does not grow with its members, but each module's own scalars stay in memory until the run
    ///   ends. For millions of short-lived modules, switch those off with `scalar-recording = false`.
    std::vector<ScalarResult> getPooledFigures() const;

protected:
    Recorder(Module* owner, std::string_view name, const StatisticOptions& options, detail::RecorderKind kind);

    void attach() override;
    void writeResults(Results& results) override;
    void saveState(StateWriter& out) const override;
    void restoreState(StateReader& in) override;
    /// For the destructors: saves the results of a statistic that goes before its module does.
    void writeIfDestroyedEarly() noexcept;
    double toNumber(Duration duration) {
        if (ticksPerUnit_ == 0) [[unlikely]] {
            findTicksPerUnit(duration);
        }
        return detail::toDouble(duration.ticks()) / ticksPerUnit_;
    }
    /// False during the warm-up. Throws in the module's constructor.
    bool isMeasuring(SimTime now) const {
        if (now >= start_) [[likely]] {
            return true;
        }
        if (!isAttached_) throwRecordedInConstructor();
        return false;
    }
    const detail::Summary& readSummary() const {
        if (isSkipped_) throwSkipped();
        bringUpToDate();
        return summary_;
    }
    /// A Carrier updates its statistics lazily, so it must catch up before they are read.
    void bringUpToDate() const {
        if (isOfCarrier_) catchUpCarrier();
    }
    detail::Tally makeTally() const;

private:
    friend class detail::Pools;

    /// As makeTally(), but without the value that is still being held.
    detail::Tally copyState() const;
    void catchUpCarrier() const;
    void findTicksPerUnit(Duration first);
    [[noreturn]] void throwRecordedInConstructor() const;
    [[noreturn]] void throwSkipped() const;
    /// Adds the value that is being held, for the time up to now.
    virtual void addPending(detail::Tally& /*tally*/) const {}

    detail::RecorderKind kind_;
    bool isAttached_ : 1 = false;
    bool isWritten_ : 1 = false;
    bool isOfCarrier_ : 1 = false;
    bool isRecording_ : 1 = true;
    bool isPooled_ : 1;
    bool isOnlyIfRecorded_ : 1;
    std::uint16_t modes_;
    std::string unit_;
    double ticksPerUnit_ = 0;  ///< Known from the first Duration on.

protected:
    // In this order, all that a Counter or a skipped Level touches lies within 64 bytes.
    detail::Summary summary_;
    SimTime start_ = SimTime::never();                ///< What comes before this is left out. Known once attached.
    std::unique_ptr<detail::RecorderExtras> extras_;  ///< Null while only the summary is recorded.
    bool isSkipped_ = false;                          ///< It is `onlyIfRecorded`, and is not recorded.
};

/// Summarises samples, such as the delay of each job. It records `name:count`, `name:sum`, `name:mean`, `name:stddev`,
/// `name:min` and `name:max`, and leaves out the samples from before the end of the warm-up.
class Statistic final : public Recorder {
public:
    Statistic(Module* owner, std::string_view name, const StatisticOptions& options = {});
    ~Statistic() override { writeIfDestroyedEarly(); }

    /// NaN stands for a missing value: it leaves a gap in the vector, and counts nowhere else.
    void record(double value) {
        if (!isSkipped_) take(value);
    }
    void record(std::integral auto value) { record(static_cast<double>(value)); }
    void record(Duration value) {
        if (!isSkipped_) take(toNumber(value));
    }

    // The figures so far. Those that too few samples leave undefined are NaN.
    std::int64_t getCount() const { return readSummary().count; }
    double getSum() const { return readSummary().moments.getSum(); }
    double getMean() const { return summary_.extremes.confine(readSummary().moments.getMean()); }
    double getStddev() const { return readSummary().moments.getSampleStddev(); }
    double getMin() const { return readSummary().extremes.getMin(); }
    double getMax() const { return readSummary().extremes.getMax(); }

private:
    std::size_t getObjectSize() const override { return Member::sizeOf(*this); }
    void take(double value);
    void addPending(detail::Tally& tally) const override;
};

/// Follows a value that stays until it is set again, such as the length of a queue. It starts at 0, and records
/// `name:timeavg`, `name:min` and `name:max` from the later of its creation and the end of the warm-up.
class Level final : public Recorder {
public:
    Level(Module* owner, std::string_view name, const StatisticOptions& options = {});
    ~Level() override { writeIfDestroyedEarly(); }

    /// The time for which the value is NaN is left out.
    void set(double value) {
        if (isSkipped_)
            value_ = value;
        else
            take(getOwner()->simTime(), value);
    }
    /// For a change that is noticed late. The time is no later than now, and no earlier than the last change.
    void setSince(SimTime time, double value) {
        if (isSkipped_)
            value_ = value;
        else
            takeLate(time, value);
    }
    void set(std::integral auto value) { set(static_cast<double>(value)); }
    void set(Duration value) { set(toNumber(value)); }
    /// From the last set() on, time counts this many times over, as an hour with nine staff counts for nine paid hours.
    /// The weight is kept between 1 and 2^40. A checkpoint does not hold it.
    void setWeight(std::int64_t weight) { weight_ = std::clamp<std::int64_t>(weight, 1, std::int64_t{1} << 40); }
    double get() const {
        bringUpToDate();
        return value_;
    }

    // The figures up to now. They are NaN during the warm-up, and the average is NaN until some time has passed.
    double getTimeAverage() const;
    double getMin() const { return getExtremes().getMin(); }
    double getMax() const { return getExtremes().getMax(); }

private:
    std::size_t getObjectSize() const override { return Member::sizeOf(*this); }
    void attach() override;
    void writeResults(Results& results) override;
    void saveState(StateWriter& out) const override;
    void restoreState(StateReader& in) override;
    void take(SimTime now, double value);
    void takeLate(SimTime time, double value);
    void addPending(detail::Tally& tally) const override;
    detail::Extremes getExtremes() const;
    void announceFirstValue();

    double value_ = 0;
    std::uint64_t weight_ = 1;
    SimTime heldSince_ = SimTime::never();
};

/// Counts things, such as lost packets or bytes. It records `name:count` and `name:rate`, per second, from the later of
/// its creation and the end of the warm-up.
class Counter final : public Recorder {
public:
    Counter(Module* owner, std::string_view name, const CounterOptions& options = {});
    ~Counter() override { writeIfDestroyedEarly(); }

    /// A negative amount is an error.
    template <class Amount = int>
    void add(Amount amount = 1) {
        addAt(getOwner()->simTime(), amount);
    }
    /// For what is noticed late. The time is no later than now, and no earlier than that of the last amount.
    template <class Amount = int>
    void addAt(SimTime time, Amount amount = 1) {
        static_assert(std::integral<Amount>, "a Counter counts whole numbers; a Statistic has a sum of any");
        if (!isMeasuring(time)) return;
        std::int64_t count = 0;
        if (__builtin_add_overflow(summary_.count, +amount, &count) || count < summary_.count || extras_) [[unlikely]] {
            return addUnusual(time, amount);
        }
        summary_.count = count;
    }

    std::string getTypeName() const override { return "int64_t"; }
    std::int64_t getCount() const { return readSummary().count; }
    /// NaN until some time has been measured.
    double getRate() const { return getFigure("rate"); }

private:
    std::size_t getObjectSize() const override { return Member::sizeOf(*this); }
    void addUnusual(SimTime time, Ticks amount);
};

}  // namespace tickwork
