#pragma once

#include <tickwork/embedding/results.h>
#include <tickwork/embedding/simulation.h>
#include <tickwork/model/statistic.h>

#include <string>

namespace support {

/// A network with one Statistic and one Level, which a test feeds from outside.
class Probe : public tickwork::Module {
public:
    explicit Probe(const tickwork::StatisticOptions& options = {})
        : delay(this, "delay", options), length(this, "length", options) {}

    tickwork::Statistic delay;
    tickwork::Level length;
};

/// An initialised simulation of a Probe.
struct ProbeRun {
    explicit ProbeRun(const std::string& ini = "", const tickwork::StatisticOptions& options = {})
        : ProbeRun(tickwork::Config::fromString("[General]\n" + ini), options) {}
    ProbeRun(const tickwork::Config& config, const tickwork::StatisticOptions& options)
        : sim(config), probe(sim.build<Probe>(options)) {
        sim.initialize();
    }

    /// Advances to that many seconds.
    Probe& at(double seconds) {
        const tickwork::SimTime time{tickwork::Duration::fromSeconds(seconds)};
        if (time > sim.getTime()) sim.runUntil(time);
        return probe;
    }
    const tickwork::Results& finish() {
        sim.finish();
        return sim.getResults();
    }
    double scalar(std::string_view name) { return finish().getScalar("Probe", name); }

    tickwork::Simulation sim;
    Probe& probe;
};

}  // namespace support
