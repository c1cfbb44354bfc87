#pragma once

#include <tickwork/config/config.h>
#include <tickwork/model/time.h>

#include <string>

namespace tickwork::view {

/// Does the run up to `end`, and writes what happens from `start` on into one page that needs no program. An end of
/// `never()` goes to the run's time limit. If the model fails on the way, the page ends there and shows the error.
void writeAnimation(const Config& config, SimTime start, SimTime end, const std::string& path);

}  // namespace tickwork::view
