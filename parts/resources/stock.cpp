#include <tickwork/config/error.h>
#include <tickwork/model/store.h>

#include <algorithm>
#include <functional>

namespace tickwork::detail {

Stock::Stock(Module* owner, std::string_view name)
    : Member(owner, name, MemberKind::Other),
      getters_(owner, getName() + ".get"),
      putters_(owner, getName() + ".put", WaitQueue::Unrecorded{}),
      levelRecord_(owner, getName() + ".level", {.onlyIfRecorded = true}) {}

void Stock::close() {
    getters_.close();
    putters_.close();
}

StoreBase::StoreBase(Module* owner, std::string_view name, StoreOptions options)
    : Stock(owner, name),
      capacity_(owner, getName() + ".capacity",
                {.defaultValue = options.capacity, .doc = "How many items the store has room for."}) {}

void StoreBase::attach() {
    if (getCapacity() < 1) {
        throw Error(
            fmt::format("the capacity of {} is {}, and a store needs at least 1", getFullPath(), getCapacity()));
    }
    if (getCapacity() != StoreOptions::unbounded) putters_.startRecording();
}

std::size_t StoreBase::noteReturn(std::uint64_t number) {
    const auto place = returned_.insert(std::ranges::upper_bound(returned_, number, std::greater{}), number);
    return static_cast<std::size_t>(returned_.end() - place - 1);
}

}  // namespace tickwork::detail
