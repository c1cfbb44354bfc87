#include <tickwork/runner/program.h>

int main(int argc, char** argv) { return tickwork::runProgram(argc, argv); }
