#include <tickwork/config/input_cache.h>
#include <tickwork/detail/handler.h>
#include <tickwork/extension/partition_guard.h>
#include <tickwork/model/param.h>

#include "located_error.h"
#include "parameter_changes.h"
#include "parameter_resolver.h"

namespace tickwork {
namespace {

/// An error that already quotes the line or the declaration at fault.
class SourcedError : public Error {
public:
    using Error::Error;
};

/// Applies `change` to a value, or to all those in a list.
template <class Change>
Value changeLeaves(const Value& value, const Change& change) {
    if (value.type() != Value::Type::List) return change(value);
    std::vector<Value> items;
    for (const Value& item : value.toList()) items.push_back(changeLeaves(item, change));
    return Value::fromList(std::move(items));
}

const Assign* findAssignment(const Parameter& parameter) {
    const detail::Construction* construction = detail::Construction::current();
    while (construction != nullptr && construction->module != parameter.getOwner()) construction = construction->outer;
    if (construction == nullptr) return nullptr;
    for (const Assign& assignment : construction->assignments) {
        if (assignment.name == parameter.getName()) return &assignment;
    }
    return nullptr;
}

}  // namespace

/// Answers an expression's questions on behalf of the module that owns the parameter.
class Parameter::Context final : public ExpressionContext {
public:
    explicit Context(const Parameter& parameter) : parameter_(parameter), module_(*parameter.getOwner()) {}
    /// For a trial, which must leave the module's streams alone.
    Context(const Parameter& parameter, Rng& scratch, std::string_view iniFile)
        : parameter_(parameter), module_(*parameter.getOwner()), scratch_(&scratch), iniFile_(iniFile) {}

    Value readParameter(std::span<const std::string> path) override {
        const Module* holder = &module_;
        for (const std::string& step : path.first(path.size() - 1)) {
            if (step == "this") continue;
            const Module* next = step == "parent" ? holder->getOwner() : holder->findChild(step);
            if (next == nullptr) {
                throw Error(fmt::format("{} has no '{}'; a module can only be named once it exists",
                                        holder->getFullPath(), step));
            }
            holder = next;
        }
        const Parameter* parameter = detail::findParameter(*holder, path.back());
        if (parameter == nullptr) detail::throwNoParameter(*holder, path.back());
        if (parameter->isVolatile() && &holder->getPartition() != &module_.getPartition()) {
            detail::refuseAcrossPartitions(fmt::format("cannot read the volatile {}", parameter->getFullPath()));
        }
        const Expression* expression = scratch_ != nullptr ? parameter->findExpression() : nullptr;
        if (expression == nullptr) return parameter->getValue();
        parameter->resolve();  // throws if it is the one on trial
        Context other{*parameter, *scratch_, parameter->getIniFile()};
        return expression->evaluate(other);
    }
    std::int64_t getIndex(int ancestor) override {
        const Module* element = &module_;
        for (int i = 0; i < ancestor && element != nullptr; ++i) element = element->getOwner();
        if (element == nullptr || ancestor < 0) {
            throw Error(fmt::format("{} has no ancestor number {}", module_.getFullPath(), ancestor));
        }
        if (element->getIndex() < 0) {
            throw Error(fmt::format("{} has no index, as it is not in a vector", element->getFullPath()));
        }
        return element->getIndex();
    }
    std::string getFullPath() override { return module_.getFullPath(); }
    std::string getFullName() override { return module_.getFullName(); }
    Picoseconds getSimTimePicoseconds() override { return module_.simTime().ticks(); }
    double draw(Distribution distribution, std::span<const double> arguments, int generator) override {
        return stream(generator).draw(distribution, arguments);
    }
    std::int64_t drawInteger(std::int64_t low, std::int64_t high, int generator) override {
        return stream(generator).intuniform(low, high);
    }
    std::string_view getIniFile() override { return scratch_ != nullptr ? iniFile_ : parameter_.getIniFile(); }
    const Config& getConfig() override { return detail::networkOf(module_).run.config; }
    std::string getParameterPath() override { return parameter_.getFullPath(); }
    InputCache& getInputCache() override { return tickwork::getInputCache(module_); }

private:
    Rng& stream(int generator) {
        if (scratch_ != nullptr) return *scratch_;
        return module_.rng(detail::networkOf(module_).streams.chooseParameterStream(parameter_.getName(), generator));
    }

