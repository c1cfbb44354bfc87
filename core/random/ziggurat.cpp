#include "ziggurat.h"

#include <cmath>
#include <numbers>

namespace tickwork::detail {
namespace {

constexpr double exponentialTailStart = 7.69711747013104972;
constexpr double normalTailStart = 3.6541528853610088;

}  // namespace

Ziggurat::Ziggurat(Curve density, Curve inverse, double tailStart, double tailArea) : density_(density) {
    floors_[1] = density(tailStart);
    widths_[1] = tailStart;
    const double layerArea = tailStart * floors_[1] + tailArea;
    widths_[0] = layerArea / floors_[1];
    for (std::size_t layer = 2; layer < layers; ++layer) {
        floors_[layer] = floors_[layer - 1] + layerArea / widths_[layer - 1];
        widths_[layer] = inverse(floors_[layer]);
    }
    floors_[layers] = 1;
}

bool Ziggurat::isUnderCurve(Point point, Rng& rng) const {
    const double floor = floors_[point.layer];
    return floor + rng.uniform01() * (floors_[point.layer + 1U] - floor) < density_(point.x);
}

const Ziggurat exponentialZiggurat{[](double x) { return std::exp(-x); }, [](double y) { return -std::log(y); },
                                   exponentialTailStart, std::exp(-exponentialTailStart)};

const Ziggurat halfNormalZiggurat{[](double x) { return std::exp(-x * x / 2); },
                                  [](double y) { return std::sqrt(-2 * std::log(y)); }, normalTailStart,
                                  std::sqrt(std::numbers::pi / 2) * std::erfc(normalTailStart / std::numbers::sqrt2)};

[[gnu::noinline]] double finishExponential(Rng& rng, Ziggurat::Point point) {
    // The distribution has no memory, so its tail is a shifted copy of the whole.
    if (point.layer == 0) return exponentialTailStart + rng.exponential(1);
    return exponentialZiggurat.isUnderCurve(point, rng) ? point.x : rng.exponential(1);
}

[[gnu::noinline]] double finishHalfNormal(Rng& rng, Ziggurat::Point point) {
    if (point.layer == 0) return normalTailStart + rng.truncnormal(-normalTailStart, 1);
    return halfNormalZiggurat.isUnderCurve(point, rng) ? point.x : std::abs(rng.normal(0, 1));
}

}  // namespace tickwork::detail
