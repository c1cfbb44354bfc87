#pragma once

#include <tickwork/config/config.h>
#include <tickwork/embedding/results.h>

#include <string>

#include "result_writer.h"
#include "stamps.h"

namespace tickwork::detail {

/// All of a run's results in long form: a row for each scalar, bin and sample, and a last one for the status.
class CsvWriter final : public ResultWriter, public VectorSink {
public:
    CsvWriter(std::string path, const Config& run, const RunStamp& stamp, const Results& results);

    void write(const VectorBatch& batch) override;
    void finish() override;
    void seal(bool isPartial) override;

private:
    /// The cells up to the unit, each with its comma.
    std::string startRow(std::string_view type, std::string_view module, std::string_view name,
                         std::string_view unit) const;

    const Results& results_;
    std::string runCells_;
    std::string endOfRow_;  ///< From the comma after `upper` on.
};

}  // namespace tickwork::detail
