#pragma once

#include <tickwork/extension/partition_guard.h>
#include <tickwork/model/module.h>
#include <tickwork/model/port.h>

#include <cstdint>
#include <memory>
#include <string>

namespace tickwork {

enum class CarrierChange : std::uint8_t;

/// Hears of changes to the connections of a simulation, before they are made. An Error that it throws refuses the
/// change or, if a port is being destroyed, fails the run. The partitions of a parallel run may call it at once.
class WiringObserver {
public:
    virtual ~WiringObserver() = default;

    /// Observes the simulation of that module for as long as the observer exists.
    static void add(const Module& module, std::weak_ptr<WiringObserver> observer);
    /// Counts the changes since that simulation got its first observer. It goes on counting when no observer is left.
    static std::uint64_t countChanges(const Module& module);

    virtual void connecting(const Port& from, const Port& to) = 0;
    /// The port is being destroyed, so only its address and its owner may be used.
    virtual void removing(const Port& port) = 0;
    /// See Carrier::announceChange.
    virtual void changing(const Carrier& carrier, CarrierChange change) = 0;
    /// The modules are about to be spread over so many partitions. This is the last moment to look at all of them.
    virtual void networkSplitting(int partitions) = 0;
    /// Says why a restore, which makes the observer anew, would not give one that acts the same. Empty if it would.
    virtual std::string findObstacle() { return {}; }
    /// A checkpoint has been restored.
    virtual void networkRestored() {}
};

}  // namespace tickwork
