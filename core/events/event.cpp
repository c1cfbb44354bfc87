#include <tickwork/core/event_pool.h>
#include <tickwork/core/port.h>

namespace tickwork {

Port* Event::getPort() const { return has(ForPort) ? static_cast<Port*>(target_) : nullptr; }

void* EventPool::grow(unsigned sizeClass) {
    const std::size_t lines =
        sizeClass < linearClasses ? sizeClass + 1 : std::size_t{linearClasses} << (sizeClass + 1 - linearClasses);
    return arena_.allocate(lines * lineSize, lineSize);
}

}  // namespace tickwork
