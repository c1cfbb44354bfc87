#pragma once

#include <cstddef>

namespace tickwork::detail {

class Batch;

/// Does a batch's runs, `jobs` at a time and each in a fresh process. A crash costs only the run that caused it. The
/// batch gets output and outcomes in the order of its runs, however many jobs there are.
void runOnWorkers(Batch& batch, std::size_t jobs);

}  // namespace tickwork::detail
