#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <compare>
#include <concepts>
#include <cstdint>
#include <iosfwd>
#include <limits>
#include <string>

namespace tickwork {

/// A count of picoseconds.
__extension__ using Ticks = __int128;

inline constexpr std::int64_t ticksPerSecond = 1'000'000'000'000;

namespace detail {

[[noreturn]] void throwTimeOverflow();
[[noreturn]] void throwTimeDivisionByZero();
Ticks roundLargeTicks(double ticks);
Ticks roundUnusualSeconds(double seconds);

/// To nearest, halves upwards.
inline Ticks roundToTicks(double ticks) {
    constexpr double hasFractionBelow = 0x1p52;
    if (ticks >= 0 && ticks < hasFractionBelow) [[likely]] {
        return static_cast<std::int64_t>(ticks + 0.5);  // NOLINT(bugprone-incorrect-roundings)
    }
    return roundLargeTicks(ticks);
}

/// Avoids the library call of a 128-bit conversion for the values that fit 64 bits.
constexpr double toDouble(Ticks ticks) {
    const auto narrow = static_cast<std::int64_t>(ticks);
    return narrow == ticks ? static_cast<double>(narrow) : static_cast<double>(ticks);
}

template <class Period>
concept WholeTicks = (Ticks{Period::num} * ticksPerSecond) % Period::den == 0;

template <WholeTicks Period>
inline constexpr Ticks ticksPer = Ticks{Period::num} * ticksPerSecond / Period::den;

}  // namespace detail

/// An exact length of simulated time. Arithmetic that overflows throws; nothing wraps.
class Duration {
public:
    constexpr Duration() = default;

    template <std::integral Count, detail::WholeTicks Period>
    constexpr Duration(std::chrono::duration<Count, Period> duration) {  // NOLINT(google-explicit-constructor)
        if constexpr (detail::ticksPer<Period> <= std::numeric_limits<std::int64_t>::max()) {
            ticks_ = duration.count() * detail::ticksPer<Period>;
        } else {
            *this = fromTicks(detail::ticksPer<Period>) * duration.count();
        }
    }

    /// Rounds `1.5h` or `x * 1min` to the nearest picosecond.
    template <std::floating_point Count, class Period>
    Duration(std::chrono::duration<Count, Period> duration)  // NOLINT(google-explicit-constructor)
        : Duration(fromSeconds(std::chrono::duration<double>{duration}.count())) {}

    /// The literal `365d` has lost all but eight bits before it gets here, so it cannot be taken for 365 days.
    Duration(std::chrono::day)  // NOLINT(google-explicit-constructor)
        __attribute__((unavailable("1d is a day of the month; for a length of time, write std::chrono::days{1}")));

    static constexpr Duration fromTicks(Ticks ticks) {
        Duration duration;
        duration.ticks_ = ticks;
        return duration;
    }
    /// Rounds to the nearest picosecond. NaN and infinity are errors.
    static Duration fromSeconds(double seconds) {
        if (!(seconds >= 0 && seconds < 0x1p63)) [[unlikely]] {
            return fromTicks(detail::roundUnusualSeconds(seconds));
        }
        // The whole seconds stay out of the product, which has too few digits for them.
        const auto whole = static_cast<std::int64_t>(seconds);
        const double fraction = seconds - static_cast<double>(whole);
        return fromTicks(Ticks{whole} * ticksPerSecond + detail::roundToTicks(fraction * ticksPerSecond));
    }
    /// Longer than any other duration. What is scheduled after it does not happen.
    static constexpr Duration never() { return fromTicks(((Ticks{1} << 126) - 1) * 2 + 1); }

    constexpr Ticks ticks() const { return ticks_; }
    constexpr double toSeconds() const {
        constexpr Ticks exactBelow = Ticks{1} << 53;
        const auto split = [](auto ticks) {
            const auto whole = ticks / ticksPerSecond;
            return static_cast<double>(whole) + static_cast<double>(ticks % ticksPerSecond) / ticksPerSecond;
        };
        const auto narrow = static_cast<std::int64_t>(ticks_);
        if (ticks_ > -exactBelow && ticks_ < exactBelow) return static_cast<double>(narrow) / ticksPerSecond;
        return narrow == ticks_ ? split(narrow) : split(ticks_);
    }