    const Parameter& parameter_;
    Module& module_;
    Rng* scratch_ = nullptr;
    std::string_view iniFile_;
};

void detail::throwIntegerOutOfRange(Ticks number, Ticks least, Ticks most) {
    throw Error(fmt::format("{} is outside the range from {} to {}", number, least, most));
}

Assign::Assign(std::string_view parameter, Expr expression) : name(parameter), value(std::move(expression)) {}

void detail::throwInElement(std::size_t index, const Error& error) {
    throw Error(fmt::format("element {} of the list: {}", index, error.what()));
}

InputCache& getInputCache(const Module& module) { return detail::networkOf(module).inputs; }

void detail::throwNoParameter(const Module& module, std::string_view name) {
    std::vector<std::string> names;
    module.forEachMember([&names](const Member& member) {
        if (member.getKind() == MemberKind::Parameter) names.emplace_back(member.getName());
    });
    throw Error(fmt::format("{} has no parameter '{}'{}", module.getFullPath(), name, suggestNames(name, names)));
}

const Parameter* detail::findParameter(const Module& module, std::string_view name) {
    return static_cast<const Parameter*>(Members::find(module, name, MemberKind::Parameter));
}

Parameter::Parameter(Module* owner, std::string_view name, std::string_view unit, std::string_view doc,
                     bool hasConstant, const std::optional<Expr>& defaultExpression, bool isMutable, bool isExternal)
    : Member(owner, name, MemberKind::Parameter),
      hasDefault_(hasConstant || defaultExpression),
      isMutable_(isMutable),
      isExternal_(isExternal),
      info_(&detail::ParameterResolver::of(detail::networkOf(*owner)).intern(name, unit, doc, defaultExpression)) {}

const Entry* Parameter::findEntry() const {
    ParameterLookup& lookup = detail::networkOf(*getOwner()).parameters;
    return lookup.mayAssign(getName()) ? lookup.find(getOwner()->getFullPath(), getName(), hasDefault_) : nullptr;
}

std::string Parameter::getSource() const {
    if (isChanged_) return "a change during the run";
    if (origin_ == Origin::Configuration) return findEntry()->location.str();
    return origin_ == Origin::Parent ? "parent" : "default";
}

std::string_view Parameter::getIniFile() const {
    if (isChanged_) return detail::extensionOf<detail::ParameterHistory>(*getOwner()).changes.at(getName()).iniFile;
    const std::string* file = origin_ == Origin::Configuration ? findEntry()->location.file.get() : nullptr;
    return file != nullptr ? *file : std::string_view{};
}

Value Parameter::resolvePaths(const Value& value) const {
    return changeLeaves(value,
                        [this](const Value& path) { return Value{resolveInputPath(getIniFile(), path.toString())}; });
}

void Parameter::resolveIfLate() {
    if (detail::phaseOf(*getOwner()) != detail::ModulePhase::Constructing) resolve();
}

void Parameter::resolveNow() {
    if (state_ == State::Evaluating) throw Error(fmt::format("{} depends on itself", getFullPath()));
    if (detail::ModuleTree::findBuilder() != nullptr) wasReadInBuild_ = true;
    state_ = state_ == State::Unread ? State::Resolved : State::Evaluating;
    if (state_ == State::Resolved) return;
    const detail::Finally settle{[this] {
        if (state_ == State::Evaluating) state_ = State::Unresolved;
    }};

    const Assign* assignment = findAssignment(*this);
    const Entry* entry = assignment == nullptr || assignment->isDefault ? findEntry() : nullptr;
    if (assignment != nullptr && entry == nullptr) {
        origin_ = Origin::Parent;
        assignFromParent(*assignment);
        ParameterLookup& lookup = detail::networkOf(*getOwner()).parameters;
        if (!assignment->isDefault && lookup.mayAssign(getName()))
            lookup.noteAssigned(getOwner()->getFullPath(), getName());
    } else if (entry != nullptr) {
        origin_ = Origin::Configuration;
        assignExpression(entry->expression());
    } else if (info_->defaultExpression) {
        assignExpression(*info_->defaultExpression);
    } else if (!hasDefault_) {
        throw detail::LocatedError(
            fmt::format("parameter {} has no value and no default; set it with a line such as \"**.{} = ...\"",
                        getFullPath(), getName()));
    }
    state_ = State::Resolved;
    if (const auto& adjust = detail::ParameterResolver::of(detail::networkOf(*getOwner())).adjust) adjust(*this);
}

void Parameter::assignFromParent(const Assign& assignment) {
    try {
        if (const auto* expression = std::get_if<Expr>(&assignment.value)) {
            return assignExpression(Expression::parse(expression->text));
        }
        assign(changeLeaves(std::get<Value>(assignment.value), [this](const Value& value) {
            if (!value.isNumber() || !value.unit().isNone() || isDuration()) return value;
            return value.type() == Value::Type::Integer ? Value{value.toInteger(), unit()}
                                                        : Value{value.toDouble(), unit()};
        }));
    } catch (const Error&) {
        rethrowWithSource({});
    }
}

void Parameter::assignExpression(const Expression& expression) {
    const bool isForLater = keep(expression.isConstant() ? nullptr : &expression) && !expression.isConstant();
    Context context{*this};
    try {
        isForLater ? expression.prepare(context) : assign(expression.evaluate(context));
    } catch (const Error&) {
        rethrowWithSource(expression.text());
    }
}

Value Parameter::tryOut(const Expression& expression, std::string_view iniFile) const {
    Rng scratch;
    Context context{*this, scratch, iniFile};
    const detail::Finally settle{[this, before = state_] { state_ = before; }};
    if (isVolatile()) state_ = State::Evaluating;
    Value value = expression.evaluate(context);
    requireFit(value);
    return value;
}

void Parameter::evaluate(const Expression& expression, void (*take)(const Parameter&, const Value&, void*),
                         void* result) const {
    Context context{*this};
    state_ = State::Evaluating;
    const detail::Finally settle{[this] { state_ = State::Resolved; }};
    try {
        take(*this, expression.evaluate(context), result);
    } catch (const Error&) {
        rethrowWithSource(expression.text());
    }
}

void Parameter::rethrowWithSource(std::string_view text) const {
    try {
        throw;
    } catch (const SourcedError&) {
        throw;
    } catch (const detail::LocatedError&) {
        throw;
    } catch (const Error& error) {
        const std::string source = isChanged_                         ? fmt::format("the new value \"{}\"", text)
                                   : origin_ == Origin::Configuration ? findEntry()->describe()
                                   : origin_ == Origin::Parent        ? "the Assign of its parent"
                                                                      : fmt::format("the default \"{}\"", text);
        throw SourcedError(fmt::format("{}: parameter '{}': {}", source, getName(), error.what()));
    }
}

}  // namespace tickwork
