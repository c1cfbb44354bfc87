#include <tickwork/config/error.h>
#include <tickwork/embedding/simulation.h>
#include <tickwork/runner/result_files.h>
#include <unistd.h>

#include <algorithm>
#include <exception>
#include <optional>

#include "results/csv_writer.h"
#include "results/omnetpp_writers.h"
#include "results/result_paths.h"
#include "results/trace_writer.h"

namespace tickwork {

class ResultFiles::Writers {
public:
    Writers(Simulation& simulation, std::string_view suffix);
    Writers(const Writers&) = delete;
    Writers& operator=(const Writers&) = delete;
    ~Writers();

    void commit(std::vector<std::string>& published);

private:
    /// Runs one step of the commit, whose failure must not keep the other files from being saved.
    bool attempt(const auto& step);
    bool wouldReplaceCompleteFile() const;
    void publish(detail::ResultWriter& writer, bool goesAside, std::vector<std::string>& published);

    Simulation& simulation_;
    Results& results_;
    std::optional<detail::TraceWriter> trace_;
    std::optional<detail::CsvWriter> csv_;
    std::optional<detail::VectorWriter> vectors_;
    std::optional<detail::ScalarWriter> scalars_;
    /// In the order of committing. The .sca file is last, so that it can tell of a failure in any other.
    std::vector<detail::ResultWriter*> all_;
    std::exception_ptr failure_;
};

ResultFiles::Writers::Writers(Simulation& simulation, std::string_view suffix)
    : simulation_(simulation), results_(simulation.getResults()) {
    const Config& config = simulation.getConfig();
    const detail::ResultPaths paths{config, suffix};
    const std::string header = paths.scalars || paths.vectors ? detail::formatRunHeader(config) : "";
    if (paths.trace) all_.push_back(&trace_.emplace(*paths.trace, simulation));
    if (paths.csv) all_.push_back(&csv_.emplace(*paths.csv, config, results_));
    if (paths.vectors) all_.push_back(&vectors_.emplace(*paths.vectors, header, config));
    if (paths.scalars) all_.push_back(&scalars_.emplace(*paths.scalars, header, simulation));

    // Most runs have no vectors. A new .vec file can wait for the first if the .sca file beside it holds the lock and
    // has shown that the folder takes files.
    if (scalars_) scalars_->open();
    const bool vectorsCanWait = vectors_ && scalars_ &&
                                detail::withoutExtension(*paths.vectors) == detail::withoutExtension(*paths.scalars) &&
                                ::access(paths.vectors->c_str(), F_OK) != 0;
    if (vectors_ && !vectorsCanWait) vectors_->open();
    if (csv_) csv_->open();
    if (trace_) trace_->open();

    if (vectors_) results_.addVectorSink(*vectors_);
    if (csv_) results_.addVectorSink(*csv_);
    if (trace_) simulation.addObserver(&*trace_);
    // Also with no sink: switching the .vec file off must not fill the memory in its place.
    if (results_.getVectorRetention() == VectorRetention::Automatic) results_.setVectorRetention(VectorRetention::None);
}

ResultFiles::Writers::~Writers() {
    if (vectors_) results_.removeVectorSink(*vectors_);
    if (csv_) results_.removeVectorSink(*csv_);
    if (trace_) simulation_.removeObserver(&*trace_);
}

bool ResultFiles::Writers::attempt(const auto& step) {
    try {
        step();
        return true;
    } catch (const Error& error) {
        results_.markPartial(error.what());
        if (!failure_) failure_ = std::current_exception();
        return false;
    }
}

void ResultFiles::Writers::commit(std::vector<std::string>& published) {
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
    const bool goesAside = results_.isPartial() && wouldReplaceCompleteFile();
    for (detail::ResultWriter* writer : valid) attempt([&] { publish(*writer, goesAside, published); });
    std::reverse(published.begin(), published.end());
    if (failure_) std::rethrow_exception(failure_);
}

bool ResultFiles::Writers::wouldReplaceCompleteFile() const {
    return std::any_of(all_.begin(), all_.end(), [](detail::ResultWriter* writer) {
        const detail::PendingFile* file = writer->getFile();
        return file != nullptr && file->hasPredecessor() &&
               file->peekAtPredecessor().find(writer->getPartialMark()) == std::string::npos;
    });
}

/// Also removes what earlier runs left and this one supersedes, so that no file can be mistaken for this run's.
void ResultFiles::Writers::publish(detail::ResultWriter& writer, bool goesAside, std::vector<std::string>& published) {
    const std::string aside = detail::insertBeforeExtension(writer.getPath(), ".partial");
    detail::PendingFile* file = writer.getFile();
    ::unlink(aside.c_str());
    if (file == nullptr) return;

    if (vectors_ && &writer == &*vectors_) {
        const std::string index = fmt::format("{}.vci", detail::withoutExtension(goesAside ? aside : writer.getPath()));
        ::unlink(index.c_str());
    }
    if (!writer.isEmpty()) {
        published.push_back(file->publish(goesAside ? aside : ""));
    } else if (!goesAside) {
        file->removePredecessor();
    }
}

ResultFiles::ResultFiles(Simulation& simulation, std::string_view suffix)
    : writers_(std::make_unique<Writers>(simulation, suffix)) {}

ResultFiles::~ResultFiles() = default;

void ResultFiles::commit() {
    const std::unique_ptr<Writers> writers = std::move(writers_);
    if (!writers) throw Error{"the result files have been committed already"};
    writers->commit(paths_);
}

}  // namespace tickwork
