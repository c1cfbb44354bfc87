#pragma once

namespace tickwork {

struct ProgramOptions {
    /// False is `--no-mpi`: for a program that uses MPI itself, and does not call runProgram alike on all its ranks.
    bool usesMpi = true;
};

/// Everything that the `tickwork` program does, for a program with a `main` of its own. Returns the exit status: 0 for
/// success, 1 for an error, 2 if interrupted or cut short.
///
/// It takes over the signals that end a process, so call it once. If the program has started a thread by then, a study
/// starts the program again for each run, and all that comes before this call is done again too.
///
/// Tickwork finalises MPI at exit only if it has initialised it and the program has not finalised it.
int runProgram(int argc, const char* const* argv, ProgramOptions options = {});

}  // namespace tickwork
