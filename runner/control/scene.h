#pragma once

#include <tickwork/model/module.h>

#include "json_values.h"

// A module's children as the view draws them, one level at a time. docs/protocol.md gives the forms.
namespace tickwork::control {

/// What seldom changes: the children, and the connections between them. Like children are folded into one node if
/// there are too many to draw. It takes time in proportion to all that is inside the module.
FieldJson describeGraph(Module& level);

/// What changes with time: each node's position, colour, label and queues, and the module's own queues and processes.
/// Its `version` differs from the graph's once that is out of date.
FieldJson describeScene(Module& level);

}  // namespace tickwork::control
