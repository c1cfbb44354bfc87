#include <tickwork/config/error.h>
#include <tickwork/embedding/results.h>
#include <tickwork/model/module.h>

#include "run_context.h"

#include <algorithm>
#include <iterator>

namespace tickwork {
namespace {

const Option scalarRecordingOption{{.name = "scalar-recording",
                                    .type = OptionType::Bool,
                                    .defaultValue = "true",
                                    .doc = "Whether a scalar or histogram is recorded, as in **.delay:mean.",
                                    .perObject = true}};
const Option binRecordingOption{{.name = "bin-recording",
                                 .type = OptionType::Bool,
                                 .defaultValue = "true",
                                 .doc = "Whether a histogram keeps its bins, or only its summary.",
                                 .perObject = true}};
const Option vectorMemoryOption{{.name = "output-vectors-memory-limit",
                                 .type = OptionType::Double,
                                 .defaultValue = "16MiB",
                                 .doc = "How much all vectors together buffer before they are written.",
                                 .unit = "B"}};

std::size_t readBufferLimit(const Config& config) {
    constexpr std::size_t unlessSet = 16 << 20;  // spares a small simulation the evaluation of the default
    if (!config.isSetAnywhere(vectorMemoryOption)) return unlessSet;
    return static_cast<std::size_t>(std::clamp(*config.getDouble(vectorMemoryOption), 0.0, 1e15));
}

template <class List>
auto* findLastNamed(List& results, std::string_view name) {
    const auto found = std::find_if(results.rbegin(), results.rend(), [&](const auto& r) { return r.name == name; });
    return found == results.rend() ? nullptr : &*found;
}

template <class Result>
const Result& getNamedResult(const ResultData& data, std::vector<Result> ModuleResults::*list, std::string_view kind,
                             std::string_view modulePath, std::string_view name) {
    std::vector<std::string> candidates;
    const auto module = data.modules.find(modulePath);
    if (module == data.modules.end()) {
        for (const auto& entry : data.modules) candidates.push_back(entry.first);
        throw Error{fmt::format("no {} '{}': '{}' has no results, which are complete only after finish(){}", kind, name,
                                modulePath, suggestNames(modulePath, candidates))};
    }
    if (const Result* result = findLastNamed(module->second.*list, name)) return *result;
    for (const Result& result : module->second.*list) candidates.push_back(result.name);
    throw Error{fmt::format("'{}' has recorded no {} '{}'{}", modulePath, kind, name, suggestNames(name, candidates))};
}

}  // namespace

Results::Results(const Config& config) : config_(config), bufferLimit_(readBufferLimit(config)) {}

bool Results::isSwitchedOn(const Option& option, std::string_view modulePath, std::string_view name) const {
    return !config_.isSetAnywhere(option) || *config_.getBool(option, fmt::format("{}.{}", modulePath, name));
}

ModuleResults& Results::resultsOf(std::string_view modulePath) {
    if (lastUsed_ == nullptr || lastUsed_->first != modulePath) {
        lastUsed_ = &*data_.modules.try_emplace(data_.modules.end(), std::string{modulePath});
    }
    return lastUsed_->second;
}

void Results::recordScalar(std::string_view modulePath, std::string_view name, double value, std::string_view unit) {
    if (!isSwitchedOn(scalarRecordingOption, modulePath, name)) return;
    const std::lock_guard lock{mutex_};
    resultsOf(modulePath).scalars.push_back({std::string{name}, std::string{unit}, value});
}

void Results::recordHistogram(std::string_view modulePath, HistogramResult histogram) {
    if (!isSwitchedOn(scalarRecordingOption, modulePath, histogram.name)) return;
    if (!isSwitchedOn(binRecordingOption, modulePath, histogram.name)) {
        histogram.edges.clear();
        histogram.bins.clear();
        histogram.underflow = histogram.overflow = 0;
    }
    const std::lock_guard lock{mutex_};
    resultsOf(modulePath).histograms.push_back(std::move(histogram));
}

void Results::recordVector(const VectorBatch& batch) {
    retain(batch.modulePath, batch.vector);
    std::exception_ptr failure;
    for (VectorSink* sink : sinks_) {
        try {
            sink->write(batch);
        } catch (const std::exception& error) {
            markPartial(error.what());
            failure = std::current_exception();
        }
    }
    if (failure) std::rethrow_exception(failure);
}

void Results::retain(std::string_view modulePath, const VectorResult& batch) {
    const std::lock_guard lock{mutex_};
    if (retention_ == VectorRetention::None || (retention_ == VectorRetention::Automatic && !sinks_.empty())) {
        hasDroppedVectors_ = true;
        return;
    }
    std::vector<VectorResult>& vectors = resultsOf(modulePath).vectors;
    VectorResult* vector = findLastNamed(vectors, batch.name);
    if (vector == nullptr) {
        // By name, because the order of first batches depends on how the buffers' memory happened to be shared.
        const auto later = [&](const VectorResult& other) { return NaturalOrder{}(batch.name, other.name); };
        vector = &*vectors.insert(std::find_if(vectors.begin(), vectors.end(), later), batch);
    } else {
        vector->count += batch.count;
        vector->samples.insert(vector->samples.end(), batch.samples.begin(), batch.samples.end());
    }
    if (retention_ == VectorRetention::Thinned && vector->samples.size() > VectorResult::thinnedSize) vector->thin();
}

void Results::markPartial(std::string reason) {
    const std::lock_guard lock{mutex_};
    if (!data_.partialReason) data_.partialReason = std::move(reason);
}

void Results::merge(ResultData other) {
    if (other.partialReason) markPartial(std::move(*other.partialReason));
    for (auto& [path, theirs] : other.modules) {
        for (VectorResult& vector : theirs.vectors) recordVector({path, std::move(vector)});
        if (theirs.scalars.empty() && theirs.histograms.empty()) continue;
        const std::lock_guard lock{mutex_};
        ModuleResults& ours = resultsOf(path);
        std::move(theirs.scalars.begin(), theirs.scalars.end(), std::back_inserter(ours.scalars));
        std::move(theirs.histograms.begin(), theirs.histograms.end(), std::back_inserter(ours.histograms));
    }
}

double Results::getScalar(std::string_view modulePath, std::string_view name) const {
    return getNamedResult(data_, &ModuleResults::scalars, "scalar", modulePath, name).value;
}

bool Results::hasScalar(std::string_view modulePath, std::string_view name) const {
    const auto module = data_.modules.find(modulePath);
    return module != data_.modules.end() && findLastNamed(module->second.scalars, name) != nullptr;
}

const HistogramResult& Results::getHistogram(std::string_view modulePath, std::string_view name) const {
    return getNamedResult(data_, &ModuleResults::histograms, "histogram", modulePath, name);
}

const VectorResult& Results::getVector(std::string_view modulePath, std::string_view name) const {
    if (hasDroppedVectors_) {
        throw Error{fmt::format(
            "vector '{}' of '{}' was not kept in memory; call setVectorRetention(VectorRetention::All) before the run",
            name, modulePath)};
    }
    return getNamedResult(data_, &ModuleResults::vectors, "vector", modulePath, name);
}

void Results::addVectorSink(VectorSink& sink) { sinks_.push_back(&sink); }

void Results::removeVectorSink(VectorSink& sink) { std::erase(sinks_, &sink); }

bool Results::reserveBuffer(std::size_t bytes) {
    if (bufferedBytes_.fetch_add(bytes) + bytes <= bufferLimit_) return true;
    releaseBuffer(bytes);
    return false;
}

void Module::recordScalar(std::string_view name, double value, std::string_view unit) {
    detail::agendaOf(*this).getRun().results->recordScalar(getFullPath(), name, value, unit);
}

}  // namespace tickwork
