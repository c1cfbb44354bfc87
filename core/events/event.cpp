#include <tickwork/detail/event_pool.h>

#include <algorithm>

namespace tickwork {

MessageView Event::getMessage() {
    return kind_->getMessage != nullptr ? kind_->getMessage(detail::KernelEvent::of(*this)) : MessageView{};
}

void* detail::EventPool::grow(unsigned sizeClass) {
    const std::size_t lines =
        sizeClass < linearClasses ? sizeClass + 1 : std::size_t{linearClasses} << (sizeClass + 1 - linearClasses);
    // The size of a block is a multiple of the alignment of whatever it may hold.
    const std::size_t size = lines * lineSize;
    return arena_.allocate(size, std::min(std::size_t{1} << std::countr_zero(size), widestAlignment));
}

}  // namespace tickwork
