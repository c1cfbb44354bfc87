#include <tickwork/model/link.h>

#include <cmath>

namespace tickwork::links {

void BitClock::setDatarate(double datarate) {
    wholePerBit_ = fractionPerBit_ = 0;
    if (std::isinf(datarate)) return;
    // Long division. Each subtraction is of two doubles within a factor of two, and so is exact.
    FixedPoint quotient = 0;
    double rest = ticksPerSecond;
    for (int place = 62; place >= -64; --place) {
        const double step = std::ldexp(datarate, place);
        quotient = quotient << 1 | (rest >= step ? 1U : 0U);
        if (rest >= step) rest -= step;
    }
    if (rest > 0) ++quotient;
    wholePerBit_ = static_cast<std::uint64_t>(quotient >> 64);
    fractionPerBit_ = static_cast<std::uint64_t>(quotient);
}

}  // namespace tickwork::links
