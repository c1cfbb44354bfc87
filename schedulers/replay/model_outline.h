#pragma once

#include "replay/records.h"

namespace tickwork::detail {

/// Of the network as it is built.
ModelRecord outlineModel(const Simulation& simulation);
/// The first module or port that the two do not share, in words.
std::string describeOtherParts(const ModelRecord& recorded, const ModelRecord& built);
/// The first few settings that have another value, in words. Empty if none has.
std::string describeOtherSettings(const ModelRecord& recorded, const ModelRecord& built);

}  // namespace tickwork::detail
