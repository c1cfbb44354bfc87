#pragma once

#include <tickwork/config/input_cache.h>
#include <tickwork/config/parameter_lookup.h>

#include "event_loop.h"
#include "module_tree.h"
#include "random_streams.h"

namespace tickwork::detail {

/// Decides which modules log, and takes their lines.
class Logger {
public:
    explicit Logger(const Config& config) : config_(config), isShown_(isLogShown(config)) {}

    /// The threshold that the configuration gives this module.
    LogLevel findLevel(const Module& module) const;
    /// Without a sink, warnings and worse go to standard error, the rest to standard output.
    void setSink(LogSink sink) { sink_ = std::move(sink); }
    /// While there is a tap, modules log as they would outside express mode. What express mode hides goes to it alone.
    void setTap(LogSink tap) { tap_ = std::move(tap); }
    /// For a line that a module logs.
    void writeIfShown(const Module& module, LogLevel level, std::string_view text) const;
    /// Whatever the module's level.
    void write(const Module& module, LogLevel level, std::string_view text) const;

private:
    const Config& config_;
    bool isShown_;
    LogSink sink_;
    LogSink tap_;
};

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
