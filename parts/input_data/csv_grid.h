#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tickwork::csv {

/// The cells of CSV text, trimmed and unquoted, without its empty rows.
class Grid {
public:
    /// Misplaced quotes are an error, which `path` names. The text is shorter than 4 GiB.
    static Grid split(std::string_view text, char separator, std::string_view path);
    /// The first rows only, and with any quotes: for trying a separator.
    static Grid sample(std::string_view text, char separator);

    static constexpr std::size_t sampleRows = 200;

    std::size_t rowCount() const { return rows_.size(); }
    /// Where the row starts, counting from 1.
    std::size_t lineOf(std::size_t row) const { return rows_[row].line; }
    /// The first of the empty lines just above the row, or 0 if there is none.
    std::size_t emptyLineAbove(std::size_t row) const { return rows_[row].emptyLineAbove; }
    std::size_t widthOf(std::size_t row) const { return rows_[row].width; }
    /// The width without the empty cells at the end.
    std::size_t filledWidthOf(std::size_t row) const;
    /// Empty past the end of the row.
    std::string_view cell(std::size_t row, std::size_t column) const {
        if (column >= rows_[row].width) return {};
        const std::size_t index = rows_[row].firstCell + column;
        return std::string_view{text_}.substr(cellStarts_[index], cellStarts_[index + 1] - cellStarts_[index]);
    }

private:
    class Splitter;

    struct Row {
        std::uint32_t firstCell;
        std::uint32_t width;
        std::uint32_t line;
        std::uint32_t emptyLineAbove;
    };

    std::string text_;
    std::vector<std::uint32_t> cellStarts_{0};  ///< With the end of the last cell.
    std::vector<Row> rows_;
};

}  // namespace tickwork::csv
