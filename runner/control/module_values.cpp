#include "module_values.h"

#include <fmt/ranges.h>
#include <tickwork/continuous.h>
#include <tickwork/embedding/module_state.h>
#include <tickwork/embedding/result_data.h>
#include <tickwork/model/process.h>
#include <tickwork/model/statistic.h>

#include <algorithm>

#include "event_text.h"

namespace tickwork::control {

std::vector<std::pair<std::string, double>> readVariables(const ContinuousState& continuous) try {
    return continuous.getVariables();
} catch (const Error&) {
    return {};
}

ModuleValues::ModuleValues(Module& module) : values_(viewState(module)) {
    const auto add = [this](std::string name, double value) {
        values_.emplace_back(std::move(name), viewFields(figures_.emplace_back(value)));
    };
    module.forEachMember([&](const Member& member) {
        if (const auto* continuous = dynamic_cast<const ContinuousState*>(&member)) {
            for (const auto& [name, value] : readVariables(*continuous)) add(name, value);
        }
        if (member.getKind() != MemberKind::Statistic) return;
        if (const auto* level = dynamic_cast<const Level*>(&member)) add(level->getFullName(), level->get());
        for (const ScalarResult& figure : readFigures(member))
            add(member.getFullName() + '.' + figure.name, figure.value);
    });
}

std::vector<ScalarResult> readFigures(const Member& statistic) try {
    const auto* recorder = dynamic_cast<const Recorder*>(&statistic);
    return recorder != nullptr ? recorder->getFigures() : std::vector<ScalarResult>{};
} catch (const Error&) {
    return {};
}

bool Condition::test(const auto& fields) try { return filter_.matches(fields); } catch (const Error& error) {
    error_ = error.what();
    return false;
}

bool Condition::matches(Event& event) {
    const ProcessRef process = detail::findProcessOf(event);
    if (!process.isAlive()) return test(event.getMessage());
    std::string name = process.getName();
    std::uint64_t number = process.getNumber();
    return test(
        std::vector<std::pair<std::string, FieldView>>{{"process", viewFields(name)}, {"case", viewFields(number)}});
}

bool Condition::matches(Module& module) { return test(ModuleValues{module}.list()); }

void Condition::requireTestable(Module& module) const {
    const ModuleValues values{module};
    // An optional that is empty now may have the field later.
    const auto isOptional = [](const auto& value) { return value.second.shape->kind >= FieldKind::List; };
    if (filter_.test(values.list()) || std::ranges::any_of(values.list(), isOptional)) return;
    std::vector<std::string_view> names;
    for (const auto& value : values.list()) names.emplace_back(value.first);
    throw Error(fmt::format("the condition names a value that {} does not have; it has [{:.500}]", module.getFullPath(),
                            fmt::format("{}", fmt::join(names, ", "))));
}

}  // namespace tickwork::control
