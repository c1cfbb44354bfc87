#include "vector_recorder.h"

#include <tickwork/model/module.h>

#include "result_collection.h"

#include <algorithm>
#include <utility>

namespace tickwork::detail {
namespace {

const Option vectorRecordingOption{{.name = "vector-recording",
                                    .type = OptionType::Bool,
                                    .defaultValue = "true",
                                    .doc = "Whether a vector is recorded, as in **.delay:vector.",
                                    .perObject = true,
                                    .isAlwaysRead = true}};
const Option vectorIntervalsOption{{.name = "vector-recording-intervals",
                                    .type = OptionType::Custom,
                                    .doc = "When a vector is recorded, as in ..1s, 5s..6s, 1min..",
                                    .perObject = true}};
const Option vectorEventNumbersOption{{.name = "vector-record-eventnumbers",
                                       .type = OptionType::Bool,
                                       .defaultValue = "true",
                                       .doc = "Whether samples carry event numbers. In a parallel run they never do.",
                                       .perObject = true}};
const Option vectorEmptyOption{{.name = "vector-record-empty",
                                .type = OptionType::Bool,
                                .defaultValue = "true",
                                .doc = "Whether a vector with no samples appears in the results.",
                                .perObject = true}};
const Option vectorBufferOption{{.name = "vector-buffer",
                                 .type = OptionType::Double,
                                 .defaultValue = "32KiB",
                                 .doc = "How much one vector buffers before it is written.",
                                 .unit = "B",
                                 .perObject = true}};

}  // namespace

std::unique_ptr<VectorRecorder> VectorRecorder::make(const Member& statistic, const std::string& unit,
                                                     bool holdsValue) {
    const std::string path = statistic.getFullPath() + ":vector";
    if (!*partitionOf(*statistic.getOwner()).getRun().config.getBool(vectorRecordingOption, path)) return nullptr;
    return std::make_unique<VectorRecorder>(statistic, unit, holdsValue, path);
}

VectorRecorder::VectorRecorder(const Member& statistic, const std::string& unit, bool holdsValue,
                               const std::string& path)
    : owner_(*statistic.getOwner()), results_(resultsOf(owner_)), unit_(unit) {
    const Config& config = partitionOf(owner_).getRun().config;
    intervals_ = {config, vectorIntervalsOption, path};
    maxBufferBytes_ = static_cast<std::size_t>(std::clamp(*config.getDouble(vectorBufferOption, path), 0.0, 1e15));
    recordsEmpty_ = *config.getBool(vectorEmptyOption, path);
    batch_.modulePath = owner_.getFullPath();
    batch_.vector.name = fmt::format("{}:vector", statistic.getName());
    batch_.vector.hasEventNumbers = *config.getBool(vectorEventNumbersOption, path);
    batch_.vector.holdsValue = holdsValue;
}

void VectorRecorder::makeRoom() {
    std::vector<VectorSample>& samples = batch_.vector.samples;
    const std::size_t bytes = samples.size() * sizeof(VectorSample);
    if (samples.empty()) {
        samples.reserve(smallestBuffer);
    } else if (2 * bytes <= maxBufferBytes_ && results_.reserveBuffer(bytes)) {
        reservedBytes_ += bytes;
        samples.reserve(2 * samples.size());
    } else {
        flush();
    }
}

void VectorRecorder::flush() {
    VectorResult& vector = batch_.vector;
    // Partitions count their events separately, so the numbers would depend on the partitioning. A vector that filled
    // its buffer before the network was split has the column already.
    const bool isSplit = partitionOf(owner_).getRun().isSplit();
    if (!std::exchange(hasFlushed_, true)) {
        vector.unit = unit_;
        if (isSplit) vector.hasEventNumbers = false;
    }
    if (!vector.hasEventNumbers || isSplit) {
        for (VectorSample& sample : vector.samples) sample.eventNumber = 0;
    }
    vector.count = static_cast<std::int64_t>(vector.samples.size());
    try {
        results_.recordVector(batch_);
    } catch (...) {
        vector.samples.clear();  // the other sinks have them
        throw;
    }
    vector.samples.clear();
}

void VectorRecorder::close() {
    results_.releaseBuffer(std::exchange(reservedBytes_, 0));
    if (batch_.vector.samples.empty() && !hasFlushed_ && !recordsEmpty_) return;
    batch_.isLast = true;
    batch_.endTime = owner_.simTime();
    try {
        flush();
    } catch (const std::exception& error) {
        results_.markPartial(error.what());
    }
}

}  // namespace tickwork::detail
