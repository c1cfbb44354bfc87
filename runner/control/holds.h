#pragma once

#include <tickwork/embedding/simulation.h>

#include <functional>
#include <map>
#include <optional>

#include "request.h"

namespace tickwork::control {

/// The holds on time that a run's clients have taken, by number.
class Holds {
public:
    /// `onAnswered` is called between two events, when the run has caught up with a party that was waiting.
    explicit Holds(std::function<void()> onAnswered) : onAnswered_(std::move(onAnswered)) {}

    std::uint64_t add(TimeHold hold, const Client& client);
    /// The hold that the request's `hold` names. Throws unless it is one of that client.
    TimeHold& find(const Request& request) { return findParty(request).hold; }
    /// Answers the request with true once the run has caught up with its hold. False if that was so already.
    bool await(const Request& request);
    /// With a `failure`, the party has died.
    void release(const Request& request);
    /// Fails the run if the client still has a hold.
    void failThoseOf(const Client& client);

    bool hasWaiters() const { return waiterCount_ > 0; }
    bool isAwaitedBy(const Client& client) const;
    /// Answers all who wait with false.
    void giveUp();
    /// Refuses the waits of that client, or of all.
    void refuseWaits(ErrorCode code, const std::string& message, const Client* client = nullptr);

private:
    struct Party {
        TimeHold hold;
        const Client* client;
        std::optional<Ticket> waiter = {};
    };

    Party& findParty(const Request& request);
    std::optional<Ticket> takeWaiter(Party& party);

    std::function<void()> onAnswered_;
    std::map<std::uint64_t, Party> parties_;
    std::uint64_t lastNumber_ = 0;
    std::size_t waiterCount_ = 0;
};

}  // namespace tickwork::control
