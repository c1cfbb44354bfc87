// Parameters in checkpoints, and on their way to another process.
#include <tickwork/config/config.h>

#include "network.h"
#include "parameter_changes.h"

#include <map>

namespace tickwork::detail {
namespace {

enum class SettingTag : char {
    Expression = 'x',
    Bool = 'b',
    Integer = 'i',
    Real = 'r',
    Time = 't',
    Text = 's',
    List = 'l'
};

/// Encodes the value exactly. The unit is left out, as it is that of the parameter.
void encodeConstant(std::string& bytes, const Value& value, bool isTime) {
    using enum Value::Type;
    const auto put = [&bytes](SettingTag tag, const auto& content) { encode(bytes, std::pair{tag, content}); };
    if (value.isNumber() && isTime) return put(SettingTag::Time, Duration::fromTicks(value.toPicoseconds()));
    if (value.type() == Bool) return put(SettingTag::Bool, value.toBool());
    if (value.type() == Integer) return put(SettingTag::Integer, value.toInteger(value.unit()));
    if (value.type() == Double) return put(SettingTag::Real, value.toDouble(value.unit()));
    if (value.type() == String) return put(SettingTag::Text, value.toString());
    put(SettingTag::List, std::uint64_t{value.toList().size()});
    for (const Value& item : value.toList()) encodeConstant(bytes, item, isTime);
}

Value decodeConstant(std::string_view& bytes, int depth = 0) {
    const auto tag = decode<SettingTag>(bytes);
    if (tag == SettingTag::Time) return Value::fromPicoseconds(decode<Duration>(bytes).ticks());
    if (tag == SettingTag::Bool) return Value{decode<bool>(bytes)};
    if (tag == SettingTag::Integer) return {decode<std::int64_t>(bytes)};
    if (tag == SettingTag::Real) return {decode<double>(bytes)};
    if (tag == SettingTag::Text) return Value{decode<std::string>(bytes)};
    constexpr int deepestList = 100;
    StateReader::require(tag == SettingTag::List && depth < deepestList);
    std::vector<Value> items;
    for (auto count = decode<std::uint64_t>(bytes); count > 0; --count)
        items.push_back(decodeConstant(bytes, depth + 1));
    return Value::fromList(std::move(items));
}

Assign decodeSetting(std::string_view name, std::string_view setting) {
    if (setting.starts_with(static_cast<char>(SettingTag::Expression)))
        return {name, Expr{std::string{setting.substr(1)}}};
    Assign assignment{name, false};
    assignment.value = decodeConstant(setting);
    return assignment;
}

std::string describeSetting(const Parameter& parameter, std::string_view setting) {
    const Assign assignment = decodeSetting({}, setting);
    if (const auto* expression = std::get_if<Expr>(&assignment.value)) return expression->text;
    const auto& value = std::get<Value>(assignment.value);
    return value.str() + std::string{value.isNumber() && value.unit().isNone() ? parameter.getUnit() : ""};
}

enum SavedParameterFlag : unsigned { WasChanged = 1, HasDefinition = 2, IsFromParent = 4, HasPlan = 8, HasBuilt = 16 };

/// By path: a setting, and the ini file that gave it.
using ParameterShare = std::map<std::string, std::pair<std::string, std::string>>;

}  // namespace

std::string ParameterChanges::encodeSetting(const Parameter& parameter) {
    if (const Expression* expression = parameter.findExpression())
        return static_cast<char>(SettingTag::Expression) + expression->text();
    // This read is not the model's.
    const bool isUnread = parameter.state_ == Parameter::State::Unread;
    if (isUnread) parameter.state_ = Parameter::State::Resolved;
    std::string bytes;
    encodeConstant(bytes, parameter.getValue(), parameter.isDuration());
    if (isUnread) parameter.state_ = Parameter::State::Unread;
    return bytes;
}

std::string ParameterChanges::getConfigured(const Parameter& parameter) {
    if (!parameter.isChanged_) return encodeSetting(parameter);
    return extensionOf<ParameterHistory>(*parameter.getOwner()).changes.at(parameter.getName()).configured;
}

std::string_view ParameterChanges::findBuilt(const Parameter& parameter) {
    if (!parameter.isChanged_) return {};
    return extensionOf<ParameterHistory>(*parameter.getOwner()).changes.at(parameter.getName()).built;
}

std::string_view ParameterChanges::getDefinition(const Parameter& parameter) {
    return parameter.origin_ == Parameter::Origin::Configuration ? parameter.findEntry()->value : std::string_view{};
}

void ParameterChanges::applySetting(Parameter& parameter, std::string_view setting) {
    parameter.keep(nullptr);
    parameter.assignFromParent(decodeSetting(parameter.getName(), setting));
}

void ParameterChanges::save(const Parameter& parameter, StateWriter& out) {
    const ParameterPlan* plan = findPlan(parameter);
    const bool isLate = parameter.getOwner()->wasAddedInRun();
    const auto flagIf = [](bool holds, unsigned flag) { return holds ? flag : 0; };
    out.writeName(parameter.getName());
    out.writeCount(flagIf(parameter.isChanged_, WasChanged) | flagIf(isLate, HasDefinition) |
                   flagIf(parameter.origin_ == Parameter::Origin::Parent, IsFromParent) |
                   flagIf(plan != nullptr, HasPlan) | flagIf(!findBuilt(parameter).empty(), HasBuilt));
    out.writeName(getConfigured(parameter));
    if (parameter.isChanged_) {
        out.writeName(encodeSetting(parameter));
        out.writeName(parameter.getIniFile());
    }
    if (!findBuilt(parameter).empty()) out.writeName(findBuilt(parameter));
    if (isLate) out.writeName(getDefinition(parameter));
    if (plan == nullptr) return;
    out.writeName(plan->entry_.value);
    std::string before = std::exchange(out.bytes, {});
    out.writeCount(plan->next_);
    Members::save(*plan, out);
    out.writeName(std::exchange(out.bytes, std::move(before)));
}

SavedParameter SavedParameter::read(StateReader& in) {
    SavedParameter saved;
    saved.name = in.readName();
    const std::uint64_t flags = in.readCount();
    const auto readIf = [&](SavedParameterFlag flag) {
        return (flags & flag) != 0 ? in.readName() : std::string_view{};
    };
    saved.configured = in.readName();
    saved.changed = readIf(WasChanged);
    saved.iniFile = readIf(WasChanged);
    saved.built = (flags & HasBuilt) != 0 ? in.readName() : saved.configured;
    saved.definition = readIf(HasDefinition);
    saved.isFromParent = (flags & IsFromParent) != 0;
    saved.planText = readIf(HasPlan);
    saved.planState = readIf(HasPlan);
    return saved;
}

Assign ParameterChanges::toAssignment(const SavedParameter& saved) {
    return decodeSetting(saved.name, saved.configured);
}

void ParameterChanges::takeBuiltSetting(Parameter& parameter, const SavedParameter& saved) {
    if (parameter.getOwner()->wasAddedInRun() && getDefinition(parameter) == saved.definition)
        applySetting(parameter, saved.configured);
    if (!parameter.isMutable() || encodeSetting(parameter) == saved.built) return;
    noteChange(parameter, parameter.getIniFile());
    extensionOf<ParameterHistory>(*parameter.getOwner()).changes.at(parameter.getName()).built = saved.built;
    try {
        applySetting(parameter, saved.built);
    } catch (const Error&) {
        // The old setting may name a file that is gone. That matters only if the build reads the parameter.
        applySetting(parameter, getConfigured(parameter));
        extensionOf<ParameterHistory>(*parameter.getOwner()).changes.at(parameter.getName()).built.clear();
    }
}

void ParameterChanges::requireSameBuild(const Parameter& parameter, const SavedParameter& saved) {
    // A name with a dot is that of a member's own parameter, such as a resource's capacity. The member restores itself.
    if (!parameter.isMutable() || !parameter.wasReadInBuild_ || parameter.getName().find('.') != std::string::npos)
        return;
    const std::string built =
        findBuilt(parameter).empty() ? getConfigured(parameter) : std::string{findBuilt(parameter)};
    const bool isSamePlan = agreeNow(*parameter.getOwner(), parameter.getPlannedChanges(), saved.planText);
    if (isSamePlan && built == saved.built) return;
    throw Error(fmt::format(
        "building the network has read {} with another value than in the saved run, which would change the past; {}",
        parameter.getFullPath(),
        isSamePlan
            ? fmt::format("it was {:.200}, so keep that and use change-at, or restore before the network is built, as "
                          "restore-from does",
                          describeSetting(parameter, saved.built))
            : "keep the change that change-at made at the start, and make new ones at the checkpoint's time or later"));
}

void ParameterChanges::requireCompatible(const Parameter& parameter, const SavedParameter& saved) {
    if (parameter.isMutable() || parameter.isExternal()) return;
    StateReader::require(saved.changed.empty());
    const std::string setting = encodeSetting(parameter);
    if (setting == saved.configured) return;
    std::string rule = "only one that is volatile, or declared with {.isMutable = true}, may differ";
    try {
        ModuleTree::checkParameterChange(*parameter.getOwner(), parameter.getName(), parameter.getValue());
    } catch (const Error& error) {
        rule = error.what();
    }
    throw Error(fmt::format("the parameter {} is {:.200} (from {}), and was {:.200}; {}", parameter.getFullPath(),
                            describeSetting(parameter, setting), parameter.getSource(),
                            describeSetting(parameter, saved.configured), rule));
}

bool ParameterChanges::restore(Parameter& parameter, const SavedParameter& saved, StateReader& in) {
    if (!parameter.isMutable()) return false;
    ParameterPlan* plan = findPlan(parameter);
    const bool isSamePlan = plan != nullptr && plan->entry_.value == saved.planText;
    const std::string_view last = saved.changed.empty() ? saved.configured : saved.changed;
    if (isSamePlan) {
        const std::string_view rest = std::exchange(in.bytes, saved.planState);
        plan->next_ = in.readCount(plan->changes_.size());
        Members::restore(*plan, in);
        StateReader::require(!plan->isScheduled() || plan->next_ < plan->changes_.size());
        in.bytes = rest;
    } else if (plan != nullptr && plan->takeOverFrom(saved.planText)) {
        return encodeSetting(parameter) != last;
    }
    // A change that was made during the saved run stays, unless this run configures another value.
    if (getConfigured(parameter) == saved.configured &&
        (!saved.changed.empty() || (parameter.isChanged_ && isSamePlan))) {
        noteChange(parameter, saved.iniFile);
        applySetting(parameter, last);
    } else if (encodeSetting(parameter) == findBuilt(parameter)) {
        applySetting(parameter, getConfigured(parameter));
    }
    return encodeSetting(parameter) != last;
}

void ParameterChanges::forEachPlanned(const Module& module, const std::function<void(Parameter&)>& visit) {
    if (const auto* history = findExtension<ParameterHistory>(module)) {
        for (const std::unique_ptr<ParameterPlan>& plan : history->plans) visit(plan->parameter_);
    }
    module.forEachChild([&visit](const Module& child) { forEachPlanned(child, visit); });
}

std::string ParameterChanges::encodeShare(const Module& root) {
    ParameterShare share;
    forEachPlanned(root, [&share](const Parameter& parameter) {
        if (parameter.isChanged_ && parameter.getOwner()->getPartition().isLocal())
            share.try_emplace(parameter.getFullPath(), encodeSetting(parameter), parameter.getIniFile());
    });
    std::string bytes;
    if (!share.empty()) encode(bytes, share);
    return bytes;
}

void ParameterChanges::adoptShare(const Module& root, std::string_view share) {
    if (share.empty()) return;
    const auto changes = decode<ParameterShare>(share);
    forEachPlanned(root, [&changes](Parameter& parameter) {
        const auto found = changes.find(parameter.getFullPath());
        if (found == changes.end()) return;
        noteChange(parameter, found->second.second);
        applySetting(parameter, found->second.first);
    });
}

}  // namespace tickwork::detail
