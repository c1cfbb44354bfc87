#pragma once

#include <tickwork/config/ini_document.h>

#include "arguments.h"

namespace tickwork::detail {

/// Answers `-a`, `-q` or `-e` on standard output. False if the command line has none of them.
bool answerQuery(const Arguments& arguments, const IniDocument& document);

}  // namespace tickwork::detail
