#pragma once

#include "arguments.h"
#include "exit_status.h"

namespace tickwork::detail {

/// Uses the debugging tool that the arguments name, on the one run that they select. No result file is touched.
ExitStatus useDebuggingTool(Arguments arguments);

}  // namespace tickwork::detail
