#pragma once

#include <tickwork/wireless/mobility.h>

#include <functional>
#include <limits>
#include <memory>
#include <vector>

namespace tickwork {

class AnyRadio;

/// A loss of the model's own, in the place of the log-distance law. Shadowing is added to it.
struct PathLoss {
    /// The loss in dB, which may be infinite. All threads of a parallel run may call it at once.
    std::function<double(const Position& from, const Position& to)> between;
    /// In metres. Nothing is heard beyond it. If this is left open, every frame looks at every radio.
    double range = std::numeric_limits<double>::infinity();
};

/// A Medium whose type of frame is not known.
///
/// It takes no events. A distance under 1 m counts as 1 m, for the loss and for the delay. Shadowing is the same in
/// both directions, stays fixed for each pair of radios, and is cut off at three standard deviations.
///
/// Signals travel at the speed of light. The cut-off spares a signal that its receiver could sense.
class AnyMedium : public Module {
public:
    /// How the frames of one radio reach another.
    struct Path {
        AnyRadio* receiver;
        std::uint64_t receiverIdentity;
        double power;  ///< In dBm.
        Duration delay;
    };

    /// The time that a signal takes for 1 m.
    static constexpr Duration shortestDelay = Duration::fromTicks(3336);

    ~AnyMedium() override;

    /// In milliwatts.
    double getNoise() const;
    /// The paths to all other radios that a frame would reach above the cut-off, in an order that no scheduler changes.
    /// The list lasts until this partition calls again.
    const std::vector<Path>& findPaths(const AnyRadio& sender) const;
    /// The distance in metres at which the mean loss is that many dB; the range of a PathLoss, if there is one.
    double getDistanceOfLoss(double loss) const;

protected:
    explicit AnyMedium(PathLoss pathLoss);

private:
    friend class AnyRadio;
    struct Field;

    void build() override;
    void join(AnyRadio& radio);
    double findLoss(const AnyRadio& sender, const AnyRadio& receiver, const Position& from, const Position& to) const;
    double findShadowing(const AnyRadio& sender, std::uint64_t receiverIdentity) const;

    Param<double> exponent_{this, "pathLossExponent", {.defaultValue = 2, .doc = "2 is free space"}};
    Param<double> frequency_{this, "frequency", {.defaultValue = 2.4e9, .unit = "Hz", .doc = "Gives lossAt1m"}};
    Param<double> lossAt1m_{this,
                            "lossAt1m",
                            {.defaultValue = std::numeric_limits<double>::quiet_NaN(),
                             .unit = "dB",
                             .doc = "By default, that of free space at the frequency"}};
    Param<double> shadowing_{this, "shadowing", {.defaultValue = 0, .unit = "dB", .doc = "Its standard deviation"}};
    Param<double> noise_{this, "noise", {.defaultValue = -110, .unit = "dBm", .doc = "At every receiver"}};
    Param<double> cutOff_{
        this, "cutOff", {.defaultValue = 10, .unit = "dB", .doc = "Signals this far below the noise are left out"}};

    const std::unique_ptr<Field> field_;
    TICKWORK_STATE()
};

/// The air between radios that send one type of frame.
template <class Frame>
class Medium final : public AnyMedium {
public:
    explicit Medium(PathLoss pathLoss) : AnyMedium(std::move(pathLoss)) {}
    Medium() : AnyMedium({}) {}
};

}  // namespace tickwork
