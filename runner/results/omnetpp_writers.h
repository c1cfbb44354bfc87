#pragma once

#include <tickwork/config/config.h>
#include <tickwork/config/value.h>
#include <tickwork/embedding/results.h>

#include <map>
#include <set>
#include <string>
#include <utility>

#include "result_writer.h"
#include "stamps.h"

namespace tickwork {

class Module;
class Simulation;

namespace detail {

/// The lines that start both of a run's files.
std::string formatRunHeader(const Config& run, const RunStamp& stamp);

/// A file in version 3 of OMNeT++'s formats. Its header has the attribute `status`, which seal() overwrites in place.
/// A stream cannot be overwritten, so there the status follows.
class OmnetppWriter : public ResultWriter {
public:
    void seal(bool isPartial) override;

protected:
    OmnetppWriter(std::string path, const std::string& header, const Config& config, const Option& precision);

    int digits_ = 0;

private:
    std::size_t statusOffset_;
};

/// The .sca file.
class ScalarWriter final : public OmnetppWriter {
public:
    ScalarWriter(std::string path, const std::string& header, Simulation& simulation, const RunStamp& stamp);

    /// Before finish(): vectors were asked for and there are none, so no .vec file is missing.
    void noteNoVectors() { hasNoVectors_ = true; }

    void finish() override;

private:
    void addInputFiles(const Module& network);
    void noteFilesIn(const Value& value);
    void addParameters(const Module& module);
    void addHistogram(std::string_view modulePath, const HistogramResult& histogram);

    const Simulation& simulation_;
    std::string lines_;
    bool hasNoVectors_ = false;
    bool hasSettingsId_;                               ///< In its header.
    std::map<std::string, std::string> inputDigests_;  ///< By absolute path.
    std::set<std::string> textsOfParameters_;
};

/// The .vec file.
class VectorWriter final : public OmnetppWriter, public VectorSink {
public:
    VectorWriter(std::string path, const std::string& header, const Config& config);

    void write(const VectorBatch& batch) override;
    void finish() override;
    bool isEmpty() const override { return vectorCount_ == 0; }
    /// After finish().
    bool hasEmptyVector() const { return hasEmptyVector_; }

private:
    struct Known {
        std::size_t id;
        std::string declaration;  ///< Empty once it is written.
    };

    Known& lookUp(const VectorBatch& batch);
    void writeSamples(const VectorBatch& batch, Known& known);
    void declareEmptyOnesIfMany();

    std::map<std::pair<std::string, std::string>, Known> vectors_;  ///< Those that have not ended.
    std::size_t vectorCount_ = 0;
    std::string emptyOnes_;          ///< The declarations of vectors that have ended with no samples.
    const Known* latest_ = nullptr;  ///< The vector whose lines end the file, if more of them may come.
    bool hasEmptyVector_ = false;
};

}  // namespace detail
}  // namespace tickwork
