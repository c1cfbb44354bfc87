#pragma once

#include <tickwork/extension/lifecycle.h>

#include <vector>

namespace tickwork::detail {

/// The lifecycle listeners of one simulation.
class Listeners {
public:
    void add(LifecycleListener& listener);
    void remove(LifecycleListener& listener);
    void clear();
    const std::vector<LifecycleListener*>& getAll() const { return all_; }
    void notify(LifecycleEvent event);
    /// Prints a listener's error in place of throwing it, for destructors and for a run that has failed already.
    void notifyQuietly(LifecycleEvent event) noexcept;

private:
    std::vector<LifecycleListener*> all_;
};

}  // namespace tickwork::detail
