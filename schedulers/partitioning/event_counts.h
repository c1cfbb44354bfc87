#pragma once

#include <tickwork/config/config.h>
#include <tickwork/model/module.h>

#include <unordered_map>

namespace tickwork::parallel {

/// The events that each module had in the run that `parsim-weights-file` names; empty without that option. Those of a
/// module that this network lacks count for its nearest ancestor.
std::unordered_map<const Module*, std::uint64_t> readEventCounts(const Module& network, const Config& config);

}  // namespace tickwork::parallel
