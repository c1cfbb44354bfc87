#pragma once

#include <tickwork/embedding/simulation.h>

#include <unordered_map>

#include "request.h"

namespace tickwork::control {

/// A port that leads to a handler, so that a message for it cannot fail the run.
Port& findTarget(const Simulation& simulation, const Params& params, MemberKind kind);
/// An Error names the port and the field.
AnyMessage makeMessage(const Port& port, const nlohmann::json& value);

/// The handle that a request's messages go through, and the time that their deadlines must be after.
struct Sender {
    SchedulerHandle handle;
    SimTime time;
};

/// The requests that send the model messages. All values of one are checked before any is sent.
class Inputs {
public:
    explicit Inputs(Simulation& simulation) : simulation_(simulation) {}

    void inject(const Params& params, const Sender& sender);
    /// Gives the number of the key.
    std::uint64_t schedule(const Params& params, const Sender& sender);
    void scheduleMany(const Params& params, const Sender& sender);
    bool cancel(const Params& params) const { return findKey(params).cancel(); }
    bool isPending(const Params& params) const { return findKey(params).isPending(); }

private:
    EventKey findKey(const Params& params) const;

    Simulation& simulation_;
    std::unordered_map<std::uint64_t, EventKey> keys_;
    std::uint64_t lastKey_ = 0;
    std::size_t pruneKeysAt_ = 0;
};

}  // namespace tickwork::control
