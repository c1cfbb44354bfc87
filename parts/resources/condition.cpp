#include <tickwork/config/error.h>
#include <tickwork/model/condition.h>

namespace tickwork {

Condition::Watcher::Watcher(Condition& condition, Duration patience) : condition_(&condition), patience_(patience) {
    if (patience < Duration{}) throw Error(fmt::format("the patience {} for {} is negative", patience, describe()));
    condition.unbegun_.append(*this);
}

std::string Condition::Watcher::describe() const { return condition_->describe(); }

void Condition::Watcher::begin() {
    if (condition_ == nullptr) throw Error("the process waits for a condition that has been deleted");
    unlist();
    if (condition_->owner_ != nullptr) requirePartitionOf(*condition_->owner_);
    isTrue_ = test();
    if (isTrue_ || patience_ == Duration{}) return finish();
    condition_->waiting_.append(*this);
    setAlarm(patience_);
    if (patience_ != Duration::never()) deadline_ = getModule().simTime() + patience_;
}

bool Condition::Watcher::onAlarm() {
    isNotified_ = false;
    isTrue_ = test();
    const SimTime now = getModule().simTime();
    if (isTrue_ || now == deadline_) return true;
    // An earlier waiter has made the predicate false again, so this one goes on waiting.
    if (deadline_ != SimTime::never()) setAlarm(deadline_ - now);
    return false;
}

Condition::~Condition() {
    while (Watcher* watcher = unbegun_.takeFirst()) watcher->condition_ = nullptr;
    while (Watcher* watcher = waiting_.takeFirst()) {
        watcher->fail(std::make_exception_ptr(Error(describe() + " was deleted while the process waited for it")));
    }
}

void Condition::notify() {
    for (Watcher* watcher = waiting_.getFirst(); watcher != nullptr; watcher = waiting_.getNext(*watcher)) {
        requireOwnPartition(watcher->getModule(), "use", name_.empty() ? "notify()" : std::string_view{name_});
        if (watcher->isNotified_ || !watcher->isWanted() || !watcher->test()) continue;
        watcher->isNotified_ = true;
        watcher->setAlarm({});
    }
}

std::string Condition::describe() const {
    return owner_ != nullptr ? fmt::format("{}.{}", owner_->getFullPath(), name_) : "a condition";
}

}  // namespace tickwork
