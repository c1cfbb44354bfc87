#include "input_data/csv_totals.h"

#include <cmath>

#include "input_data/cell_text.h"
#include "input_data/csv_file.h"

namespace tickwork::csv {
namespace {

constexpr std::string_view wordsForSum = "total totals subtotal sum summe gesamt insgesamt totaal totale somme suma";
constexpr std::string_view wordsForMean = "average avg mean median mittelwert durchschnitt moyenne";

bool isLabel(std::string_view cell, std::string_view words) {
    constexpr std::size_t longestLabel = 16;
    if (cell.empty() || cell.size() > longestLabel || isDigit(cell.front()) || isDigit(cell.back())) return false;
    const std::string simple = simplify(cell.substr(0, cell.find_last_not_of(": ") + 1));
    std::string_view word = simple;
    take(word, "grand ");
    return isAmong(word, words);
}

/// Whether a word of the label, as in "Total Result" or "All shifts", speaks of the other rows.
bool mentionsTotal(std::string_view cell) {
    const std::string simple = simplify(cell);
    for (std::string_view rest = simple; !rest.empty(); rest.remove_prefix(rest.empty() ? 0 : 1)) {
        const std::string_view word = takeWhile(rest, isLetter);
        if (isAmong(word, wordsForSum) || isAmong(word, wordsForMean) || word.starts_with("gesamt") ||
            isAmong(word, "all overall alle ergebnis result σ ∑ Σ")) {
            return true;
        }
    }
    return false;
}

/// How the last number of a column stands to those above it.
struct Relation {
    bool isSum = false;
    bool isMean = false;
    /// Short rising lists such as 5, 10, 15, 30 often add up by chance.
    bool mayBeChance = true;
};

Relation relateLastToOthers(const File& file, std::size_t column, bool needsMean) {
    const std::size_t last = file.rowCount() - 1;
    const std::optional<double> total = file.magnitude(last, column);
    if (!total || *total == 0) return {};
    double sum = 0;
    double previous = 0;
    std::size_t count = 0;
    std::size_t addends = 0;
    bool rises = true;
    bool areWhole = true;
    for (std::size_t row = 0; row < last; ++row) {
        const std::optional<double> number = file.magnitude(row, column);
        if (!number) continue;
        sum += *number;
        ++count;
        addends += *number != 0 ? 1 : 0;
        rises = rises && *number >= std::exchange(previous, *number);
        areWhole = areWhole && *number == std::round(*number);
        // This spares a long column of ordinary data a second reading.
        if (!needsMean && sum > 2 * std::abs(*total)) return {};
    }
    // A spreadsheet adds up the exact numbers, and saves the rounded ones.
    const std::string_view text = file.text(last, column);
    std::string_view decimals = text.substr(std::min(text.find_last_of(".,"), text.size() - 1) + 1);
    const double rounding = 0.5 * std::pow(10.0, -static_cast<double>(takeWhile(decimals, isDigit).size()));
    const double slack =
        areWhole ? 0 : std::min(rounding * std::sqrt(static_cast<double>(count + 1)), 0.005 * std::abs(*total));
    return {.isSum = addends >= 2 && std::abs(sum - *total) <= slack,
            .isMean = needsMean && count >= 2 && std::abs(sum / static_cast<double>(count) - *total) <= rounding,
            .mayBeChance = addends < 3 || (rises && *total < 100)};
}

}  // namespace

Totals Totals::find(const File& file) {
    const std::size_t last = file.rowCount() - 1;
    if (last == 0) return {};
    if (isLabel(file.text(last, 0), wordsForSum) || isLabel(file.text(last, 0), wordsForMean)) return {last, {}};

    // The label of a total is missing, or is a text below values, or speaks of a total. A date, a time or a number
    // that is no sum is the key of a row of data.
    bool hasOddLabel = false;
    for (std::size_t column = 0; column < file.columnCount(); ++column) {
        const std::string_view cell = file.text(last, column);
        const std::string_view above = file.text(last - 1, column);
        hasOddLabel = hasOddLabel || (mentionsTotal(cell) && !mentionsTotal(above)) ||
                      (column == 0 && !above.empty() && std::ranges::none_of(cell, isDigit) &&
                       (cell.empty() || looksLikeValue(above)));
    }
    Totals totals;
    for (std::size_t column = 0; column < file.columnCount(); ++column) {
        const Relation relation = relateLastToOthers(file, column, hasOddLabel);
        if (hasOddLabel && (relation.isSum || relation.isMean)) return {last, {}};
        if (column == 0 && (!relation.isSum || relation.mayBeChance) && looksLikeValue(file.text(last, 0))) return {};
        if (relation.isSum && !relation.mayBeChance) totals.summedColumns.push_back(column);
    }
    for (std::size_t row = 0; row < last && !totals.labelledRow; ++row) {
        if (isLabel(file.text(row, 0), wordsForSum)) totals.labelledRow = row;
    }
    return totals;
}

}  // namespace tickwork::csv
