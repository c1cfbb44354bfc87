#pragma once

#include <cstddef>
#include <functional>

#include "outcome.h"

namespace tickwork {
class ProcessGroup;
}

namespace tickwork::detail {

class Batch;
class RunSelection;

/// Does a batch's runs on the processes that mpirun started; each calls this. A run whose scheduler spans processes is
/// done by all together, and the others go to the ranks in turn. Rank 0 prints, and decides the exit status.
ExitStatus runOnRanks(Batch& batch, ProcessGroup& group);

/// True if the scheduler of that run spans processes.
bool isForAllRanks(const RunSelection& selection, std::size_t position);

/// Every process of the group, which may be null, calls this. If `step` throws on any, all throw that error, so that
/// none is left waiting for another.
void failTogether(ProcessGroup* group, const std::function<void()>& step);

/// Every process calls it with a text. All get the text of the lowest rank whose text is not empty.
std::string shareFirst(ProcessGroup& group, std::string text);

}  // namespace tickwork::detail
