#include "expressions/distributions.h"

#include "text.h"

#include <array>
#include <limits>

namespace tickwork::ini {
namespace {

constexpr DistributionSyntax distributionTable[] = {
    {"uniform", Distribution::Uniform, "qq"},
    {"exponential", Distribution::Exponential, "q"},
    {"normal", Distribution::Normal, "qq"},
    {"truncnormal", Distribution::Truncnormal, "qq"},
    {"bernoulli", Distribution::Bernoulli, "p", true},
    {"intuniform", Distribution::Intuniform, "qq", true},
    {"intuniformexcl", Distribution::Intuniformexcl, "qq", true},
    {"triang", Distribution::Triang, "qqq"},
    {"lognormal", Distribution::Lognormal, "pp"},
    {"weibull", Distribution::Weibull, "qs"},
    {"cauchy", Distribution::Cauchy, "qq"},
    {"gamma_d", Distribution::GammaD, "pq"},
    {"beta", Distribution::Beta, "pp"},
    {"erlang_k", Distribution::ErlangK, "iq"},
    {"chi_square", Distribution::ChiSquare, "i"},
    {"student_t", Distribution::StudentT, "i"},
    {"pareto_shifted", Distribution::ParetoShifted, "pqq"},
    {"binomial", Distribution::Binomial, "ip", true},
    {"geometric", Distribution::Geometric, "p", true},
    {"negbinomial", Distribution::Negbinomial, "ip", true},
    {"poisson", Distribution::Poisson, "p", true},
    {"lognormal_mean_sd", Distribution::LognormalMeanSd, "qq"},
    {"gamma_mean_sd", Distribution::GammaMeanSd, "qq"},
    {"weibull_mean_sd", Distribution::WeibullMeanSd, "qq"},
};

int generatorOf(const DistributionSyntax& syntax, Arguments values) {
    const std::int64_t number = values.size() > syntax.arguments.size() ? values.back().toInteger() : 0;
    if (number < 0 || number > std::numeric_limits<int>::max()) fail("there is no random generator {}", number);
    return static_cast<int>(number);
}

/// Only points convert between a logarithmic unit and another one. A deviation of 1mW is not one of 0dBm.
void requireSameScale(const DistributionSyntax& syntax, Unit unit, Unit result) {
    const bool takesPoints =
        syntax.distribution == Distribution::Uniform || syntax.distribution == Distribution::Triang;
    if (takesPoints || unit == result || !(unit.isLogarithmic() || result.isLogarithmic())) return;
    fail("with a logarithmic unit, all arguments of {}() need the same one; write them in {}", syntax.name,
         result.isNone() ? unit.name() : result.name());
}

/// A call whose arguments are converted and checked, so that only the draw is left.
class PreparedDraw {
public:
    PreparedDraw(const DistributionSyntax& syntax, Arguments values)
        : count_(syntax.arguments.size()),
          distribution_(syntax.distribution),
          generator_(generatorOf(syntax, values)),
          givesInteger_(syntax.givesInteger) {
        if (const std::size_t first = syntax.arguments.find('q'); first != npos) unit_ = values[first].unit();
        for (std::size_t i = 0; i < count_; ++i) {
            const char kind = syntax.arguments[i];
            const bool hasUnit = kind == 'q' || (kind == 's' && !values[i].unit().isNone());
            if (hasUnit) requireSameScale(syntax, values[i].unit(), unit_);
            numbers_[i] =
                kind == 'i' ? static_cast<double>(values[i].toInteger()) : values[i].toDouble(hasUnit ? unit_ : Unit{});
        }
    }

    Value operator()(ExpressionContext& context) const {
        const double number = context.draw(distribution_, {numbers_.data(), count_}, generator_);
        return givesInteger_ ? Value{Value{number}.toInteger()} : Value{number, unit_};
    }

private:
    std::array<double, 3> numbers_{};
    std::size_t count_;
    Unit unit_;
    Distribution distribution_;
    int generator_;
    bool givesInteger_;
};

class PreparedIntegerDraw {
public:
    PreparedIntegerDraw(const DistributionSyntax& syntax, Arguments values)
        : unit_(values[0].unit()),
          low_(values[0].toInteger(unit_)),
          high_(values[1].toInteger(values[1].unit())),
          generator_(generatorOf(syntax, values)) {
        if (values[1].unit() != unit_) fail("both ends of {}() need the same unit", syntax.name);
        const bool excludesHigh = syntax.distribution == Distribution::Intuniformexcl;
        if (low_ > high_ || (excludesHigh && low_ == high_))
            fail("{}({}, {}) has no value to draw", syntax.name, low_, high_);
        if (excludesHigh) --high_;
    }

    Value operator()(ExpressionContext& context) const { return {context.drawInteger(low_, high_, generator_), unit_}; }

private:
    Unit unit_;
    std::int64_t low_;
    std::int64_t high_;
    int generator_;
};

template <class Prepared>
Node makeDrawWith(const DistributionSyntax& syntax, std::vector<Node> arguments) {
    if (const auto values = constantValues(arguments)) {
        try {
            return makeNode(Prepared{syntax, *values});
        } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the node below fails if it is ever evaluated
        }
    }
    const auto draw = [&syntax](Arguments values, ExpressionContext& context) {
        return Prepared{syntax, values}(context);
    };
    return makeContextCall(draw, std::move(arguments));
}

}  // namespace

std::span<const DistributionSyntax> distributions() { return distributionTable; }

Node makeDraw(const DistributionSyntax& syntax, std::vector<Node> arguments) {
    if (syntax.distribution == Distribution::Intuniform || syntax.distribution == Distribution::Intuniformexcl) {
        return makeDrawWith<PreparedIntegerDraw>(syntax, std::move(arguments));
    }
    return makeDrawWith<PreparedDraw>(syntax, std::move(arguments));
}

}  // namespace tickwork::ini
