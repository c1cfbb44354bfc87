#pragma once

#include <tickwork/embedding/results.h>
#include <tickwork/extension/time_intervals.h>
#include <tickwork/model/module.h>

#include <memory>

namespace tickwork::detail {

/// Collects the samples of one vector and hands them to the Results in batches. It belongs to its module's thread.
class VectorRecorder {
public:
    /// Null if `vector-recording` is off for it. `unit` must outlive it.
    static std::unique_ptr<VectorRecorder> make(const Member& statistic, const std::string& unit, bool holdsValue);

    VectorRecorder(const Member& statistic, const std::string& unit, bool holdsValue, const std::string& path);

    void add(SimTime time, double value) {
        if (!intervals_.contains(time)) return;
        std::vector<VectorSample>& samples = batch_.vector.samples;
        if (samples.size() == samples.capacity()) makeRoom();
        samples.push_back({time, value, static_cast<std::int64_t>(owner_.getEventNumber())});
    }
    /// Hands over the rest. An error of a sink does not come out: it has marked the results as partial.
    void close();

    void save(StateWriter& out) const;
    void restore(StateReader& in);

private:
    /// Every vector gets this much, whatever the limits say.
    static constexpr std::size_t smallestBuffer = 8;

    void makeRoom();
    void flush();

    const Module& owner_;
    Results& results_;
    const std::string& unit_;
    TimeIntervals intervals_;
    VectorBatch batch_;
    std::size_t maxBufferBytes_;
    std::size_t reservedBytes_ = 0;
    bool recordsEmpty_;
    bool hasFlushed_ = false;
};

}  // namespace tickwork::detail
