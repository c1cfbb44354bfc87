#include "parameter_changes.h"

#include <tickwork/config/config.h>
#include <tickwork/config/dates.h>
#include <tickwork/detail/handler.h>
#include <tickwork/extension/parameter_hook.h>

#include "network.h"

#include <algorithm>
#include <climits>

namespace tickwork {
namespace detail {
namespace {

const Option changeAtOption{
    {.name = "change-at",
     .type = OptionType::Custom,
     .doc = "New values of a volatile or mutable parameter, as in **.service.change-at = 10s: 80ms, 1min: 50ms.",
     .perObject = true,
     .isAlwaysRead = true}};

struct PlannedChange {
    SimTime time;
    std::string_view text;
    friend bool operator==(const PlannedChange&, const PlannedChange&) = default;
};

std::vector<PlannedChange> splitPlan(std::string_view plan, const Module& owner) {
    std::vector<PlannedChange> changes;
    for (const std::string_view item : Expression::splitList(plan)) {
        // The colons of a date's time of day come before the one that is sought.
        std::string_view afterDate = item.substr(std::min(item.find_first_not_of(" \t"), item.size()));
        takeDate(afterDate);
        const std::size_t colon = item.find(':', item.size() - afterDate.size());
        if (colon == std::string_view::npos) throw Error("a change is written like 10s: 80ms");
        const auto time = SimTime::fromTicks(networkOf(owner).run.config.parseTime(item.substr(0, colon)));
        if (!changes.empty() && time <= changes.back().time) throw Error("the times must rise");
        changes.push_back({time, item.substr(std::min(item.find_first_not_of(" \t", colon + 1), item.size()))});
    }
    return changes;
}

std::optional<PlannedChange> findChangeInForce(std::string_view plan, const Module& owner) {
    if (plan.empty()) return std::nullopt;
    const std::vector<PlannedChange> changes = splitPlan(plan, owner);
    const auto next = std::ranges::upper_bound(changes, owner.simTime(), {}, &PlannedChange::time);
    return next != changes.begin() ? std::optional{*std::prev(next)} : std::nullopt;
}

std::string_view iniFileOf(const Entry& entry) {
    return entry.location.file ? *entry.location.file : std::string_view{};
}

}  // namespace

ParameterPlan::ParameterPlan(Parameter& parameter, const Entry& entry)
    : Timer(parameter.getOwner(), parameter.getName() + ".change", [this] { ring(); }),
      parameter_(parameter),
      entry_(entry) {
    try {
        for (const auto& [time, text] : splitPlan(entry.value, *getOwner())) {
            changes_.emplace_back(time, ParameterChanges::check(parameter, text, iniFileOf(entry)));
        }
    } catch (const Error& error) {
        entry.fail(error.what());
    }
    armForNext();
    assignLatest();
    if (next_ > 0) ParameterChanges::announce(parameter);
}

const std::string& ParameterPlan::getText() const { return entry_.value; }

void ParameterPlan::assignLatest() {
    if (next_ > 0) ParameterChanges::assign(parameter_, changes_[next_ - 1].second, iniFileOf(entry_));
}

bool ParameterPlan::takeOverFrom(std::string_view earlierPlan) {
    armForNext();
    if (next_ == 0 || ParameterChanges::agreeNow(*getOwner(), entry_.value, earlierPlan)) return false;
    assignLatest();
    return true;
}

void ParameterPlan::armForNext() {
    const auto isPast = [this](const auto& change) { return change.first <= getOwner()->simTime(); };
    next_ = static_cast<std::size_t>(std::ranges::partition_point(changes_, isPast) - changes_.begin());
    scheduleAt(next_ < changes_.size() ? changes_[next_].first : SimTime::never(), Priority{INT_MIN});
}

void ParameterPlan::ring() {
    ParameterChanges::assign(parameter_, changes_.at(next_).second, iniFileOf(entry_));
    armForNext();
    ParameterChanges::announce(parameter_);
}

bool ParameterChanges::agreeNow(const Module& owner, std::string_view plan, std::string_view otherPlan) {
    return findChangeInForce(plan, owner) == findChangeInForce(otherPlan, owner);
}

Expression ParameterChanges::check(const Parameter& parameter, std::string_view text, std::string_view iniFile) {
    try {
        Expression value = Expression::parse(text);
        const Value tried = parameter.tryOut(value, iniFile);
        if (!isHooked(parameter)) ModuleTree::checkParameterChange(*parameter.getOwner(), parameter.getName(), tried);
        if (parameter.isMutable()) return value;
    } catch (const Error& error) {
        throw Error(fmt::format("{} cannot be \"{:.200}\": {}", parameter.getFullPath(), text, error.what()));
    }
    throw Error(
        fmt::format("{} cannot change during a run; make it a VolatileParam, or declare it with {{.isMutable = true}}",
                    parameter.getFullPath()));
}

void ParameterChanges::noteChange(Parameter& parameter, std::string_view iniFile) {
    auto& change = extensionOf<ParameterHistory>(*parameter.getOwner()).changes[parameter.getName()];
    if (!parameter.isChanged_) change.configured = encodeSetting(parameter);
    change.iniFile = iniFile;
    parameter.isChanged_ = true;
    partitionOf(*parameter.getOwner()).noteChange();
}

void ParameterChanges::assign(Parameter& parameter, const Expression& value, std::string_view iniFile) {
    networkOf(*parameter.getOwner()).tree.beforeParameterChange(*parameter.getOwner());
    noteChange(parameter, iniFile);
    parameter.assignExpression(value);
}

void ParameterChanges::announce(Parameter& parameter) {
    Module& module = *parameter.getOwner();
    if (phaseOf(module) != ModulePhase::Initialized || isHooked(parameter)) return parameter.onChange();
    partitionOf(module).setCurrentModule(&module);
    parameter.onChange();
    ModuleTree::parameterChanged(module, parameter.getName());
    partitionOf(module).setCurrentModule(nullptr);
}

Parameter* ParameterChanges::findOrMake(Module& module, std::string_view name) {
    if (const Parameter* own = findParameter(module, name)) return const_cast<Parameter*>(own);
    for (const void* make : TypeEntry::list(typeid(ParameterHook::Make))) {
        if (auto made = (*static_cast<const ParameterHook::Make*>(make))(module, name))
            return extensionOf<ParameterHistory>(module).hooked.emplace_back(std::move(made)).get();
    }
    return nullptr;
}

bool ParameterChanges::isHooked(const Member& member) {
    const auto* history = findExtension<ParameterHistory>(*member.getOwner());
    return history != nullptr &&
           std::ranges::any_of(history->hooked, [&member](const auto& each) { return each.get() == &member; });
}

bool ParameterChanges::arePlanned(const Config& config) { return config.isSetAnywhere(changeAtOption); }

void ParameterChanges::plan(Module& module) {
    module.forEachMember([&](Member& member) {
        if (member.getKind() != MemberKind::Parameter) return;
        const Entry* entry = networkOf(module).run.config.find(changeAtOption, member.getFullPath());
        if (entry == nullptr || entry->isDefault()) return;
        extensionOf<ParameterHistory>(module).plans.push_back(
            std::make_unique<ParameterPlan>(static_cast<Parameter&>(member), *entry));
    });
}

ParameterPlan* ParameterChanges::findPlan(const Parameter& parameter) {
    const auto* history = findExtension<ParameterHistory>(*parameter.getOwner());
    if (history == nullptr) return nullptr;
    for (const std::unique_ptr<ParameterPlan>& plan : history->plans) {
        if (&plan->parameter_ == &parameter) return plan.get();
    }
    return nullptr;
}

}  // namespace detail

std::string_view Parameter::getPlannedChanges() const {
    const detail::ParameterPlan* plan = detail::ParameterChanges::findPlan(*this);
    return plan != nullptr ? plan->getText() : std::string_view{};
}

}  // namespace tickwork
