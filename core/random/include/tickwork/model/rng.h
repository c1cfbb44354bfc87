#pragma once

#include <tickwork/model/fields.h>
#include <tickwork/model/time.h>
#include <tickwork/model/weights.h>

#include <array>
#include <bit>
#include <cstdint>
#include <span>

namespace tickwork {

enum class Distribution;

namespace detail {
class MersenneTwister;
}

/// A stream of random numbers, with distributions that follow OMNeT++'s parameter conventions.
///
/// The values depend on the seed alone, not on the standard library. An argument outside a distribution's domain, NaN
/// and infinity included, is an Error that names it. An Rng is also a UniformRandomBitGenerator, as std::shuffle wants.
/// It moves but does not copy: a copy made by accident would repeat the original's draws.
///
/// Values can differ in the last bit between C libraries whose `log` or `exp` differ. The results of std::shuffle and
/// of the distributions in `<random>` do depend on the standard library.
class Rng {
public:
    using result_type = std::uint64_t;

    /// Makes a xoshiro256++ stream. Different seeds give unrelated streams.
    explicit Rng(std::uint64_t seed = 0);
    /// Makes a stream that draws as OMNeT++ does, from a shared generator. The generator must outlive the stream.
    explicit Rng(detail::MersenneTwister& shared) : shared_(&shared) {}
    Rng(Rng&&) = default;
    Rng& operator=(Rng&&) = default;

    static constexpr result_type min() { return 0; }
    static constexpr result_type max() { return ~result_type{0}; }
    /// 64 random bits.
    result_type operator()() { return shared_ == nullptr ? nextOwnWord() : nextSharedWord(); }

    /// In [0, 1): OMNeT++'s `dblrand`.
    double uniform01() {
        return shared_ == nullptr ? static_cast<double>(nextOwnWord() >> 11) * 0x1p-53 : nextSharedFraction();
    }

    /// In [a, b), or `a` if the two are equal.
    double uniform(double a, double b);
    double exponential(double mean);
    double normal(double mean, double stddev);
    /// The normal distribution with this mean and deviation, given that the value is not negative.
    double truncnormal(double mean, double stddev);
    /// From `a` to `c`, with the peak at `b`.
    double triang(double a, double b, double c);
    /// exp(normal(m, w)).
    double lognormal(double m, double w);
    double weibull(double scale, double shape);
    double cauchy(double location, double scale);
    /// The gamma distribution, whose mean is shape * scale.
    double gammaD(double shape, double scale);
    double beta(double alpha1, double alpha2);
    /// The sum of `k` exponential stages; `mean` is that of the sum.
    double erlangK(std::int64_t k, double mean);
    double chiSquare(std::int64_t degrees);
    double studentT(std::int64_t degrees);
    /// A Pareto value of at least `scale`, minus `shift`.
    double paretoShifted(double shape, double scale, double shift);
    /// These three take the mean and the standard deviation of the values that they draw.
    double lognormalMeanSd(double mean, double stddev);
    double gammaMeanSd(double mean, double stddev);
    double weibullMeanSd(double mean, double stddev);

    bool bernoulli(double p);
    /// From `a` to `b`, both included.
    std::int64_t intuniform(std::int64_t a, std::int64_t b);
    /// From `a` to `b`, without `b`.
    std::int64_t intuniformexcl(std::int64_t a, std::int64_t b);
    /// Successes in `n` trials, where `n` is at most 10^15.
    std::int64_t binomial(std::int64_t n, double p);
    /// Failures before the first success, where `p` is at least 10^-15.
    std::int64_t geometric(double p);
    /// Failures before success number `n`, where `n / p` is at most 10^12.
    std::int64_t negbinomial(std::int64_t n, double p);
    /// The mean is at most 10^15.
    std::int64_t poisson(double mean);

    /// An index, with a probability in proportion to its weight. Takes constant time.
    std::size_t choice(const Weights& weights);
    /// The same for weights that change between draws. It takes time in proportion to their number.
    std::size_t choice(std::span<const double> weights);
    std::size_t choice(std::initializer_list<double> weights) { return choice(std::span<const double>{weights}); }
    template <detail::RangeOfNumbers Range>
    std::size_t choice(const Range& weights) {
        if constexpr (std::convertible_to<const Range&, std::span<const double>>) {
            return choice(std::span<const double>{weights});
        } else {
            return choice(std::vector<double>(std::begin(weights), std::end(weights)));
        }
    }

    // These draw in seconds and round to the nearest picosecond.
    Duration uniform(Duration a, Duration b);
    Duration exponential(Duration mean);
    Duration normal(Duration mean, Duration stddev);
    Duration truncnormal(Duration mean, Duration stddev);
    Duration triang(Duration a, Duration b, Duration c);
    Duration weibull(Duration scale, double shape);
    Duration cauchy(Duration location, Duration scale);
    Duration gammaD(double shape, Duration scale);
    Duration erlangK(std::int64_t k, Duration mean);
    Duration paretoShifted(double shape, Duration scale, Duration shift);
    Duration lognormalMeanSd(Duration mean, Duration stddev);
    Duration gammaMeanSd(Duration mean, Duration stddev);
    Duration weibullMeanSd(Duration mean, Duration stddev);

    /// Draws for an expression of the ini file. The arguments are those of the distribution's own function above.
    double draw(Distribution distribution, std::span<const double> arguments);

private:
    std::uint64_t nextOwnWord() {
        auto& [a, b, c, d] = state_;
        const std::uint64_t word = std::rotl(a + d, 23) + a;
        const std::uint64_t shifted = b << 17;
        c ^= a;
        d ^= b;
        b ^= c;
        a ^= d;
        c ^= shifted;
        d = std::rotl(d, 45);
        return word;
    }
    std::uint64_t nextSharedWord();
    double nextSharedFraction();
    /// From 0 to `last`, both included.
    std::uint64_t upTo(std::uint64_t last);
    double standardExponential();
    double standardNormal();
    /// A normal value with mean zero. OMNeT++ multiplies by the deviation midway, which decides the last bit.
    double sharedNormal(double stddev);
    double standardGamma(double shape);

    detail::MersenneTwister* shared_ = nullptr;
    std::array<std::uint64_t, 4> state_{};
    TICKWORK_FIELDS(state_)
};

}  // namespace tickwork
