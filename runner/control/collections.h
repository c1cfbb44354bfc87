#pragma once

#include <map>
#include <mutex>
#include <set>
#include <vector>

#include "collection.h"

namespace tickwork::control {

/// The collections of a run's clients, by number. Those that merely collect add nothing to the cost of a request.
class Collections {
public:
    /// `alert` is called inside an event, on any partition's thread, when one needs attention.
    Collections(Simulation& simulation, std::function<void()> alert) : inputs_(simulation), alert_(std::move(alert)) {}

    /// Fills in the setting's number and alert.
    Collection& add(const std::vector<Member*>& sources, Collection::Setting setting);
    /// Throws unless the client has one of that number.
    Collection& find(std::uint64_t number, const Client& client);
    void remove(std::uint64_t number) { all_.erase(number); }
    void removeThoseOf(const Client& client);

    /// Answers the reader, or keeps it if it may wait and there is nothing to tell.
    void read(Collection& collection, Ticket reader, bool mayWait);
    /// The collections that have a waiting reader, or that block the run.
    std::vector<Collection*> listUrgent();
    /// Sends all that is there, and answers every reader.
    void conclude();

private:
    void noteUrgent(std::uint64_t number);

    InputWatcher inputs_;
    std::function<void()> alert_;
    std::map<std::uint64_t, Collection> all_;
    std::uint64_t lastNumber_ = 0;
    std::mutex mutex_;                ///< For the member below.
    std::set<std::uint64_t> urgent_;  ///< The numbers of the urgent collections, and maybe of some that no longer are.
};

}  // namespace tickwork::control
