#include "holds.h"

#include <algorithm>

namespace tickwork::control {

std::uint64_t Holds::add(TimeHold hold, const Client& client) {
    const std::uint64_t number = ++lastNumber_;
    hold.callWhenReached([this, number] {
        const auto found = parties_.find(number);
        if (found == parties_.end() || !found->second.waiter) return;
        takeWaiter(found->second)->answer("true");
        onAnswered_();
    });
    parties_.emplace(number, Party{std::move(hold), &client});
    return number;
}

Holds::Party& Holds::findParty(const Request& request) {
    const std::uint64_t number = request.params.getCount("hold");
    const auto found = parties_.find(number);
    if (found != parties_.end() && found->second.client == request.ticket.client.lock().get()) return found->second;
    throw Error(fmt::format("this client has no hold {}; it may have released it", number));
}

std::optional<Ticket> Holds::takeWaiter(Party& party) {
    if (party.waiter) --waiterCount_;
    return std::exchange(party.waiter, {});
}

bool Holds::await(const Request& request) {
    Party& party = findParty(request);
    // An earlier wait that is still open has been abandoned, as by Ctrl-C.
    if (const auto earlier = takeWaiter(party)) earlier->answer("false");
    if (party.hold.isReached()) {
        request.ticket.answer("true");
        return false;
    }
    party.waiter = request.ticket;
    ++waiterCount_;
    return true;
}

void Holds::release(const Request& request) {
    Party& party = findParty(request);
    if (request.params.has("failure")) party.hold.fail(request.params.getText("failure"));
    if (const auto waiter = takeWaiter(party)) waiter->answer("false");
    parties_.erase(request.params.getCount("hold"));
}

void Holds::failThoseOf(const Client& client) {
    for (auto each = parties_.begin(); each != parties_.end();) {
        Party& party = each->second;
        if (party.client != &client) {
            ++each;
            continue;
        }
        party.hold.fail("its client has left without releasing the hold");
        takeWaiter(party);
        each = parties_.erase(each);
    }
}

bool Holds::isAwaitedBy(const Client& client) const {
    return std::ranges::any_of(
        parties_, [&client](const auto& entry) { return entry.second.waiter && entry.second.client == &client; });
}

void Holds::giveUp() {
    for (auto& [number, party] : parties_) {
        if (const auto waiter = takeWaiter(party)) waiter->answer("false");
    }
}

void Holds::refuseWaits(ErrorCode code, const std::string& message, const Client* client) {
    for (auto& [number, party] : parties_) {
        if (party.waiter && (client == nullptr || party.client == client)) takeWaiter(party)->refuse(code, message);
    }
}

}  // namespace tickwork::control
