#pragma once

#include "network_instance.h"

namespace tickwork::fmi {

/// The text of modelDescription.xml for that version of the standard. It runs the first instant of the instance.
std::string writeModelDescription(NetworkInstance& instance, int version, std::string_view identifier);

/// The token by which a model description and a binary know that they belong together.
std::string makeToken(const NetworkInstance& instance);

}  // namespace tickwork::fmi
