#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace tickwork {

class Config;
class Module;

enum class LogLevel : std::uint8_t { Trace, Debug, Detail, Info, Warn, Error, Fatal, Off };

/// "INFO" and the like.
std::string_view getLogLevelName(LogLevel level);

/// False in express mode, which is the default.
bool isLogShown(const Config& config);

/// Takes the lines that modules log, on the thread of the module's partition.
using LogSink = std::function<void(const Module& module, LogLevel level, std::string_view text)>;
/// Prints a line as the kernel does if there is no sink: to standard output or, from Warn up, to standard error.
void printLogLine(const Module& module, LogLevel level, std::string_view text);
/// Logs a warning as the module's, whatever its log level, and in express mode too.
void writeWarning(const Module& module, std::string_view text);

}  // namespace tickwork
