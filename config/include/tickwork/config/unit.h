#pragma once

#include <cstdint>
#include <string_view>

namespace tickwork {
namespace detail {

enum class Measure : std::uint8_t {
    None,
    Time,
    DataRate,
    Data,
    Length,
    Speed,
    Angle,
    Mass,
    Frequency,
    Power,
    Energy,
    Voltage,
    Current,
    Resistance,
    Charge,
    Temperature,
    Ratio,
    Unknown
};

struct UnitInfo {
    std::string_view name = {};
    std::string_view englishName = {};
    Measure measure = Measure::None;
    double size = 1;      ///< In the smallest unit of the measure, so that most sizes are whole and exact.
    double decibels = 0;  ///< Per factor of ten; zero for a linear unit.
    double seconds = 0;   ///< Zero unless this is a unit of time.
};

inline constexpr UnitInfo noUnit;

}  // namespace detail

/// A unit of measurement, or none. The size of a pointer.
class Unit {
public:
    constexpr Unit() = default;
    /// Takes a symbol ("ms") or an English name ("milliseconds"). Any other word converts only to itself.
    explicit Unit(std::string_view name) : info_(name.empty() ? &detail::noUnit : lookUp(name)) {}
    static Unit seconds();

    std::string_view name() const { return info_->name; }
    bool isNone() const { return info_->measure == detail::Measure::None; }
    /// False for none, and for a word that converts only to itself.
    bool isKnown() const { return !isNone() && info_->measure != detail::Measure::Unknown; }
    bool isTime() const { return info_->measure == detail::Measure::Time; }
    bool isLogarithmic() const { return info_->decibels != 0; }
    bool convertsTo(Unit other) const {
        return *this == other || (info_->measure == other.info_->measure && info_->measure != detail::Measure::Unknown);
    }
    /// Throws an Error that says what would convert.
    void requireConvertsTo(Unit target) const;
    /// Expresses a number of this unit in another. Throws Error if there is no conversion.
    double convert(double number, Unit target) const;

    const detail::UnitInfo& info() const { return *info_; }
    friend bool operator==(Unit, Unit) = default;

private:
    static const detail::UnitInfo* lookUp(std::string_view name);

    const detail::UnitInfo* info_ = &detail::noUnit;
};

}  // namespace tickwork
