#pragma once

#include <tickwork/model/rng.h>

#include <array>
#include <cstddef>
#include <cstdint>

namespace tickwork::detail {

/// Marsaglia and Tsang's ziggurat: a stack of rectangles of equal area that covers a falling density. The lowest layer
/// also stands for the tail. About 98 in 100 random points are certainly under the curve, and such a draw costs one
/// random word, one multiplication and one comparison.
class Ziggurat {
public:
    struct Point {
        double x;
        std::uint8_t layer;
        bool isInside;
    };
    using Curve = double (*)(double);

    /// `density` is 1 at zero. `tailStart` is the one value for which 256 layers end at that height.
    Ziggurat(Curve density, Curve inverse, double tailStart, double tailArea);

    /// Uses the lowest 8 and the highest 53 bits of `word`.
    Point locate(std::uint64_t word) const {
        const auto layer = static_cast<std::uint8_t>(word);
        const double x = static_cast<double>(word >> 11) * 0x1p-53 * widths_[layer];
        return {x, layer, x < widths_[layer + 1U]};
    }
    /// For a point near the curve: draws its height, and says whether that is under the curve.
    bool isUnderCurve(Point point, Rng& rng) const;

private:
    static constexpr std::size_t layers = 256;

    Curve density_;
    std::array<double, layers + 1> widths_{};
    std::array<double, layers + 1> floors_{};
};

extern const Ziggurat exponentialZiggurat;
extern const Ziggurat halfNormalZiggurat;

// These complete a draw whose first point was not inside.
double finishExponential(Rng& rng, Ziggurat::Point point);
double finishHalfNormal(Rng& rng, Ziggurat::Point point);

}  // namespace tickwork::detail
