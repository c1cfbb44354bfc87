#pragma once

namespace tickwork {

/// Everything that the `tickwork` program does, for a program with a `main` of its own. Returns the exit status: 0 for
/// success, 1 for an error, 2 if interrupted.
///
/// It takes over SIGINT and SIGTERM, and forks for a study, so call it once, and before starting any thread.
int runProgram(int argc, const char* const* argv);

}  // namespace tickwork
