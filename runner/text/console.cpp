#include "console.h"

#include <fmt/format.h>
#include <tickwork/config/config.h>
#include <tickwork/config/error.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <new>
#include <utility>

#include "process.h"

namespace tickwork::detail {
namespace {

constexpr std::string_view eraseLineCode = "\x1b[K";

bool isStatusLineShown = false;

void writeTo(std::FILE* stream, std::string_view text) { std::fwrite(text.data(), 1, text.size(), stream); }

}  // namespace

void printText(std::string_view text) {
    eraseStatusLine();
    writeTo(stdout, text);
}

void printAside(std::string_view text) {
    eraseStatusLine();
    os::flushOutput();
    writeTo(stderr, text);
}

void printWarning(std::string_view message) { printAside(fmt::format("Warning: {}\n", message)); }

void printError(std::string_view message) { printAside(fmt::format("Error: {}\n", message)); }

const char* describeError(const std::exception& error) {
    return dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "out of memory" : error.what();
}

void checkOutput() {
    errno = 0;
    os::flushOutput();
    if (std::ferror(stdout) == 0) return;
    throw Error(fmt::format("cannot write the output: {}", errno != 0 ? std::strerror(errno) : "a write failed"));
}

bool canShowStatusLine() { return os::getTerminalWidth(stderr).has_value(); }

void showStatusLine(std::string_view text) {
    os::flushOutput();
    // A line that wraps cannot be erased. The cursor returns to the start, so that a model's output begins there.
    const std::size_t room = os::getTerminalWidth(stderr).value_or(1) - 1;
    writeTo(stderr, fmt::format("{}{}\r", text.substr(0, room), eraseLineCode));
    isStatusLineShown = true;
}

void eraseStatusLine() {
    if (std::exchange(isStatusLineShown, false)) writeTo(stderr, eraseLineCode);
}

std::string describeRun(const Config& config) {
    const bool isVaried = config.iterationVariables().size() > 1 || config.find(options::repeat) != nullptr;
    return fmt::format("[{}] run {}{}", config.sectionName(), config.runNumber(),
                       isVaried ? fmt::format(" ({})", config.describeIteration()) : "");
}

std::string formatWallTime(Seconds time) {
    const double seconds = time.count();
    if (seconds < 0.01) return fmt::format("{:.2f} ms", seconds * 1e3);
    if (seconds < 1) return fmt::format("{:.0f} ms", seconds * 1e3);
    if (seconds < 60) return fmt::format("{:.1f} s", seconds);
    const bool hasHours = seconds >= 3600;
    const double smallUnits = std::floor(hasHours ? seconds / 60 : seconds);
    return fmt::format("{:.0f} {} {:02.0f} {}", std::floor(smallUnits / 60), hasHours ? "h" : "min",
                       std::fmod(smallUnits, 60), hasHours ? "min" : "s");
}

std::string formatEventRate(std::uint64_t events, Seconds time) {
    const double rate = static_cast<double>(events) / std::max(time.count(), 1e-9);
    if (rate >= 1e6) return fmt::format("{:.1f} million events/s", rate / 1e6);
    if (rate < 100) return fmt::format("{:.1f} events/s", rate);
    return fmt::format("{} events/s", fmt::group_digits(static_cast<std::uint64_t>(std::round(rate))));
}

std::string formatProgress(double fraction, Seconds elapsed) {
    constexpr int barWidth = 16;
    fraction = std::clamp(fraction, 0.0, 1.0);
    const std::string bar(static_cast<std::size_t>(fraction * barWidth), '#');
    std::string text = fmt::format("[{:<{}}] {:3.0f}%", bar, barWidth, std::floor(fraction * 100));
    if (fraction > 0) text += fmt::format(", {} left", formatWallTime(elapsed * (1 - fraction) / fraction));
    return text;
}

}  // namespace tickwork::detail
