// A program that uses MPI itself. Its first argument says how, and the others are for runProgram.

#include <tickwork/runner/program.h>

#include <mpi.h>

#include <string_view>

int main(int argc, char** argv) {
    const std::string_view how = argv[1];
    int rank = 0;
    if (how != "finalises") {
        MPI_Init(nullptr, nullptr);
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    }
    const bool isAlone = how == "alone";
    const int status = isAlone && rank != 0 ? 0 : tickwork::runProgram(argc - 1, argv + 1, {.usesMpi = !isAlone});
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return status;
}
