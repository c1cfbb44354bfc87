#pragma once

#include <tickwork/config/config.h>
#include <tickwork/model/log.h>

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

}  // namespace tickwork::detail
