#pragma once

#include <cstddef>

namespace tickwork::detail {

class Batch;

/// Does a batch's runs in forked processes, each of which takes one run after another. A crash costs only the run that
/// caused it. The batch gets output and outcomes in the order of its runs, however many workers there are.
void runOnWorkers(Batch& batch, std::size_t workerCount);

}  // namespace tickwork::detail
