#pragma once

#include <tickwork/config/expression.h>
#include <tickwork/model/module.h>

#include <optional>

namespace tickwork {

struct Entry;

namespace detail {
class ParameterChanges;
class ParameterResolver;
}  // namespace detail

template <class T>
concept ParameterValue = ScalarValue<detail::LeafOf<T>> || detail::PathValue<detail::LeafOf<T>>;

/// A constant in the parameter's unit, an Expr, or nothing.
template <class T>
struct DefaultValue {
    DefaultValue() noexcept {}  // NOLINT(modernize-use-equals-default): GCC 12 crashes on a defaulted one
    // NOLINTBEGIN(google-explicit-constructor)
    template <std::convertible_to<T> Constant>
    DefaultValue(const Constant& value) : constant(static_cast<T>(value)) {
        static_assert(!std::integral<T> || std::integral<Constant> || std::is_enum_v<Constant>,
                      "the default of an integer or a bool is an integer, a bool or an Expr");
        if constexpr (std::integral<T> && std::integral<Constant>) narrowInteger<T>(value);
    }
    template <detail::ListValue List = T>
    DefaultValue(std::initializer_list<detail::ItemOf<T>> items) : constant(List(items)) {}
    DefaultValue(Expr value) : expression(std::move(value)) {}
    // NOLINTEND(google-explicit-constructor)

    std::optional<T> constant;
    std::optional<Expr> expression;
};

template <class T>
struct ParamOptions {
    DefaultValue<T> defaultValue = {};  ///< Without one, the ini file or the parent must give a value.
    std::string_view unit = {};         ///< For numbers. A Duration needs none.
    std::string_view doc = {};
    /// It may be given another value during a run, or when a checkpoint is restored. A volatile one always may.
    bool isMutable = false;
    /// It only says how to reach the outside world, as a port number does. A replay or a restored run may have another.
    bool isExternal = false;
};

/// A value that the parent, the ini file or the declaration gives a module, in that order of precedence.
///
/// It can be read from the module's constructor on. Having no value is an error, as are a wrong unit, a fraction for an
/// integer, and a value outside the range of the type. A list has the default `{2, 5}`, and an empty one is written
/// `std::vector<int>{}`.
///
/// Each change of `change-at` is made in an event, the first of its time. A changed value outlasts a restore, unless
/// the new run configures the parameter otherwise than the saved run did. If the last change that its `change-at` has
/// by the time of the checkpoint is a new one, the restore makes that change.
class Parameter : public Member {
public:
    std::string_view getUnit() const { return info_->unit.name(); }
    std::string_view getDoc() const { return info_->doc; }
    /// "omnetpp.ini:3", "command line", "parent", "default" or "a change during the run".
    std::string getSource() const;
    /// The ini file that sets the parameter. Empty if none does.
    std::string_view getIniFile() const;
    virtual bool isVolatile() const { return false; }
    bool isMutable() const { return isMutable_ || isVolatile(); }
    bool isExternal() const { return isExternal_; }
    /// The text of the `change-at` that names it, or empty. That is known from its module's build() on.
    std::string_view getPlannedChanges() const;
    bool hasPlannedChanges() const { return !getPlannedChanges().empty(); }
    /// Reads the parameter, which draws afresh if it is volatile.
    virtual Value getValue() const = 0;
    /// As ini text, and without any draw: the expression of a volatile parameter, otherwise the value.
    virtual std::string str() const { return getValue().str(); }

    /// The data that all parameters of one declaration share.
    struct Info {
        Unit unit;
        std::string doc;
        std::optional<Expression> defaultExpression;
    };

protected:
    Parameter(Module* owner, std::string_view name, std::string_view unit, std::string_view doc, bool hasConstant,
              const std::optional<Expr>& defaultExpression, bool isMutable, bool isExternal);

    Unit unit() const { return info_->unit; }
    /// Gives the parameter its value, unless it has one. Parameters may refer to each other, so this happens on demand,
    /// while the module is constructed.
    void resolve() const {
        if (state_ != State::Resolved) [[unlikely]] {
            const_cast<Parameter*>(this)->resolveNow();
        }
    }
    /// Ends the constructor. Resolves the parameter if its owner has been constructed already.
    void resolveIfLate();
    /// Evaluates an expression and hands the result to `take`, adding the place to any error.
    void evaluate(const Expression& expression, void (*take)(const Parameter&, const Value&, void* result),
                  void* result) const;

    /// Makes a path, or those in a list, absolute.
    Value resolvePaths(const Value& value) const;

private:
    friend class detail::ParameterResolver;
    friend class detail::ParameterChanges;
    class Context;

