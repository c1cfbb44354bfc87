#pragma once

namespace tickwork {

struct ProgramOptions {
    /// False is `--no-mpi`: for a program that uses MPI itself, and does not call runProgram alike on all its ranks.
    bool usesMpi = true;
};

/// Everything that the `tickwork` program does, for a program with a `main` of its own. Returns the exit status: 0 for
/// success, 1 for an error, 2 if interrupted or cut short.
///
/// It takes over the signals that end a process, and forks for a study, so call it once, and before starting any
/// thread.
int runProgram(int argc, const char* const* argv, ProgramOptions options = {});

}  // namespace tickwork
