#pragma once

#include <tickwork/detail/router.h>

#include "network.h"
#include "port_table.h"
#include "wiring.h"

namespace tickwork::detail {

[[noreturn]] void refuseRemoving(std::string_view portPath);

/// Assigns modules to partitions, and knows which ports other partitions use, as those must not change.
class PartitionBoundaries {
public:
    /// Moves each module to its partition. A partition without a scheduler belongs to another process.
    void split(Module& root, const std::function<ModelPartition&(const Module&)>& partitionFor, bool schedulesAcross);
    /// Moves the module and all inside it back to one partition.
    void rejoin(Module& module, ModelPartition& partition);

    /// Makes the atlas if there is none, and the network is large or schedules across partitions. True if it did.
    bool makeAtlasIfUseful(const PortTable& ports);
    /// Null until makeAtlasIfUseful() has made one.
    const PortAtlas* getAtlas() const { return atlas_.get(); }
    bool schedulesAcross() const { return schedulesAcross_; }
    /// Keeps the atlas right when a port is made after it.
    void noteNewPort(const Port& port);
    /// True if another partition may send to or through the port.
    bool isReachedFromOutside(const Port& port) const;
    /// Throws unless only the caller's partition can reach the module and all modules inside it.
    void requireDeletable(const Module& module, const Partition& caller) const;

    /// The partition whose loop this thread is running, if the run is split.
    static Partition*& ofThisThread();

private:
    std::unique_ptr<PortAtlas> atlas_;
    bool schedulesAcross_ = false;
};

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
