#pragma once

#include "parallel/window_report.h"

#include <chrono>
#include <memory>
#include <span>
#include <vector>

namespace tickwork::parallel {

/// One partition's way to the others. It moves reports, and knows nothing of what they mean.
class Transport {
public:
    virtual ~Transport() = default;

    /// Throws if such a message cannot travel.
    virtual void checkCarries(const Crossing& /*crossing*/) const {}
    /// The report that this partition is filling. It changes with each exchange.
    virtual WindowReport& getDraft() = 0;
    /// Publishes the draft and waits for everybody else's. Gives all reports by partition, valid until the next
    /// exchange and with at least the letters for this one; or none, if another partition has failed.
    virtual std::span<WindowReport* const> exchange() = 0;
    /// This partition will exchange no more, and nobody must wait for it.
    virtual void abandon() noexcept = 0;

    std::chrono::steady_clock::duration getTimeWaited() const { return timeWaited_; }

protected:
    std::chrono::steady_clock::duration timeWaited_{};
};

/// One for each of `count` threads of this process.
std::vector<std::unique_ptr<Transport>> makeThreadTransports(int count);

}  // namespace tickwork::parallel
