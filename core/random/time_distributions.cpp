#include <tickwork/model/rng.h>

#include <algorithm>

namespace tickwork {
namespace {

/// OMNeT++ multiplies by the reciprocal where Duration::toSeconds divides, which can differ in the last bit.
double inSeconds(Duration duration) { return detail::toDouble(duration.ticks()) * (1.0 / ticksPerSecond); }

/// Beyond a few hours a double no longer holds every picosecond, and rounding could step over a bound.
Duration roundWithin(double seconds, Duration low, Duration high) {
    return std::min(std::max(Duration::fromSeconds(seconds), low), high);
}

}  // namespace

Duration Rng::uniform(Duration a, Duration b) { return roundWithin(uniform(inSeconds(a), inSeconds(b)), a, b); }

Duration Rng::exponential(Duration mean) { return Duration::fromSeconds(exponential(inSeconds(mean))); }

Duration Rng::normal(Duration mean, Duration stddev) {
    return Duration::fromSeconds(normal(inSeconds(mean), inSeconds(stddev)));
}

Duration Rng::truncnormal(Duration mean, Duration stddev) {
    return Duration::fromSeconds(truncnormal(inSeconds(mean), inSeconds(stddev)));
}

Duration Rng::triang(Duration a, Duration b, Duration c) {
    return roundWithin(triang(inSeconds(a), inSeconds(b), inSeconds(c)), a, c);
}

Duration Rng::weibull(Duration scale, double shape) { return Duration::fromSeconds(weibull(inSeconds(scale), shape)); }

Duration Rng::cauchy(Duration location, Duration scale) {
    return Duration::fromSeconds(cauchy(inSeconds(location), inSeconds(scale)));
}

Duration Rng::gammaD(double shape, Duration scale) { return Duration::fromSeconds(gammaD(shape, inSeconds(scale))); }

Duration Rng::erlangK(std::int64_t k, Duration mean) { return Duration::fromSeconds(erlangK(k, inSeconds(mean))); }

Duration Rng::paretoShifted(double shape, Duration scale, Duration shift) {
    return Duration::fromSeconds(paretoShifted(shape, inSeconds(scale), inSeconds(shift)));
}

Duration Rng::lognormalMeanSd(Duration mean, Duration stddev) {
    return Duration::fromSeconds(lognormalMeanSd(inSeconds(mean), inSeconds(stddev)));
}

Duration Rng::gammaMeanSd(Duration mean, Duration stddev) {
    return Duration::fromSeconds(gammaMeanSd(inSeconds(mean), inSeconds(stddev)));
}

Duration Rng::weibullMeanSd(Duration mean, Duration stddev) {
    return Duration::fromSeconds(weibullMeanSd(inSeconds(mean), inSeconds(stddev)));
}

}  // namespace tickwork
