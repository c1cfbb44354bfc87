#include <tickwork/config/error.h>
#include <tickwork/embedding/results.h>
#include <tickwork/model/module.h>

#include "pools.h"
#include "result_collection.h"
#include "result_index.h"
#include "vector_history.h"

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

}  // namespace

Results::Results(const Config& config)
    : config_(config),
      index_(std::make_unique<detail::ResultIndex>()),
      pools_(std::make_unique<detail::Pools>(*this)),
      history_(std::make_unique<detail::VectorHistory>()),
      bufferLimit_(readBufferLimit(config)) {}

Results::~Results() = default;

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
    retain(batch);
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

void Results::retain(const VectorBatch& whole) {
    const std::lock_guard lock{mutex_};
    const VectorResult& batch = whole.vector;
    const bool isDropped =
        retention_ == VectorRetention::None || (retention_ == VectorRetention::Automatic && !sinks_.empty());
    history_->note(whole, !isDropped && retention_ != VectorRetention::Thinned);
    if (isDropped) {
        hasDroppedVectors_ = true;
        return;
    }
    std::vector<VectorResult>& vectors = resultsOf(whole.modulePath).vectors;
    VectorResult* vector = index_->findLast(vectors, batch.name);
    if (vector == nullptr) {
        vector = &index_->append(vectors, batch);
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
    const detail::PoolSet theirPools = detail::Pools::takeFrom(other);
    for (auto& [path, theirs] : other.modules) {
        for (VectorResult& vector : theirs.vectors) recordVector({path, std::move(vector), true});
        if (theirs.scalars.empty() && theirs.histograms.empty()) continue;
        const std::lock_guard lock{mutex_};
        ModuleResults& ours = resultsOf(path);
        std::move(theirs.scalars.begin(), theirs.scalars.end(), std::back_inserter(ours.scalars));
        std::move(theirs.histograms.begin(), theirs.histograms.end(), std::back_inserter(ours.histograms));
    }
    pools_->merge(theirPools);
}

const ResultData& Results::getData() const {
    const std::lock_guard lock{mutex_};
    index_->sortVectors();
    return data_;
}

template <class Result>
const Result& Results::getNamed(std::vector<Result> ModuleResults::*list, std::string_view kind,
                                std::string_view modulePath, std::string_view name) const {
    const auto& modules = getData().modules;
    const std::lock_guard lock{mutex_};
    const auto module = modules.find(modulePath);
    const bool isKnown = module != modules.end();
    if (const Result* result = isKnown ? index_->findLast(module->second.*list, name) : nullptr) return *result;

    if (!isComplete_) {
        throw Error{fmt::format(
            "'{}' has no {} '{}' yet: a module's statistics enter the results after its finish() has returned, and "
            "pools "
            "after that of the network. Until then, ask the statistic itself with getFigures() or getPooledFigures()",
            modulePath, kind, name)};
    }
    std::vector<std::string> candidates;
    if (!isKnown) {
        for (const auto& entry : modules) candidates.push_back(entry.first);
        throw Error{fmt::format("no {} '{}': '{}' has no results{}", kind, name, modulePath,
                                suggestNames(modulePath, candidates))};
    }
    for (const Result& result : module->second.*list) candidates.push_back(result.name);
    throw Error{fmt::format("'{}' has recorded no {} '{}'{}", modulePath, kind, name, suggestNames(name, candidates))};
}

double Results::getScalar(std::string_view modulePath, std::string_view name) const {
    return getNamed(&ModuleResults::scalars, "scalar", modulePath, name).value;
}

bool Results::hasScalar(std::string_view modulePath, std::string_view name) const {
    const std::lock_guard lock{mutex_};
    const auto module = data_.modules.find(modulePath);
    return module != data_.modules.end() && index_->findLast(module->second.scalars, name) != nullptr;
}

const HistogramResult& Results::getHistogram(std::string_view modulePath, std::string_view name) const {
    return getNamed(&ModuleResults::histograms, "histogram", modulePath, name);
}

const VectorResult& Results::getVector(std::string_view modulePath, std::string_view name) const {
    if (hasDroppedVectors_) {
        throw Error{fmt::format(
            "vector '{}' of '{}' was not kept in memory; call setVectorRetention(VectorRetention::All) before the run",
            name, modulePath)};
    }
    return getNamed(&ModuleResults::vectors, "vector", modulePath, name);
}

void Results::addVectorSink(VectorSink& sink) { sinks_.push_back(&sink); }

void Results::removeVectorSink(VectorSink& sink) { std::erase(sinks_, &sink); }

bool Results::reserveBuffer(std::size_t bytes) {
    if (bufferedBytes_.fetch_add(bytes) + bytes <= bufferLimit_) return true;
    releaseBuffer(bytes);
    return false;
}

void detail::ResultCollection::onClosed(Module& module) {
    module.forEachMember([this](Member& member) { Members::writeResults(member, results_); });
}

void detail::ResultCollection::complete(const Module& network) {
    results_.isComplete_ = true;
    results_.pools_->writeAll(network);
}

void Module::recordScalar(std::string_view name, double value, std::string_view unit) {
    detail::partitionOf(*this).noteChange();
    detail::resultsOf(*this).recordScalar(getFullPath(), name, value, unit);
}

}  // namespace tickwork
