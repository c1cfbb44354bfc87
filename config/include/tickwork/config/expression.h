#pragma once

#include <tickwork/config/value.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tickwork {

class Config;
class InputCache;

/// The comments give the arguments that ExpressionContext::draw receives.
enum class Distribution {
    Uniform,          ///< a, b
    Exponential,      ///< mean
    Normal,           ///< mean, stddev
    Truncnormal,      ///< mean, stddev
    Bernoulli,        ///< p
    Intuniform,       ///< Goes to drawInteger.
    Intuniformexcl,   ///< Goes to drawInteger.
    Triang,           ///< a, b, c
    Lognormal,        ///< m, w
    Weibull,          ///< scale, shape
    Cauchy,           ///< a, b
    GammaD,           ///< alpha, theta
    Beta,             ///< alpha1, alpha2
    ErlangK,          ///< k, mean
    ChiSquare,        ///< k
    StudentT,         ///< i
    ParetoShifted,    ///< a, b, c
    Binomial,         ///< n, p
    Geometric,        ///< p
    Negbinomial,      ///< n, p
    Poisson,          ///< lambda
    LognormalMeanSd,  ///< mean, stddev
    GammaMeanSd,      ///< mean, stddev
    WeibullMeanSd     ///< mean, stddev
};

/// What an expression can ask of the place where it is evaluated. By default nothing is available.
class ExpressionContext {
public:
    virtual ~ExpressionContext() = default;

    /// The path is like {"count"}, {"this", "count"} or {"parent", "host[2]", "x"}.
    virtual Value readParameter(std::span<const std::string> path);
    /// Ancestor 0 is the module itself, 1 its parent.
    virtual std::int64_t getIndex(int ancestor);
    virtual std::string getFullPath();
    virtual std::string getFullName();
    virtual Picoseconds getSimTimePicoseconds();
    /// The arguments are plain numbers, in the result's unit where they have one. The callee checks their ranges.
    virtual double draw(Distribution distribution, std::span<const double> arguments, int generator);
    /// Both ends are included, and low <= high.
    virtual std::int64_t drawInteger(std::int64_t low, std::int64_t high, int generator);
    /// The ini file that holds the expression. Empty if it stands on the command line or in code.
    virtual std::string_view getIniFile() { return {}; }
    virtual InputCache& getInputCache();
    virtual const Config& getConfig();
    /// The full path of the parameter whose value is evaluated.
    virtual std::string getParameterPath() { return {}; }
};

namespace detail {

/// One operation of a compiled expression.
class ExpressionNode {
public:
    virtual ~ExpressionNode() = default;
    virtual Value evaluate(ExpressionContext& context) const = 0;
    /// The value, if it is known without a context.
    virtual const Value* constant() const { return nullptr; }
};

}  // namespace detail

/// A compiled value of the ini language. Immutable, cheap to copy and thread-safe.
class Expression {
public:
    /// Throws Error with the cause; the caller adds the place.
    static Expression parse(std::string_view text);
    /// The parts of a text between those commas that are in no brackets and no string.
    static std::vector<std::string_view> splitList(std::string_view text);

    /// True if evaluating never uses the context.
    bool isConstant() const { return root_->constant() != nullptr; }
    const std::string& text() const;
    /// Prepares the calls of IniFunctions whose arguments are constant, so that a bad file shows now. Draws nothing.
    void prepare(ExpressionContext& context) const;
    Value evaluate(ExpressionContext& context) const { return root_->evaluate(context); }
    /// Evaluates outside any module: names and random values are errors.
    Value evaluate() const;

private:
    struct Compiled;
    explicit Expression(std::shared_ptr<const Compiled> compiled);

    std::shared_ptr<const Compiled> compiled_;
    const detail::ExpressionNode* root_;
};

}  // namespace tickwork
