#include "module_values.h"

#include <fmt/ranges.h>
#include <tickwork/continuous.h>
#include <tickwork/embedding/module_state.h>
#include <tickwork/embedding/result_data.h>
#include <tickwork/model/process.h>
#include <tickwork/model/statistic.h>

#include <algorithm>
#include <limits>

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

void forEachNumber(const std::string& name, FieldView value, const std::function<bool(const NamedNumber&)>& visit) {
    const FieldKind kind = value.shape->kind;
    if (kind < FieldKind::String) {
        visit({name, value});
    } else if (kind >= FieldKind::List && kind <= FieldKind::Map) {
        visit({name + ".size", value});
    } else if (kind == FieldKind::Record || kind == FieldKind::Optional) {
        const bool isOptional = kind == FieldKind::Optional;
        const std::vector<std::string> names = value.shape->getFieldNames();
        std::size_t index = 0;
        bool goesOn = true;
        value.shape->forEach(value.data, [&](FieldView part) {
            forEachNumber(isOptional ? name : name + '.' + names[index++], part, [&](const NamedNumber& number) {
                return goesOn = visit({number.name, number.view, number.isInOptional || isOptional});
            });
            return goesOn;
        });
    }
}

double readNumber(FieldView number) {
    const FieldKind kind = number.shape->kind;
    const auto [whole, real] = number.shape->get(number.data);
    if (kind == FieldKind::Real || kind == FieldKind::RealDuration) return real;
    if (kind != FieldKind::Time && kind != FieldKind::Duration) return static_cast<double>(whole);
    const Duration time = Duration::fromTicks(whole);
    return time != Duration::never() ? time.toSeconds() : std::numeric_limits<double>::infinity();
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
