#include "extremes.h"

#include <tickwork/config/error.h>
#include <tickwork/embedding/module_state.h>
#include <tickwork/model/statistic.h>

#include <cmath>

#include "module_values.h"

namespace tickwork::control {
namespace {

Module* tryToFindModule(const Simulation& simulation, const std::string& path) try {
    return &simulation.find(path);
} catch (const Error&) {
    return nullptr;
}

/// Empty if the name is not that of a level, or of a number that has a fixed place in the state.
std::function<double()> findReader(Module& module, const std::string& name) {
    std::function<double()> read;
    for (const auto& [fieldName, field] : viewState(module)) {
        forEachNumber(fieldName, field, [&](const NamedNumber& number) {
            if (number.name == name && !number.isInOptional) read = [view = number.view] { return readNumber(view); };
            return !read;
        });
    }
    module.forEachMember([&](const Member& member) {
        const auto* level = dynamic_cast<const Level*>(&member);
        if (level != nullptr && level->getFullName() == name) read = [level] { return level->get(); };
    });
    return read;
}

}  // namespace

Extremes::Extremes(Simulation& simulation, const std::vector<std::pair<std::string, std::string>>& numbers)
    : simulation_(simulation), lastEventTime_(simulation.getTime()) {
    if (simulation.getPartitionCount() > 1) throw Error("a parallel run has no one order of events to watch");
    for (std::size_t index = 0; index < numbers.size(); ++index) {
        Module* module = tryToFindModule(simulation, numbers[index].first);
        if (module == nullptr) continue;
        if (auto read = findReader(*module, numbers[index].second)) numbers_.push_back({index, module, read});
    }
    simulation.addObserver(this);
}

void Extremes::Peak::note(const Sample& sample, bool isBeyond) {
    if (isBeyond) {
        *this = {sample};
    } else if (!end && sample.value != start.value) {
        end = sample;
    }
}

void Extremes::eventStarting(Event& event, const Partition& /*partition*/) {
    if (event.getArrivalTime() == lastEventTime_) return;
    takeSamples();
    lastEventTime_ = event.getArrivalTime();
}

void Extremes::moduleFinished(const Module& module) {
    for (Number& number : numbers_) {
        if (number.module == &module) number.module = nullptr;
    }
}

void Extremes::takeSamples() {
    for (Number& number : numbers_) {
        if (number.module == nullptr) continue;
        const Sample sample{lastEventTime_, number.read()};
        if (!std::isfinite(sample.value)) continue;
        if (!number.lowest) number.lowest = number.highest = Peak{sample};
        number.lowest->note(sample, sample.value < number.lowest->start.value);
        number.highest->note(sample, sample.value > number.highest->start.value);
    }
}

FieldJson Extremes::describe() {
    takeSamples();
    FieldJson list = FieldJson::array();
    for (const Number& number : numbers_) {
        // The client has read a number that has not changed.
        if (!number.lowest || number.lowest->start.value == number.highest->start.value) continue;
        for (const Peak& peak : {*number.lowest, *number.highest}) {
            for (const std::optional<Sample>& sample : {std::optional{peak.start}, peak.end}) {
                if (sample) list.push_back({sample->time.sinceEpoch().toSeconds(), number.index, sample->value});
            }
        }
    }
    return list;
}

}  // namespace tickwork::control
