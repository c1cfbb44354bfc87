#pragma once

#include <tickwork/model/time.h>

#include <cstdint>
#include <string>

#include "run_client.h"

namespace tickwork::view {

/// What an operator has sent a run that makes no recording. Each repeat gets it at the same moment.
struct OperatorInput {
    void deliverTo(RunClient& run) const {
        run.call(method, params);
        // This has the run take the message in now. Otherwise its place would depend on when the page next looks.
        run.call("next_event_time");
    }

    std::uint64_t events = 0;  ///< How many had run before it.
    Duration time;
    std::string method;
    Json params;
};

}  // namespace tickwork::view
