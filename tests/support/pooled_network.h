#pragma once

#include <tickwork/tickwork.h>

namespace support {

/// Records values of all magnitudes into pools.
class Contributor : public tickwork::Module {
public:
    void contribute() {
        const double size = rng().exponential(1.0) * (rng().bernoulli(0.01) ? 1e9 : 1.0);
        delay_.record(size);
        length_.set(size - 1);
        jobs_.add();
    }

private:
    tickwork::Statistic delay_{this, "delay", {.histogram = true, .percentiles = true, .pooled = true}};
    tickwork::Level length_{this, "length", {.percentiles = true, .bins = {0, 5, 10}, .pooled = true}};
    tickwork::Counter jobs_{this, "jobs", {.pooled = true}};
};

/// Keeps replacing its guest. The first one goes before the network can be split.
class Inn : public Contributor {
    void build() override { guest_ = appendToVector<Contributor>("guest"); }
    void initialize() override { step(); }
    void step() {
        for (int i = 0; i < 20; ++i) contribute();
        guest_->contribute();
        guest_->deleteModule();
        guest_ = appendToVector<Contributor>("guest");
        next_.scheduleAfter(rng().exponential(tickwork::Duration{std::chrono::seconds{1}}));
    }

    tickwork::Ref<Contributor> guest_;
    tickwork::Timer next_{this, &Inn::step};
};

class Inns : public tickwork::Module {
    bool isParallelSafe() const override { return true; }
    void build() override { addVector<Inn>("inn", 6); }
    void initialize() override { recordScalar("inns", 6); }
};

}  // namespace support
