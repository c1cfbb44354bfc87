#pragma once

// Teaches cereal the result types, for code that sends them inside messages of its own.

#include <tickwork/config/error.h>
#include <tickwork/embedding/result_data.h>

#include <cereal/archives/binary.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>

#include <sstream>

namespace tickwork {

template <class Archive>
void serialize(Archive& archive, ScalarResult& scalar) {
    archive(scalar.name, scalar.unit, scalar.value);
}

template <class Archive>
void serialize(Archive& archive, HistogramResult& h) {
    archive(h.name, h.unit, h.isWeighted, h.count, h.weight, h.squaredWeights, h.sum, h.squaredSum, h.mean, h.stddev,
            h.min, h.max, h.edges, h.bins, h.underflow, h.overflow);
}

template <class Archive>
void serialize(Archive& archive, VectorResult& vector) {
    auto size = static_cast<cereal::size_type>(vector.samples.size());
    archive(vector.name, vector.unit, vector.hasEventNumbers, vector.holdsValue, vector.count, size);
    vector.samples.resize(size);
    archive(cereal::binary_data(vector.samples.data(), size * sizeof(VectorSample)));
}

template <class Archive>
void serialize(Archive& archive, VectorBatch& batch) {
    archive(batch.modulePath, batch.vector, cereal::binary_data(&batch.endTime, sizeof batch.endTime));
}

template <class Archive>
void serialize(Archive& archive, ModuleResults& results) {
    archive(results.scalars, results.histograms, results.vectors);
}

template <class Archive>
void serialize(Archive& archive, ResultData& data) {
    archive(data.modules, data.partialReason);
}

namespace detail {

template <class T>
std::string resultsToBytes(const T& value) {
    std::ostringstream out;
    cereal::BinaryOutputArchive{out}(value);
    return std::move(out).str();
}

template <class T>
T resultsFromBytes(std::string_view bytes) {
    std::istringstream in{std::string{bytes}};
    T value;
    try {
        cereal::BinaryInputArchive{in}(value);
    } catch (const std::exception& error) {
        throw Error{fmt::format("the results from another process are cut short or damaged: {}", error.what())};
    }
    return value;
}

}  // namespace detail
}  // namespace tickwork
