#include "saved_subscriptions.h"

#include <tickwork/config/error.h>

#include "network.h"

#include <algorithm>
#include <map>

namespace tickwork::detail {

std::vector<std::shared_ptr<Subscriber>> SavedSubscriptions::listActive(const Module& module) {
    std::vector<std::shared_ptr<Subscriber>> active;
    const auto* all = findExtension<Subscribers>(module);
    if (all == nullptr) return active;
    for (const auto& [scope, subscriber] : all->byScope) active.push_back(subscriber);
    for (const std::weak_ptr<Subscriber>& direct : all->direct) active.push_back(direct.lock());
    std::erase_if(active, [](const auto& each) { return !each || each->isCancelled; });
    std::ranges::sort(active, {}, &Subscriber::number);
    return active;
}

void SavedSubscriptions::save(const Module& module, StateWriter& out) {
    const auto active = listActive(module);
    out.writeCount(active.size());
    for (const std::shared_ptr<Subscriber>& subscriber : active) {
        if (subscriber->placeInBuild == 0 && !canReinitialize(module)) {
            out.refuse(
                fmt::format("the subscription to '{}' was made after build(); make it there, or again in "
                            "reinitialize()",
                            subscriber->text));
        }
        out.writeName(subscriber->text);
        out.writeCount(subscriber->placeInBuild);
        out.writeCount(subscriber->number);
        out.write(subscriber->hasMatched.load());
    }
}

void SavedSubscriptions::restore(Module& module, StateReader& in) {
    std::multimap<std::pair<std::string_view, std::uint64_t>, std::shared_ptr<Subscriber>> unclaimed;
    for (const auto& each : listActive(module))
        unclaimed.emplace(std::pair{std::string_view{each->text}, each->placeInBuild}, each);
    for (std::size_t count = in.readLength(); count > 0; --count) {
        const std::string_view text = in.readName();
        const std::pair key{text, in.readCount()};
        const auto found = unclaimed.lower_bound(key);
        if (found == unclaimed.end() || found->first != key) {
            throw Error(fmt::format("it had a subscription to '{}', which {}() has not made again", text,
                                    key.second == 0 ? "reinitialize" : "build"));
        }
        restored_.emplace_back(in.readCount(), found->second);
        if (in.take<bool>()) found->second->hasMatched = true;
        unclaimed.erase(found);
    }
    for (const auto& [key, cancelled] : unclaimed) Signals::cancel(*cancelled);
}

void SavedSubscriptions::restoreOrder(const Module& network) {
    std::ranges::stable_sort(restored_, {}, [](const auto& each) { return each.first; });
    if (std::ranges::is_sorted(restored_, {}, [](const auto& each) { return each.second->number; })) return;
    for (const auto& [oldNumber, subscriber] : restored_) subscriber->number = Subscriber::takeNumber();
    Signals::sortSubscribers(network);
}

}  // namespace tickwork::detail
