#pragma once

namespace tickwork::detail {

enum class ExitStatus { Success = 0, Failure = 1, Interrupted = 2 };

}  // namespace tickwork::detail
