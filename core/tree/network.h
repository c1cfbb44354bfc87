#pragma once

#include <tickwork/config/input_cache.h>
#include <tickwork/config/parameter_lookup.h>

#include "event_loop.h"
#include "logger.h"
#include "module_tree.h"
#include "random_streams.h"

namespace tickwork::detail {

/// What all modules of a run share.
struct Network {
    explicit Network(RunContext& context)
        : run(context), parameters(run.config), streams(run.config), log(run.config) {}

    RunContext& run;
    ParameterLookup parameters;
    InputCache inputs;
    RandomStreams streams;
    Logger log;
    ModuleTree tree{*this};
};

inline Network& networkOf(const Module& module) { return partitionOf(module).network; }

}  // namespace tickwork::detail
