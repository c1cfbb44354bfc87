#pragma once

#include <tickwork/config/value.h>
#include <tickwork/model/table.h>

#include <optional>
#include <string_view>

/// Numbers as spreadsheets write them.
namespace tickwork::csv {

inline constexpr std::string_view emptyCellCause =
    "the cell is empty; fill it in, or leave such rows out: add [skip empty] to the column's name";

/// What the cells of one column show about their decimal mark. A number such as 1.234 or 1,234 shows nothing, since
/// its mark may separate thousands.
struct MarkEvidence {
    void add(std::string_view cell);
    /// The column's mark, or nothing if it can be read in two ways. `separator` is that of the file's cells, and
    /// `elsewhere` has each mark that another column proves.
    std::optional<DecimalMark> decide(std::optional<char> separator, std::string_view elsewhere) const;

    std::optional<DecimalMark> proven;
    std::optional<DecimalMark> doubtful;  ///< The mark of the numbers such as 1.234.
    bool hasSmallWhole = false;           ///< Such as 500, which is written so beside 9.000 for nine thousand.
    bool hasLargeWhole = false;           ///< Such as 1500, which shows that thousands are not separated.
    bool hasTrailingZero = false;         ///< Among the doubtful numbers.
    bool allAreHundreds = true;           ///< Each doubtful number ends in 00.
};

/// Takes a number with a unit, a percent sign or neither, or a duration such as 1:30. A bare number gets the format's
/// unit. `mark` counts unless the format states one. Throws with the cause alone.
Value parseCellNumber(std::string_view cell, std::optional<DecimalMark> mark, const ColumnFormat& format);
/// The number at the start of a cell, whatever its unit. Nothing if there is none, or if a date or a time starts so.
std::optional<double> findMagnitude(std::string_view cell, DecimalMark mark);
/// A number with either mark and with no unit or a known one, a date, or a time.
bool looksLikeValue(std::string_view cell);

}  // namespace tickwork::csv
