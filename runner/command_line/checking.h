#pragma once

#include "arguments.h"

namespace tickwork::detail {

/// These two do what --check-checkpoint and --check-parallel ask. They throw if the run differs.
void checkCheckpoints(const Arguments& arguments);
void checkParallelSafety(const Arguments& arguments);

}  // namespace tickwork::detail