    /// Converts to a std::chrono duration, truncating as duration_cast does. A result that does not fit is an error.
    template <class Chrono>
    constexpr Chrono to() const {
        using Count = typename Chrono::rep;
        constexpr Ticks unit = detail::ticksPer<typename Chrono::period>;
        if constexpr (std::floating_point<Count>) {
            return Chrono{static_cast<Count>(detail::toDouble(ticks_) / static_cast<double>(unit))};
        } else {
            const auto narrow = static_cast<std::int64_t>(ticks_);
            constexpr auto narrowUnit = static_cast<std::int64_t>(unit);
            const bool isNarrow = __builtin_expect(narrow == ticks_, true) && narrowUnit == unit;
            const Ticks count = isNarrow ? Ticks{narrow / narrowUnit} : ticks_ / unit;
            if (static_cast<Count>(count) != count) detail::throwTimeOverflow();
            return Chrono{static_cast<Count>(count)};
        }
    }

    /// Exact, in the largest unit that keeps it at or above one: "1.5ms".
    std::string str() const;
    /// Exact decimal seconds with no unit: "0.0015".
    std::string toDecimal() const;

    friend constexpr auto operator<=>(const Duration&, const Duration&) = default;

    friend constexpr Duration operator+(Duration a, Duration b) {
        Ticks sum = 0;
        if (__builtin_add_overflow(a.ticks_, b.ticks_, &sum)) detail::throwTimeOverflow();
        return fromTicks(sum);
    }
    friend constexpr Duration operator-(Duration a, Duration b) {
        Ticks difference = 0;
        if (__builtin_sub_overflow(a.ticks_, b.ticks_, &difference)) detail::throwTimeOverflow();
        return fromTicks(difference);
    }
    friend constexpr Duration operator-(Duration a) { return Duration{} - a; }
    friend constexpr Duration operator*(Duration a, std::integral auto factor) {
        Ticks product = 0;
        if (__builtin_mul_overflow(a.ticks_, Ticks{factor}, &product)) detail::throwTimeOverflow();
        return fromTicks(product);
    }
    friend constexpr Duration operator*(std::integral auto factor, Duration a) { return a * factor; }
    /// Good to the 16 digits of a double. An integer factor is exact.
    friend Duration operator*(Duration a, double factor) {
        return fromTicks(detail::roundToTicks(detail::toDouble(a.ticks_) * factor));
    }
    friend Duration operator*(double factor, Duration a) { return a * factor; }
    /// Truncates towards zero.
    friend constexpr Duration operator/(Duration a, std::integral auto divisor) {
        if (divisor == 0) detail::throwTimeDivisionByZero();
        return Ticks{divisor} == -1 ? -a : fromTicks(a.ticks_ / divisor);
    }
    friend Duration operator/(Duration a, double divisor) {
        return fromTicks(detail::roundToTicks(detail::toDouble(a.ticks_) / divisor));
    }
    friend constexpr double operator/(Duration a, Duration b) {
        return detail::toDouble(a.ticks_) / detail::toDouble(b.ticks_);
    }
    friend constexpr Duration operator%(Duration a, Duration b) {
        if (b.ticks_ == 0) detail::throwTimeDivisionByZero();
        return b.ticks_ == -1 ? Duration{} : fromTicks(a.ticks_ % b.ticks_);
    }
    constexpr Duration& operator+=(Duration other) { return *this = *this + other; }
    constexpr Duration& operator-=(Duration other) { return *this = *this - other; }
    constexpr Duration& operator*=(auto factor) { return *this = *this * factor; }
    constexpr Duration& operator/=(auto divisor) { return *this = *this / divisor; }

private:
    Ticks ticks_ = 0;
};

/// An instant of simulated time.
///
/// The latest time is 2^125 picoseconds, which is over 10^18 years.
class SimTime {
public:
    constexpr SimTime() = default;
    constexpr explicit SimTime(Duration sinceEpoch) : sinceEpoch_(sinceEpoch) {}

