#include <tickwork/runner/program.h>
#include <unistd.h>

#include <cstdlib>

#include "system/abnormal_exit.h"

// Weak, as a program with a main of its own also draws this file in if it calls _exit().
[[gnu::weak]] int main(int argc, char** argv) { return tickwork::runProgram(argc, argv); }

// These two call no handlers, so a run that they end would be lost without a word. A program's own definitions take the
// place of the C library's, in the libraries that it loads too.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" void _exit(int status) { tickwork::detail::saveRunAndExit(status); }
extern "C" void _Exit(int status) noexcept { tickwork::detail::saveRunAndExit(status); }
// NOLINTEND(readability-identifier-naming)
