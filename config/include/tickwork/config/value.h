#pragma once

#include <tickwork/config/unit.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tickwork {

__extension__ using Picoseconds = __int128;

/// What an expression gives: a bool, a string, an integer or double with a unit, or a list. Numbers never allocate.
///
/// The `to...` functions assign strictly. They throw an Error with the cause, and the caller adds the place.
class Value {
public:
    enum class Type : std::uint8_t { Bool, Integer, Double, String, List };

    Value() = default;
    explicit Value(bool truth) : integer_(truth ? 1 : 0) {}
    explicit Value(std::string text);
    explicit Value(const char* text) : Value(std::string{text}) {}
    // NOLINTBEGIN(google-explicit-constructor)
    Value(std::int64_t number, Unit unit) : integer_(number), unit_(unit), type_(Type::Integer) {}
    Value(std::int64_t number, std::string_view unit = {}) : Value(number, Unit{unit}) {}
    Value(int number, std::string_view unit = {}) : Value(std::int64_t{number}, Unit{unit}) {}
    Value(double number, Unit unit) : real_(number), unit_(unit), type_(Type::Double) {}
    Value(double number, std::string_view unit = {}) : Value(number, Unit{unit}) {}
    // NOLINTEND(google-explicit-constructor)
    /// An exact time, in seconds.
    static Value fromPicoseconds(Picoseconds time);
    static Value fromList(std::vector<Value> items);
    /// Takes a literal with any sign and unit, such as `-2.5` or `1min 30s`, but no other expression.
    static Value parseNumber(std::string_view text);

    Type type() const { return type_; }
    bool isNumber() const { return type_ == Type::Integer || type_ == Type::Double; }
    Unit unit() const { return unit_; }

    bool toBool() const;
    /// Takes any number that is whole in that unit.
    std::int64_t toInteger(Unit unit = {}) const {
        return type_ == Type::Integer && unit == unit_ ? integer_ : convertToInteger(unit);
    }
    double toDouble(Unit unit = {}) const {
        return type_ == Type::Double && unit == unit_ ? real_ : convertToDouble(unit);
    }
    std::string toString() const;
    /// Valid as long as this value or a copy of it.
    std::span<const Value> toList() const;
    /// Exact for time literals, their sums and their whole multiples; otherwise to nearest. NaN and infinity are
    /// errors.
    Picoseconds toPicoseconds() const {
        if (precision_ != Precision::Approximate) return picoseconds_;
        if (type_ == Type::Double) {
            constexpr double hasFractionBelow = 0x1p52;
            const double count = real_ * unit_.info().seconds * 1e12;
            // NOLINTNEXTLINE(bugprone-incorrect-roundings)
            if (count > 0 && count < hasFractionBelow) return static_cast<std::int64_t>(count + 0.5);
        }
        return convertToPicoseconds();
    }

    /// As ini text.
    std::string str() const;

    /// The time, if it is known to be a whole number of picoseconds.
    std::optional<Picoseconds> exactPicoseconds() const;
    /// This time with the result of toPicoseconds() fixed. Only an exact one carries over into arithmetic.
    Value withPicoseconds(Picoseconds time, bool isExact = true) const;

private:
    enum class Precision : std::uint8_t { Approximate, Rounded, Exact };

    std::int64_t convertToInteger(Unit unit) const;
    double convertToDouble(Unit unit) const;
    Picoseconds convertToPicoseconds() const;
    void requireNumberIn(Unit unit) const;

    Picoseconds picoseconds_ = 0;
    std::shared_ptr<const void> contents_;  ///< The std::string or the std::vector<Value>.
    std::int64_t integer_ = 0;
    double real_ = 0;
    Unit unit_;
    Type type_ = Type::Bool;
    Precision precision_ = Precision::Approximate;
};

}  // namespace tickwork