    /// Later than any other instant. What is scheduled for it does not happen.
    static constexpr SimTime never() { return SimTime{Duration::never()}; }
    static constexpr SimTime fromTicks(Ticks ticks) { return SimTime{Duration::fromTicks(ticks)}; }

    constexpr Duration sinceEpoch() const { return sinceEpoch_; }
    constexpr Ticks ticks() const { return sinceEpoch_.ticks(); }
    constexpr double toSeconds() const { return sinceEpoch_.toSeconds(); }
    /// Exact seconds: "0.0015s".
    std::string str() const;

    friend constexpr auto operator<=>(const SimTime&, const SimTime&) = default;
    friend constexpr bool operator==(const SimTime&, const SimTime&) = default;
    friend constexpr SimTime operator+(SimTime time, Duration delay) { return SimTime{time.sinceEpoch_ + delay}; }
    friend constexpr SimTime operator+(Duration delay, SimTime time) { return time + delay; }
    friend constexpr SimTime operator-(SimTime time, Duration delay) { return SimTime{time.sinceEpoch_ - delay}; }
    friend constexpr Duration operator-(SimTime a, SimTime b) { return a.sinceEpoch_ - b.sinceEpoch_; }
    /// These take an instant as the time since 0, so that `simTime() / 1h` is the hour and `simTime() % 24h` the time
    /// of day.
    friend constexpr double operator/(SimTime time, Duration unit) { return time.sinceEpoch_ / unit; }
    friend constexpr Duration operator%(SimTime time, Duration period) { return time.sinceEpoch_ % period; }
    friend constexpr auto operator<=>(SimTime time, Duration sinceEpoch) { return time.sinceEpoch_ <=> sinceEpoch; }
    friend constexpr bool operator==(SimTime time, Duration sinceEpoch) { return time.sinceEpoch_ == sinceEpoch; }
    constexpr SimTime& operator+=(Duration delay) { return *this = *this + delay; }
    constexpr SimTime& operator-=(Duration delay) { return *this = *this - delay; }

private:
    Duration sinceEpoch_;
};

std::ostream& operator<<(std::ostream& out, Duration duration);
std::ostream& operator<<(std::ostream& out, SimTime time);

namespace detail {

struct StrFormatter : fmt::formatter<fmt::string_view> {
    auto format(const auto& value, auto& context) const { return formatter::format(value.str(), context); }
};

/// A Duration and literals such as `30s`, from which std::max and its kin cannot deduce one type.
template <class... Types>
concept MixedDurations = (std::convertible_to<Types, Duration> && ...) && (std::same_as<Types, Duration> || ...) &&
                         !(std::same_as<Types, Duration> && ...);

}  // namespace detail
}  // namespace tickwork

// A qualified call finds overloads only in namespace std. These match no call that would compile without them.
namespace std {  // NOLINTBEGIN(bugprone-std-namespace-modification)

template <class A, class B>
requires tickwork::detail::MixedDurations<A, B>
constexpr tickwork::Duration max(A a, B b) { return max<tickwork::Duration>({a, b}); }

template <class A, class B>
requires tickwork::detail::MixedDurations<A, B>
constexpr tickwork::Duration min(A a, B b) { return min<tickwork::Duration>({a, b}); }

template <class Value, class Low, class High>
requires tickwork::detail::MixedDurations<Value, Low, High>
constexpr tickwork::Duration clamp(Value value, Low low, High high) {
    return min<tickwork::Duration>({max<tickwork::Duration>({value, low}), high});
}

// NOLINTEND(bugprone-std-namespace-modification)
}  // namespace std

template <>
struct fmt::formatter<tickwork::Duration> : tickwork::detail::StrFormatter {};
template <>
struct fmt::formatter<tickwork::SimTime> : tickwork::detail::StrFormatter {};
