#include <tickwork/detail/event_pool.h>
#include <tickwork/extension/processor.h>

#include <algorithm>

namespace tickwork {

MessageView Event::getMessage() {
    return kind_->getMessage != nullptr ? kind_->getMessage(detail::KernelEvent::of(*this)) : MessageView{};
}

void* detail::EventPool::grow(unsigned sizeClass) {
    const std::size_t lines =
        sizeClass < linearClasses ? sizeClass + 1 : std::size_t{linearClasses} << (sizeClass + 1 - linearClasses);
    // The size of a block is a multiple of its payload's alignment, so aligning it by its size is enough.
    const std::size_t size = lines * lineSize;
    return arena_.allocate(size, std::min(std::size_t{1} << std::countr_zero(size), widestAlignment));
}

void Event::prefetch() const {
    if (isStop()) return;
    cpu::prefetch(reinterpret_cast<const void*>(kind_->execute), 512);
    cpu::prefetch(target_, 128);
    cpu::prefetch(getModule(), 128);
}

}  // namespace tickwork
