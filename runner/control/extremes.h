#pragma once

#include <tickwork/embedding/simulation.h>

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "json_values.h"

namespace tickwork::control {

/// Notes when some numbers of a sequential run were lowest and highest, so that a chart misses no short peak. It
/// watches the run for as long as it exists. A value that is replaced at the same instant does not count.
class Extremes final : private EventObserver {
public:
    /// Takes paths of modules, and names as listNumbers() gives them. It watches only the levels and the state of the
    /// modules that exist now, because a statistic's figures and a continuous variable are slow to read at each event.
    Extremes(Simulation& simulation, const std::vector<std::pair<std::string, std::string>>& numbers);
    Extremes(const Extremes&) = delete;
    Extremes& operator=(const Extremes&) = delete;
    ~Extremes() override { simulation_.removeObserver(this); }

    /// A list of `[seconds, index of the number, value]`: each extreme, and the change that has ended it.
    FieldJson describe();

private:
    struct Sample {
        SimTime time;
        double value;
    };
    struct Peak {
        void note(const Sample& sample, bool isBeyond);

        Sample start;
        std::optional<Sample> end = {};
    };
    struct Number {
        std::size_t index;
        const Module* module;  ///< Null once it is gone.
        std::function<double()> read;
        std::optional<Peak> lowest = {};
        std::optional<Peak> highest = {};
    };

    void eventStarting(Event& event, const Partition& partition) override;
    void moduleFinished(const Module& module) override;
    void takeSamples();

    Simulation& simulation_;
    SimTime lastEventTime_;
    std::vector<Number> numbers_;
};

}  // namespace tickwork::control
