#include <tickwork/config/error.h>
#include <tickwork/model/store.h>

namespace tickwork::queueing {

Stock::Stock(Module* owner, std::string_view name, std::string_view timeUnit)
    : Member(owner, name, MemberKind::Other),
      getters_(owner, getName() + ".get", timeUnit),
      putters_(owner, getName() + ".put", WaitQueue::Unrecorded{}, timeUnit),
      levelRecord_(owner, getName() + ".level", {.onlyIfRecorded = true}) {}

std::vector<ProcessRef> Stock::listWaiting() const {
    std::vector<ProcessRef> waiting = getters_.listWaiting();
    for (const ProcessRef& putter : putters_.listWaiting()) waiting.push_back(putter);
    return waiting;
}

void Stock::close() {
    getters_.close();
    putters_.close();
}

StoreBase::StoreBase(Module* owner, std::string_view name, StoreOptions options)
    : Stock(owner, name, options.timeUnit),
      capacity_(*this, {.defaultValue = options.capacity,
                        .mayBeZero = false,
                        .doc = "How many items the store has room for, or inf.",
                        .follow = followCapacityOf}) {}

void StoreBase::attach() {
    if (getCapacity() < 1) {
        throw Error(
            fmt::format("the capacity of {} is {}, and a store needs at least 1", getFullPath(), getCapacity()));
    }
    if (getCapacity() != StoreOptions::unbounded) putters_.startRecording();
}

}  // namespace tickwork::queueing
