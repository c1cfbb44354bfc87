#include "collections.h"

namespace tickwork::control {

Collection& Collections::add(const std::vector<Member*>& sources, Collection::Setting setting) {
    const std::uint64_t number = setting.number = ++lastNumber_;
    setting.alert = [this, number] {
        noteUrgent(number);
        alert_();
    };
    return all_.try_emplace(number, sources, inputs_, std::move(setting)).first->second;
}

Collection& Collections::find(std::uint64_t number, const Client& client) {
    const auto found = all_.find(number);
    if (found != all_.end() && found->second.belongsTo(client)) return found->second;
    throw Error(fmt::format("this client has no collector {}", number));
}

void Collections::removeThoseOf(const Client& client) {
    std::erase_if(all_, [&client](const auto& entry) { return entry.second.belongsTo(client); });
}

void Collections::read(Collection& collection, Ticket reader, bool mayWait) {
    collection.addReader(std::move(reader));
    collection.settle(mayWait);
    if (collection.hasReader()) noteUrgent(collection.getNumber());
}

void Collections::noteUrgent(std::uint64_t number) {
    const std::lock_guard lock{mutex_};
    urgent_.insert(number);
}

std::vector<Collection*> Collections::listUrgent() {
    const std::lock_guard lock{mutex_};
    std::vector<Collection*> list;
    std::erase_if(urgent_, [&](std::uint64_t number) {
        const auto found = all_.find(number);
        const bool isUrgent = found != all_.end() && (found->second.hasReader() || found->second.blocksRun());
        if (isUrgent) list.push_back(&found->second);
        return !isUrgent;
    });
    return list;
}

void Collections::conclude() {
    for (auto& entry : all_) {
        entry.second.deliver();
        entry.second.settle(false);
    }
}

}  // namespace tickwork::control
