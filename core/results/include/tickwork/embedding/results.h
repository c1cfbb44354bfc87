#pragma once

#include <tickwork/config/config.h>
#include <tickwork/embedding/result_data.h>

#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace tickwork {

namespace detail {
class Pools;
class ResultIndex;
class ResultCollection;
class SavedResults;
class VectorHistory;
}  // namespace detail

/// Receives vectors while they are recorded. Partitions call it from their own threads, at the same time.
class VectorSink {
public:
    virtual ~VectorSink() = default;
    /// The batches of one vector come in order. A vector with no samples comes as an empty batch.
    virtual void write(const VectorBatch& batch) = 0;
};

/// How much of each vector stays in memory.
enum class VectorRetention {
    Automatic,  ///< All, unless a sink takes the vectors: then None.
    All,
    Thinned,  ///< Enough for a plot, in bounded memory. See VectorResult::thin().
    None,
};

/// The results of one simulation, in memory. They are complete after Simulation::finish().
///
/// Recording is thread-safe. Read and set up only while nothing records.
class Results {
public:
    explicit Results(const Config& config);
    ~Results();

    /// Does nothing if `scalar-recording` is off for this scalar.
    void recordScalar(std::string_view modulePath, std::string_view name, double value, std::string_view unit = {});
    /// Honours `scalar-recording` and `bin-recording`.
    void recordHistogram(std::string_view modulePath, HistogramResult histogram);
    /// Continues the vector of that module and name. What a sink throws marks the results as partial, and is passed on.
    void recordVector(const VectorBatch& batch);
    /// Says that the run did not reach its end. The first reason stays.
    void markPartial(std::string reason);
    /// Adds what another process recorded for its share of the same run.
    void merge(ResultData other);

    // Reading. An unknown name is an error that suggests the nearest. Of two results with one name, the later counts.
    double getScalar(std::string_view modulePath, std::string_view name) const;
    bool hasScalar(std::string_view modulePath, std::string_view name) const;
    const HistogramResult& getHistogram(std::string_view modulePath, std::string_view name) const;
    const VectorResult& getVector(std::string_view modulePath, std::string_view name) const;
    bool isPartial() const { return data_.partialReason.has_value(); }
    const ResultData& getData() const;

    /// The sink must stay alive until it is removed.
    void addVectorSink(VectorSink& sink);
    void removeVectorSink(VectorSink& sink);
    VectorRetention getVectorRetention() const { return retention_; }
    void setVectorRetention(VectorRetention retention) { retention_ = retention; }

    /// Lets a vector's buffer grow, unless all buffers together would then pass `output-vectors-memory-limit`.
    bool reserveBuffer(std::size_t bytes);
    void releaseBuffer(std::size_t bytes) { bufferedBytes_ -= bytes; }

private:
    friend class detail::Pools;
    friend class detail::ResultCollection;
    friend class detail::SavedResults;

    bool isSwitchedOn(const Option& option, std::string_view modulePath, std::string_view name) const;
    template <class Result>
    const Result& getNamed(std::vector<Result> ModuleResults::*list, std::string_view kind, std::string_view modulePath,
                           std::string_view name) const;
    ModuleResults& resultsOf(std::string_view modulePath);
    void retain(const VectorBatch& whole);

    Config config_;
    mutable std::mutex mutex_;
    ResultData data_;
    std::unique_ptr<detail::ResultIndex> index_;
    std::unique_ptr<detail::Pools> pools_;
    std::unique_ptr<detail::VectorHistory> history_;
    std::pair<const std::string, ModuleResults>* lastUsed_ = nullptr;
    std::vector<VectorSink*> sinks_;
    VectorRetention retention_ = VectorRetention::Automatic;
    bool hasDroppedVectors_ = false;
    bool isFirstProcess_ = true;
    bool isComplete_ = true;  ///< False while a simulation has yet to write some of the results.
    std::size_t bufferLimit_;
    std::atomic<std::size_t> bufferedBytes_ = 0;
};

}  // namespace tickwork
