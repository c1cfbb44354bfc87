#pragma once

#include "session.h"

namespace tickwork::control {

struct Session::Method {
    std::string_view name;
    std::string_view params;  ///< Their names, separated by blanks.
    Needs needs;
    /// Answers the request, or keeps its ticket to do so later.
    Progress (Session::*take)(Request& request);
};

}  // namespace tickwork::control
