#include <tickwork/config/error.h>
#include <tickwork/config/expression.h>
#include <tickwork/model/rng.h>

#include <cmath>

namespace tickwork {

double Rng::draw(Distribution distribution, std::span<const double> arguments) {
    const auto real = [&](std::size_t i) {
        if (i >= arguments.size()) throw Error(fmt::format("argument {} of the distribution is missing", i + 1));
        return arguments[i];
    };
    const auto whole = [&](std::size_t i) {
        const double value = real(i);
        if (!(std::abs(value) < 0x1p63) || value != std::trunc(value)) {
            throw Error(fmt::format("argument {} of the distribution must be a 64-bit integer, not {}", i + 1, value));
        }
        return static_cast<std::int64_t>(value);
    };
    switch (distribution) {
        case Distribution::Uniform:
            return uniform(real(0), real(1));
        case Distribution::Exponential:
            return exponential(real(0));
        case Distribution::Normal:
            return normal(real(0), real(1));
        case Distribution::Truncnormal:
            return truncnormal(real(0), real(1));
        case Distribution::Triang:
            return triang(real(0), real(1), real(2));
        case Distribution::Lognormal:
            return lognormal(real(0), real(1));
        case Distribution::Weibull:
            return weibull(real(0), real(1));
        case Distribution::LognormalMeanSd:
            return lognormalMeanSd(real(0), real(1));
        case Distribution::GammaMeanSd:
            return gammaMeanSd(real(0), real(1));
        case Distribution::WeibullMeanSd:
            return weibullMeanSd(real(0), real(1));
        case Distribution::Cauchy:
            return cauchy(real(0), real(1));
        case Distribution::GammaD:
            return gammaD(real(0), real(1));
        case Distribution::Beta:
            return beta(real(0), real(1));
        case Distribution::ErlangK:
            return erlangK(whole(0), real(1));
        case Distribution::ChiSquare:
            return chiSquare(whole(0));
        case Distribution::StudentT:
            return studentT(whole(0));
        case Distribution::ParetoShifted:
            return paretoShifted(real(0), real(1), real(2));
        case Distribution::Bernoulli:
            return bernoulli(real(0)) ? 1 : 0;
        case Distribution::Intuniform:
            return static_cast<double>(intuniform(whole(0), whole(1)));
        case Distribution::Intuniformexcl:
            return static_cast<double>(intuniformexcl(whole(0), whole(1)));
        case Distribution::Binomial:
            return static_cast<double>(binomial(whole(0), real(1)));
        case Distribution::Geometric:
            return static_cast<double>(geometric(real(0)));
        case Distribution::Negbinomial:
            return static_cast<double>(negbinomial(whole(0), real(1)));
        case Distribution::Poisson:
            return static_cast<double>(poisson(real(0)));
    }
    throw Error("unknown distribution");
}

}  // namespace tickwork
