#pragma once

#include <tickwork/model/time.h>

#include <memory>
#include <span>

#include "operator_input.h"
#include "run_client.h"

namespace tickwork::view {

/// The values that some numbers had at evenly spaced times, and their extremes in between. A repeat of the run gives
/// them, so a chart can show the time before it was asked for, and a stretch that went by flat out.
class History {
public:
    /// The request has `until`, a time, and `numbers`, a list of `[path, name]`.
    History(Json request, std::unique_ptr<RunClient> repeat);

    const Json& getRequest() const { return request_; }
    /// Works for a moment, and gives `{rows, is_complete}` with all rows so far. A row has the time in seconds, and
    /// then each number, or null if it was not read then. The rows are not in the order of time.
    Json extend(std::span<const OperatorInput> inputs);

private:
    void runUntil(Duration time, std::span<const OperatorInput> inputs);
    void addExtremes();
    void addRow(Duration time);

    Json request_;
    std::unique_ptr<RunClient> repeat_;  ///< Null once the history is complete.
    Duration start_;
    Duration end_;
    std::size_t steps_ = 0;
    std::size_t inputsRepeated_ = 0;
    Json rows_ = Json::array();
};

}  // namespace tickwork::view
