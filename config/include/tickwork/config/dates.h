#pragma once

#include <tickwork/config/value.h>

#include <optional>
#include <string>
#include <string_view>

/// The dates of the ini language. A date is a count of picoseconds since 1970-01-01 00:00, in civil time with no zone.
namespace tickwork {

/// If the text starts with a date such as 2027-03-01, 2027-03-01 06:00 or 2027-03-01T06:00:30.5, removes and gives it.
/// Throws if the calendar or the clock has no such day or time.
std::optional<Picoseconds> takeDate(std::string_view& text);
/// "2027-03-01 06:00", with the seconds and their fraction if they are not zero.
std::string formatDate(Picoseconds date);

}  // namespace tickwork
