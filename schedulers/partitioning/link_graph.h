#pragma once

#include <tickwork/model/module.h>
#include <tickwork/model/port.h>

#include <vector>

namespace tickwork::parallel {

/// A link, as the partitioner sees it.
struct Hop {
    const Port* from;
    const Port* to;
    /// The least delay of any route that takes this link, from the port that sends to the one that handles.
    Duration delay;
    /// That route starts at a port which passes on what others send, so its own module may never use it.
    bool isIndirect;
};

/// All links that a message can take, shortest first. A port that passes messages on stays a point of its own, so that
/// a bus costs one hop for each of its links, and not one for each pair of them. A hop from such a port to itself
/// stands for what its own module may send.
std::vector<Hop> listHops(Module& network);

}  // namespace tickwork::parallel
