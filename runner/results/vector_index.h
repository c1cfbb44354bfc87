#pragma once

#include <string>

namespace tickwork::detail {

/// The .vci file that goes with a .vec file.
std::string nameVectorIndex(const std::string& vectorFile);

/// Writes the index of a finished .vec file. OMNeT++'s tools make one by themselves, but leave out vectors that have
/// no samples. It reads the file again, so that a run need not remember its blocks.
void writeVectorIndex(const std::string& vectorFile);

}  // namespace tickwork::detail
