#include <tickwork/config/unit.h>

#include "text.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>
#include <numbers>

namespace tickwork {
namespace {

using detail::Measure;
using detail::UnitInfo;

constexpr double kibi = 1024;

// Ordered by how often they are used, since the search is linear.
// clang-format off
constexpr UnitInfo knownUnits[] = {
    {"s", "second", Measure::Time, 1e18, 0, 1},            {"ms", "millisecond", Measure::Time, 1e15, 0, 1e-3},
    {"us", "microsecond", Measure::Time, 1e12, 0, 1e-6},   {"ns", "nanosecond", Measure::Time, 1e9, 0, 1e-9},
    {"ps", "picosecond", Measure::Time, 1e6, 0, 1e-12},    {"fs", "femtosecond", Measure::Time, 1e3, 0, 1e-15},
    {"as", "attosecond", Measure::Time, 1, 0, 1e-18},      {"min", "minute", Measure::Time, 60e18, 0, 60},
    {"h", "hour", Measure::Time, 3600e18, 0, 3600},        {"d", "day", Measure::Time, 86400e18, 0, 86400},

    {"B", "byte", Measure::Data, 8},                       {"b", "bit", Measure::Data, 1},
    {"kB", "kilobyte", Measure::Data, 8e3},                {"kb", "kilobit", Measure::Data, 1e3},
    {"MB", "megabyte", Measure::Data, 8e6},                {"Mb", "megabit", Measure::Data, 1e6},
    {"GB", "gigabyte", Measure::Data, 8e9},                {"Gb", "gigabit", Measure::Data, 1e9},
    {"TB", "terabyte", Measure::Data, 8e12},               {"Tb", "terabit", Measure::Data, 1e12},
    {"KiB", "kibibyte", Measure::Data, 8 * kibi},          {"Kib", "kibibit", Measure::Data, kibi},
    {"MiB", "mebibyte", Measure::Data, 8 * 0x1p20},        {"Mib", "mebibit", Measure::Data, 0x1p20},
    {"GiB", "gibibyte", Measure::Data, 8 * 0x1p30},        {"Gib", "gibibit", Measure::Data, 0x1p30},
    {"TiB", "tebibyte", Measure::Data, 8 * 0x1p40},        {"Tib", "tebibit", Measure::Data, 0x1p40},

    {"bps", "", Measure::DataRate, 1},                     {"kbps", "", Measure::DataRate, 1e3},
    {"Mbps", "", Measure::DataRate, 1e6},                  {"Gbps", "", Measure::DataRate, 1e9},
    {"Tbps", "", Measure::DataRate, 1e12},

    {"m", "meter", Measure::Length, 1e9},                  {"km", "kilometer", Measure::Length, 1e12},
    {"dm", "decimeter", Measure::Length, 1e8},             {"cm", "centimeter", Measure::Length, 1e7},
    {"mm", "millimeter", Measure::Length, 1e6},            {"um", "micrometer", Measure::Length, 1e3},
    {"nm", "nanometer", Measure::Length, 1},
    {"mps", "", Measure::Speed, 18},                       {"kmps", "", Measure::Speed, 18e3},
    {"kmph", "", Measure::Speed, 5},
    {"deg", "degree", Measure::Angle, 1},                  {"rad", "radian", Measure::Angle, 180 / std::numbers::pi},
    {"g", "gram", Measure::Mass, 1},                       {"kg", "kilogram", Measure::Mass, 1e3},
    {"t", "tonne", Measure::Mass, 1e6},

    {"Hz", "hertz", Measure::Frequency, 1},                {"kHz", "kilohertz", Measure::Frequency, 1e3},
    {"MHz", "megahertz", Measure::Frequency, 1e6},         {"GHz", "gigahertz", Measure::Frequency, 1e9},
    {"THz", "terahertz", Measure::Frequency, 1e12},
    {"GW", "gigawatt", Measure::Power, 1e21},              {"MW", "megawatt", Measure::Power, 1e18},
    {"kW", "kilowatt", Measure::Power, 1e15},              {"W", "watt", Measure::Power, 1e12},
    {"mW", "milliwatt", Measure::Power, 1e9},              {"uW", "microwatt", Measure::Power, 1e6},
    {"nW", "nanowatt", Measure::Power, 1e3},               {"pW", "picowatt", Measure::Power, 1},
    {"fW", "femtowatt", Measure::Power, 1e-3},
    {"J", "joule", Measure::Energy, 1},                    {"kJ", "kilojoule", Measure::Energy, 1e3},
    {"MJ", "megajoule", Measure::Energy, 1e6},             {"Ws", "", Measure::Energy, 1},
    {"Wh", "", Measure::Energy, 3600},                     {"kWh", "", Measure::Energy, 3600e3},
    {"MWh", "", Measure::Energy, 3600e6},

    {"kV", "kilovolt", Measure::Voltage, 1e6},             {"V", "volt", Measure::Voltage, 1e3},
    {"mV", "millivolt", Measure::Voltage, 1},              {"A", "ampere", Measure::Current, 1e6},
    {"mA", "milliampere", Measure::Current, 1e3},          {"uA", "microampere", Measure::Current, 1},
    {"MOhm", "megaohm", Measure::Resistance, 1e9},         {"kOhm", "kiloohm", Measure::Resistance, 1e6},
    {"Ohm", "ohm", Measure::Resistance, 1e3},              {"mOhm", "milliohm", Measure::Resistance, 1},
    {"C", "coulomb", Measure::Charge, 1e3},                {"As", "", Measure::Charge, 1e3},
    {"mAs", "", Measure::Charge, 1},                       {"Ah", "", Measure::Charge, 3600e3},
    {"mAh", "", Measure::Charge, 3600},                    {"K", "kelvin", Measure::Temperature, 1},
    {"x", "times", Measure::Ratio, 1},

    {"dBW", "", Measure::Power, 1e12, 10},                 {"dBm", "", Measure::Power, 1e9, 10},
    {"dBmW", "", Measure::Power, 1e9, 10},                 {"dBV", "", Measure::Voltage, 1e3, 20},
    {"dBmV", "", Measure::Voltage, 1, 20},                 {"dBA", "", Measure::Current, 1e6, 20},
    {"dBmA", "", Measure::Current, 1e3, 20},               {"dB", "decibel", Measure::Ratio, 1, 20},
};
// clang-format on

bool isEnglishNameOf(const UnitInfo& unit, std::string_view word) {
    const std::string_view name = unit.englishName;
    if (word.size() == name.size() + 1 && ini::toLower(word.back()) == 's') word.remove_suffix(1);
    return !name.empty() && std::equal(word.begin(), word.end(), name.begin(), name.end(),
                                       [](char a, char b) { return ini::toLower(a) == b; });
}

/// Keeps one description of each other word for the life of the process, so that units compare by address.
const UnitInfo* internUnknownUnit(std::string_view name) {
    static std::mutex mutex;
    static auto& units = *new std::map<std::string, UnitInfo>;
    const std::lock_guard lock{mutex};
    const auto [place, isNew] = units.try_emplace(std::string{name});
    if (isNew) place->second = {.name = place->first, .measure = Measure::Unknown};
    return &place->second;
}

/// A decibel is a tenth of a power of ten for powers, and a twentieth for amplitudes. A ratio does not say which it is.
[[noreturn]] void throwAmbiguousRatio(double number, Unit unit) {
    if (unit.isLogarithmic()) {
        ini::fail(
            "{0}dB is {1:g}x as a ratio of powers, but {2:g}x as one of amplitudes; write the one that you mean, or "
            "pow(10, {0} / 10) * 1x for powers and pow(10, {0} / 20) * 1x for amplitudes",
            number, std::pow(10.0, number / 10), std::pow(10.0, number / 20));
    }
    ini::fail(
        "{0}x is {1:g}dB as a ratio of powers, but {2:g}dB as one of amplitudes; write the one that you mean, or "
        "replaceUnit(10 * log10({0}), \"dB\") for powers, with 20 for amplitudes",
        number, 10 * std::log10(number), 20 * std::log10(number));
}

}  // namespace

const UnitInfo* Unit::lookUp(std::string_view name) {
    for (const UnitInfo& unit : knownUnits) {
        if (unit.name.front() == name.front() && unit.name == name) return &unit;
    }
    for (const UnitInfo& unit : knownUnits) {
        if (isEnglishNameOf(unit, name)) return &unit;
    }
    return internUnknownUnit(name);
}

Unit Unit::seconds() { return Unit{"s"}; }

void Unit::requireConvertsTo(Unit target) const {
    if (convertsTo(target)) return;
    if (isNone()) ini::fail("a plain number does not convert to {}; give it a unit", target.name());
    if (target.isNone()) ini::fail("the unit {} stands where a plain number is needed", ini::excerpt(name()));
    if (name() == "m" && target.isTime()) {
        ini::fail("the unit m does not convert to {}, as it means metres; for minutes write min, as in 20min",
                  target.name());
    }

    std::string choices;
    for (const UnitInfo& unit : knownUnits) {
        if (unit.measure == target.info_->measure)
            choices.append(choices.empty() ? "; use one of " : ", ").append(unit.name);
    }
    ini::fail("the {}unit {} does not convert to {}{}", info_->measure == Measure::Unknown ? "unknown " : "",
              ini::excerpt(name()), ini::excerpt(target.name()), choices);
}

double Unit::convert(double number, Unit target) const {
    if (*this == target) return number;
    requireConvertsTo(target);
    if (info_->measure == Measure::Ratio) throwAmbiguousRatio(number, *this);
    const UnitInfo& from = *info_;
    const UnitInfo& to = *target.info_;
    if (isLogarithmic() && target.isLogarithmic()) return number + to.decibels * std::log10(from.size / to.size);

    const double linear = isLogarithmic() ? std::pow(10.0, number / from.decibels) : number;
    // The ratio of the larger to the smaller is usually whole, so either branch rounds only once.
    const double scaled = from.size >= to.size ? linear * (from.size / to.size) : linear / (to.size / from.size);
    if (!target.isLogarithmic()) return scaled;
    if (scaled < 0) ini::fail("{}{} is negative, so it has no value in {}", number, name(), target.name());
    return to.decibels * std::log10(scaled);
}

}  // namespace tickwork
