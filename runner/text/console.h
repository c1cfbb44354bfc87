#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <string>
#include <string_view>

namespace tickwork {
class Config;
}

namespace tickwork::detail {

using Seconds = std::chrono::duration<double>;

class Stopwatch {
public:
    Seconds read() const { return std::chrono::steady_clock::now() - start_; }

private:
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

// These never throw, so that a console that has gone away costs no results. They erase the status line first.

void printText(std::string_view text);
/// Prints to standard error, after flushing standard output.
void printAside(std::string_view text);
void printWarning(std::string_view message);
void printError(std::string_view message);
/// what(), but in plain words for std::bad_alloc.
const char* describeError(const std::exception& error);
/// Throws if anything that was written to standard output has been lost.
void checkOutput();

/// True if standard error is a terminal, where one line can be drawn again and again.
bool canShowStatusLine();
void showStatusLine(std::string_view text);
void eraseStatusLine();

/// Like "[Load] run 3 ($load=0.5, $repetition=1)".
std::string describeRun(const Config& config);
/// "12 ms", "4.2 s", "3 min 05 s".
std::string formatWallTime(Seconds time);
/// "12.3 million events/s".
std::string formatEventRate(std::uint64_t events, Seconds time);
/// "[#####     ]  50%, 4.2 s left".
std::string formatProgress(double fraction, Seconds elapsed);

}  // namespace tickwork::detail
