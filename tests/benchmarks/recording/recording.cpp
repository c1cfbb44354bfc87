#include <tickwork/tickwork.h>

namespace {

namespace tw = tickwork;

/// Records random doubles with all their digits, at random times, `burst` of them in each event.
class Recording : public tw::Module {
    void initialize() override { next_.scheduleAfter({}); }

    void record() {
        const std::int64_t burst = std::min(burst_(), samples_() - value_.getCount());
        for (std::int64_t i = 0; i < burst; ++i) value_.record(static_cast<double>(draw() >> 11) * 0x1p-53);
        if (value_.getCount() < samples_()) next_.scheduleAfter(std::chrono::nanoseconds{draw() >> 44});
    }

    std::uint64_t draw() { return state_ = state_ * 6364136223846793005U + 1442695040888963407U; }

    void finish() override { fmt::print("samples {} mean {}\n", value_.getCount(), value_.getMean()); }

    tw::Param<std::int64_t> samples_{this, "samples"};
    tw::Param<std::int64_t> burst_{this, "burst", {.defaultValue = 1}};
    tw::Timer next_{this, &Recording::record};
    tw::Statistic value_{this, "value"};
    std::uint64_t state_ = 1;
};

}  // namespace

TICKWORK_REGISTER_CLASS(Recording);
