#include <tickwork/config/error.h>
#include <tickwork/embedding/simulation.h>
#include <tickwork/runner/result_files.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <exception>
#include <filesystem>
#include <optional>

#include "activity_writer.h"
#include "csv_writer.h"
#include "omnetpp_writers.h"
#include "result_paths.h"
#include "result_set.h"
#include "settings_id.h"
#include "trace_writer.h"
#include "vector_index.h"

namespace tickwork {

class ResultFiles::Writers final : LifecycleListener {
public:
    Writers(Simulation& simulation, const detail::ResultPaths& paths, const detail::ResultSet* studysSet);
    ~Writers() override;

    const std::string& getRunId() const { return stamp_.runId; }
    void commit(std::vector<std::string>& published);

private:
    /// Only runs of at least this length sync their files to disk. Syncing takes milliseconds, and a shorter run is
    /// cheap to repeat if the machine fails.
    static constexpr std::chrono::seconds shortestRunToSync{1};

    void lifecycleEvent(LifecycleEvent event) override;
    /// Runs one step of the commit, whose failure must not keep the other files from being saved.
    bool attempt(const auto& step);
    bool wouldReplaceAnything() const;
    bool wouldReplaceCompleteFile() const;
    void publish(detail::ResultWriter& writer, bool goesAside, std::vector<std::string>& published);

