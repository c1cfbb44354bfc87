#pragma once

#include <tickwork/config/config.h>
#include <tickwork/model/log.h>

namespace tickwork::detail {

/// The threshold that the configuration gives this module.
LogLevel readLogLevel(const Config& config, const Module& module);
/// The default sink: warnings and worse go to standard error, the rest to standard output.
void printLogLine(const Module& module, LogLevel level, std::string_view text);

}  // namespace tickwork::detail
