#pragma once

#include "arguments.h"
#include "exit_status.h"

namespace tickwork::detail {

/// `--view`, with or without `--attach`.
ExitStatus showView(const Arguments& arguments);
ExitStatus animate(const Arguments& arguments);

}  // namespace tickwork::detail
