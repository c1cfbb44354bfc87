#pragma once

#include "arguments.h"

namespace tickwork::detail {

/// Does what --check-checkpoint asks. Throws if the run differs.
void checkCheckpoints(Arguments arguments);

}  // namespace tickwork::detail
