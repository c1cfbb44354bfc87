#pragma once

#include <tickwork/config/config.h>
#include <tickwork/extension/observer.h>

#include "extension.h"

#include <atomic>
#include <memory>
#include <string>

namespace tickwork::detail {

/// The hash of one module's events so far.
struct ModuleHash final : Extension {
    std::uint64_t state = 0;
};

/// A hash of every module's events, in order. The modules' hashes are added, so neither the scheduler nor the
/// partitioning has a part in it.
class Fingerprint final : public EventObserver {
public:
    /// Null unless the configuration asks for a fingerprint.
    static std::unique_ptr<Fingerprint> makeIfNeeded(const Config& config);

    void eventStarting(Event& event, const Partition& partition) override;
    void moduleFinished(const Module& module) override;

    std::uint64_t getSum() const { return sum_; }
    /// Adds the share of other processes.
    void add(std::uint64_t sum) { sum_ += sum; }
    std::string str() const;
    /// Throws if the configuration expects another value.
    void verify(const Config& config) const;

private:
    std::atomic<std::uint64_t> sum_ = 0;
};

}  // namespace tickwork::detail