    Simulation& simulation_;
    Results& results_;
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    bool isUnderWay_ = false;
    std::optional<detail::ResultSet> ownSet_;
    const detail::ResultSet* set_;  ///< Null if no file has its default name.
    detail::RunStamp stamp_;
    std::optional<detail::TraceWriter> trace_;
    std::optional<detail::ActivityWriter> activities_;
    std::optional<detail::CsvWriter> csv_;
    std::optional<detail::VectorWriter> vectors_;
    std::optional<detail::ScalarWriter> scalars_;
    /// In the order of committing. The .sca file is last, so that it can tell of a failure in any other.
    std::vector<detail::ResultWriter*> all_;
    std::exception_ptr failure_;
};

ResultFiles::Writers::Writers(Simulation& simulation, const detail::ResultPaths& paths,
                              const detail::ResultSet* studysSet)
    : simulation_(simulation),
      results_(simulation.getResults()),
      set_(studysSet != nullptr && studysSet->covers(paths) ? studysSet : nullptr),
      stamp_(simulation.getConfig(), set_ != nullptr   ? set_->getSettingsId()
                                     : paths.setFolder ? detail::computeSettingsId(simulation.getConfig())
                                                       : "") {
    const Config& config = simulation.getConfig();
    const std::string header = paths.scalars || paths.vectors ? detail::formatRunHeader(config, stamp_) : "";
    if (paths.activities && simulation.getNetwork() != nullptr) {
        throw Error{"record-activities needs the ResultFiles to be made before the network is built"};
    }
    if (paths.trace) all_.push_back(&trace_.emplace(*paths.trace, simulation, stamp_));
    if (paths.activities) all_.push_back(&activities_.emplace(*paths.activities, config));
    if (paths.csv) all_.push_back(&csv_.emplace(*paths.csv, config, stamp_, results_));
    if (paths.vectors) all_.push_back(&vectors_.emplace(*paths.vectors, header, config));
    if (paths.scalars) all_.push_back(&scalars_.emplace(*paths.scalars, header, simulation, stamp_));

    // Most runs have no vectors, so a new .vec file is opened only for the first vector. That is safe if the .sca file
    // beside it is open: it holds the lock, and has shown that the folder can be written.
    if (scalars_) scalars_->open();
    const bool vectorsCanWait = vectors_ && scalars_ &&
                                detail::withoutExtension(*paths.vectors) == detail::withoutExtension(*paths.scalars) &&
                                ::access(paths.vectors->c_str(), F_OK) != 0;
    if (vectors_ && !vectorsCanWait) vectors_->open();
    if (csv_) csv_->open();
    if (trace_) trace_->open();
    if (activities_) activities_->open();
    if (set_ == nullptr && paths.setFolder) set_ = &ownSet_.emplace(config, paths, [&] { return std::vector{paths}; });

    simulation.addLifecycleListener(this);
    if (vectors_) results_.addVectorSink(*vectors_);
    if (csv_) results_.addVectorSink(*csv_);
    if (activities_) simulation.addLifecycleListener(&*activities_);
    if (trace_) simulation.addObserver(&*trace_);
    // This holds even with no sink: switching the .vec file off must not make the samples pile up in memory.
    if (results_.getVectorRetention() == VectorRetention::Automatic) results_.setVectorRetention(VectorRetention::None);
}

ResultFiles::Writers::~Writers() {
    if (vectors_) results_.removeVectorSink(*vectors_);
    if (csv_) results_.removeVectorSink(*csv_);
    if (trace_) simulation_.removeObserver(&*trace_);
}

void ResultFiles::Writers::lifecycleEvent(LifecycleEvent event) {
    if (event == LifecycleEvent::PostNetworkInitialize && set_ != nullptr) set_->beginRun();
    if (event == LifecycleEvent::SimulationResume) isUnderWay_ = true;
    if (event == LifecycleEvent::PostNetworkFinish) isUnderWay_ = false;
}

bool ResultFiles::Writers::attempt(const auto& step) {
    try {
        step();
        return true;
    } catch (const std::exception& error) {
        results_.markPartial(error.what());
        if (!failure_) failure_ = std::current_exception();
        return false;
    }
}

void ResultFiles::Writers::commit(std::vector<std::string>& published) {
    if (isUnderWay_) results_.markPartial("the files were committed before Simulation::finish()");
    if (results_.isPartial() && simulation_.getEventNumber() == 0 && wouldReplaceAnything()) return;
    if (scalars_ && vectors_ && vectors_->isEmpty()) scalars_->noteNoVectors();
    for (detail::ResultWriter* writer : all_) {
        attempt([&] {
            if (writer->getFailure()) std::rethrow_exception(writer->getFailure());
            writer->finish();
        });
    }
    std::vector<detail::ResultWriter*> valid;
    for (detail::ResultWriter* writer : all_) {
        const bool needsSeal = writer->getFile() != nullptr && !writer->isEmpty();
        if (!needsSeal || attempt([&] { writer->seal(results_.isPartial()); })) valid.push_back(writer);
    }
    bool hasRoom = false;
    attempt([&] { hasRoom = set_ == nullptr || set_->makeRoom(results_.isPartial()); });
    const bool goesAside = !hasRoom || (results_.isPartial() && wouldReplaceCompleteFile());
    for (detail::ResultWriter* writer : valid) attempt([&] { publish(*writer, goesAside, published); });
    std::reverse(published.begin(), published.end());
    if (failure_) std::rethrow_exception(failure_);
}

bool ResultFiles::Writers::wouldReplaceAnything() const {
    const auto isInTheWay = [](detail::ResultWriter* writer) {
        const std::string& path = writer->getLocation();
        const bool isStream = writer->getFile() != nullptr && writer->getFile()->isStream();
        return !isStream && (::access(path.c_str(), F_OK) == 0 ||
                             ::access(detail::insertBeforeExtension(path, detail::partialInfix).c_str(), F_OK) == 0);
    };
    return (set_ != nullptr && set_->hasOldSet()) || std::any_of(all_.begin(), all_.end(), isInTheWay);
}

bool ResultFiles::Writers::wouldReplaceCompleteFile() const {
    return std::any_of(all_.begin(), all_.end(), [](detail::ResultWriter* writer) {
        const os::PendingFile* file = writer->getFile();
        if (file == nullptr || file->isStream() || ::access(file->getTarget().c_str(), F_OK) != 0) return false;
        const std::optional<detail::FileStamp> stamp = detail::FileStamp::read(file->getTarget());
        return !stamp || !stamp->isPartial;
    });
}

/// Also removes what earlier runs left and this one supersedes, so that no file can be mistaken for this run's.
void ResultFiles::Writers::publish(detail::ResultWriter& writer, bool goesAside, std::vector<std::string>& published) {
    const std::string aside = detail::insertBeforeExtension(writer.getLocation(), detail::partialInfix);
    const bool isForVectors = vectors_ && &writer == &*vectors_;
    if (::unlink(aside.c_str()) == 0 && isForVectors) ::unlink(detail::nameVectorIndex(aside).c_str());
    os::PendingFile* file = writer.getFile();
    if (file == nullptr) return;

    const bool replacesVectors = isForVectors && !file->isStream() && !goesAside;
    if (replacesVectors) ::unlink(detail::nameVectorIndex(writer.getLocation()).c_str());
    if (writer.isEmpty()) {
        if (replacesVectors) std::filesystem::remove(file->getTarget());
        return;
    }
    const bool isDurable = std::chrono::steady_clock::now() - start_ >= shortestRunToSync;
    file->publish(isDurable, goesAside ? aside : "");
    const bool hasOtherName = goesAside && !file->isStream();
    published.push_back(detail::insertBeforeExtension(file->getPath(), hasOtherName ? detail::partialInfix : ""));
    if (isForVectors && vectors_->hasEmptyVector() && !file->isStream()) {
        detail::writeVectorIndex(goesAside ? aside : writer.getLocation());
    }
}

ResultFiles::ResultFiles(Simulation& simulation, std::string_view suffix) : ResultFiles(simulation, suffix, nullptr) {}

ResultFiles::ResultFiles(Simulation& simulation, std::string_view suffix, const detail::ResultSet* studysSet)
    : writers_(std::make_unique<Writers>(simulation, detail::ResultPaths{simulation.getConfig(), suffix}, studysSet)),
      runId_(writers_->getRunId()) {}

ResultFiles::~ResultFiles() = default;

void ResultFiles::commit() {
    const std::unique_ptr<Writers> writers = std::move(writers_);
    if (!writers) throw Error{"the result files have been committed already"};
    writers->commit(paths_);
}

}  // namespace tickwork