    /// Unread is for a mutable parameter that has its value. It sends the first read to resolveNow(), which notes it.
    enum class State : std::uint8_t { Unresolved, Evaluating, Unread, Resolved };
    enum class Origin : std::uint8_t { Declaration, Parent, Configuration };

    virtual void assign(const Value& value) = 0;
    virtual bool isDuration() const = 0;
    /// Called when the parameter has been given another value than its first, before the module is told.
    virtual void onChange() {}
    /// Throws if assign() would.
    virtual void requireFit(const Value& value) const = 0;
    /// A volatile parameter stores the expression, or drops its own if that is null, and returns true.
    virtual bool keep(const Expression* /*expression*/) { return false; }
    virtual const Expression* findExpression() const { return nullptr; }
    /// Evaluates the expression once, and throws if the value does not fit. It draws from a scratch random stream.
    Value tryOut(const Expression& expression, std::string_view iniFile) const;

    void resolveNow();
    void assignExpression(const Expression& expression);
    void assignFromParent(const Assign& assignment);
    const Entry* findEntry() const;
    [[noreturn]] void rethrowWithSource(std::string_view text) const;

    mutable State state_ = State::Unresolved;
    Origin origin_ = Origin::Declaration;
    bool hasDefault_ : 1;
    bool isMutable_ : 1;
    bool isExternal_ : 1;
    bool isChanged_ : 1 = false;
    bool wasReadInBuild_ : 1 = false;
    const Info* info_;
};

/// The cache of the data files that the modules of this simulation have read.
InputCache& getInputCache(const Module& module);

namespace detail {

/// Null if the module has no parameter of that name.
const Parameter* findParameter(const Module& module, std::string_view name);
[[noreturn]] void throwNoParameter(const Module& module, std::string_view name);

template <class T>
class TypedParameter : public Parameter {
    static_assert(ParameterValue<T>,
                  "a parameter is a bool, an integer, a double, a std::string, a Duration, a "
                  "std::filesystem::path, or a std::vector of one of those");

public:
    std::string getTypeName() const final { return nameOfType(typeid(T)); }

protected:
    TypedParameter(Module* owner, std::string_view name, const ParamOptions<T>& options)
        : Parameter(owner, name, std::same_as<LeafOf<T>, Duration> ? "s" : options.unit, options.doc,
                    options.defaultValue.constant.has_value(), options.defaultValue.expression, options.isMutable,
                    options.isExternal),
          value_(options.defaultValue.constant.value_or(T{})) {}

    T convert(const Value& value) const {
        if constexpr (PathValue<LeafOf<T>>) {
            return fromValue<T>(resolvePaths(value), unit());
        } else {
            return fromValue<T>(value, unit());
        }
    }

    T value_;

private:
    void assign(const Value& value) final { value_ = convert(value); }
    void requireFit(const Value& value) const final { convert(value); }
    bool isDuration() const final { return std::same_as<LeafOf<T>, Duration>; }
};

}  // namespace detail

/// A parameter that is evaluated once. Read it by calling it.
template <class T>
class Param final : public detail::TypedParameter<T> {
public:
    Param(Module* owner, std::string_view name, const ParamOptions<T>& options = {})
        : Param::TypedParameter(owner, name, options) {
        this->resolveIfLate();
    }

    const T& operator()() const {
        this->resolve();
        return this->value_;
    }
    Value getValue() const override { return detail::toValue((*this)(), this->unit()); }

private:
    std::size_t getObjectSize() const override { return Member::sizeOf(*this); }
};

/// A parameter that is evaluated at every read, so that `exponential(1s)` draws afresh.
template <class T>
class VolatileParam final : public detail::TypedParameter<T> {
public:
    VolatileParam(Module* owner, std::string_view name, const ParamOptions<T>& options = {})
        : VolatileParam::TypedParameter(owner, name, options) {
        this->resolveIfLate();
    }

    T operator()() const {
        this->resolve();
        if (!expression_) return this->value_;
        T result;
        const auto take = [](const Parameter& self, const Value& value, void* to) {
            *static_cast<T*>(to) = static_cast<const VolatileParam&>(self).convert(value);
        };
        this->evaluate(*expression_, take, &result);
        return result;
    }
    bool isVolatile() const override { return true; }
    Value getValue() const override { return detail::toValue((*this)(), this->unit()); }
    std::string str() const override { return expression_ ? expression_->text() : getValue().str(); }

private:
    std::size_t getObjectSize() const override { return Member::sizeOf(*this); }
    bool keep(const Expression* expression) override {
        expression_ = expression != nullptr ? std::optional{*expression} : std::nullopt;
        return true;
    }
    const Expression* findExpression() const override { return expression_ ? &*expression_ : nullptr; }

    std::optional<Expression> expression_;
};

}  // namespace tickwork
