#include "network.h"

#include <tickwork/model/module.h>

#include <strings.h>

#include <fmt/ranges.h>

#include <array>

namespace tickwork {
namespace {

const Option expressModeOption{{.name = "cmdenv-express-mode",
                                .type = OptionType::Bool,
                                .defaultValue = "true",
                                .doc = "Run without a log. If false, each event and what the modules log is printed."}};
const Option logLevelOption{
    {.name = "cmdenv-log-level",
     .type = OptionType::String,
     .defaultValue = "TRACE",
     .doc = "The least level that a module logs outside express mode: TRACE, DEBUG, DETAIL, INFO, WARN, ERROR, FATAL "
            "or OFF.",
     .perObject = true}};

constexpr std::array logLevelNames{"TRACE", "DEBUG", "DETAIL", "INFO", "WARN", "ERROR", "FATAL", "OFF"};

}  // namespace

std::string_view getLogLevelName(LogLevel level) { return logLevelNames.at(static_cast<std::size_t>(level)); }

bool isLogShown(const Config& config) { return !*config.getBool(expressModeOption); }

LogLevel detail::Logger::findLevel(const Module& module) const {
    if (!isShown_ && !tap_) return LogLevel::Off;
    if (!config_.isSetAnywhere(logLevelOption)) return LogLevel::Trace;
    const std::string path = module.getFullPath();
    const std::string name = *config_.getString(logLevelOption, path);
    for (std::size_t level = 0; level < logLevelNames.size(); ++level) {
        if (strcasecmp(name.c_str(), logLevelNames.at(level)) == 0) return static_cast<LogLevel>(level);
    }
    config_.find(logLevelOption, path)->fail(fmt::format("a log level is one of {}", fmt::join(logLevelNames, ", ")));
}

void detail::Logger::writeIfShown(const Module& module, LogLevel level, std::string_view text) const {
    if (isShown_) return write(module, level, text);
    if (tap_) tap_(module, level, text);
}

void detail::Logger::write(const Module& module, LogLevel level, std::string_view text) const {
    if (tap_) tap_(module, level, text);
    sink_ ? sink_(module, level, text) : printLogLine(module, level, text);
}

void writeWarning(const Module& module, std::string_view text) {
    detail::networkOf(module).log.write(module, LogLevel::Warn, text);
}

void printLogLine(const Module& module, LogLevel level, std::string_view text) {
    fmt::print(level >= LogLevel::Warn ? stderr : stdout, "[{}] t={} {}: {}\n", getLogLevelName(level),
               detail::networkOf(module).run.config.formatTime(module.simTime().ticks()), module.getFullPath(), text);
}

}  // namespace tickwork
