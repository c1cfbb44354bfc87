#pragma once

#include <tickwork/detail/router.h>

#include "network.h"
#include "partition_boundaries.h"
#include "port_table.h"
#include "wiring.h"

namespace tickwork::detail {

/// The ports of a network, and how they are connected.
struct Connections final : Extension {
    /// Refuses to delete a module that another partition may still use.
    void onDeleting(Module& module) override {
        if (networkOf(module).run.isSplit()) boundaries.requireDeletable(module, findCallingPartition(module));
    }

    PortTable ports;
    Wiring wiring;
    PartitionBoundaries boundaries;
};

inline Connections& connectionsOf(Network& network) { return network.tree.extensions.get<Connections>(); }
inline Connections& connectionsOf(const Module& module) {
    return static_cast<RoutedPartition&>(partitionOf(module)).connections;
}

}  // namespace tickwork::detail
