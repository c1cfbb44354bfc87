// The only file that calls libcsv.

#include "input_data/csv_grid.h"

#include <csv.h>
#include <fmt/format.h>
#include <tickwork/config/error.h>

#include <limits>
#include <new>
#include <utility>

namespace tickwork::csv {
namespace {

std::string_view trimCell(std::string_view cell) {
    constexpr std::string_view noBreakSpace = "\u00A0";
    const auto isBlank = [](char c) { return c == ' ' || c == '\t'; };
    while (!cell.empty() && (isBlank(cell.front()) || cell.starts_with(noBreakSpace))) {
        cell.remove_prefix(isBlank(cell.front()) ? 1 : noBreakSpace.size());
    }
    while (!cell.empty() && (isBlank(cell.back()) || cell.ends_with(noBreakSpace))) {
        cell.remove_suffix(isBlank(cell.back()) ? 1 : noBreakSpace.size());
    }
    return cell;
}

/// Removes a line with its LF, CRLF or CR, or with the CRCRLF that writing CRLF in Windows' text mode gives.
std::string_view takeCsvLine(std::string_view& text) {
    std::size_t length = 0;
    while (length < text.size() && text[length] != '\n' && text[length] != '\r') ++length;
    const std::string_view rest = text.substr(length);
    const std::string_view line = text.substr(0, length + (rest.starts_with("\r\n")     ? 2
                                                           : rest.starts_with("\r\r\n") ? 3
                                                                                        : 1));
    text.remove_prefix(line.size());
    return line;
}

}  // namespace

/// Feeds libcsv line by line, since it does not count lines itself.
class Grid::Splitter {
public:
    Splitter(char separator, unsigned char options) {
        csv_init(&parser_, options | CSV_REPALL_NL);
        csv_set_delim(&parser_, static_cast<unsigned char>(separator));
        // By default a tab is a space too, and it may be the separator.
        csv_set_space_func(&parser_, [](unsigned char c) { return c == ' ' ? 1 : 0; });
        // A cell's buffer grows by this much at a time.
        csv_set_blk_size(&parser_, std::size_t{1} << 16);
    }
    Splitter(const Splitter&) = delete;
    Splitter& operator=(const Splitter&) = delete;
    ~Splitter() { csv_free(&parser_); }

    /// False at a misplaced quote, in the row that starts on rowLine().
    bool feed(std::string_view text, std::size_t mostRows) {
        for (; !text.empty() && grid_.rowCount() < mostRows; ++line_) {
            const std::string_view line = takeCsvLine(text);
            if (csv_parse(&parser_, line.data(), line.size(), addCell, endRow, this) == line.size()) continue;
            if (csv_error(&parser_) != CSV_EPARSE) throw std::bad_alloc{};
            return false;
        }
        return csv_fini(&parser_, addCell, endRow, this) == 0;
    }
    std::uint32_t rowLine() const { return rowLine_; }
    Grid takeGrid() { return std::move(grid_); }

private:
    static void addCell(void* bytes, std::size_t size, void* splitter) {
        Grid& grid = static_cast<Splitter*>(splitter)->grid_;
        grid.text_ += trimCell({static_cast<const char*>(bytes), size});
        grid.cellStarts_.push_back(static_cast<std::uint32_t>(grid.text_.size()));
    }
    static void endRow(int /*terminator*/, void* splitter) {
        Splitter& self = *static_cast<Splitter*>(splitter);
        Grid& grid = self.grid_;
        const std::uint32_t first = grid.rows_.empty() ? 0 : grid.rows_.back().firstCell + grid.rows_.back().width;
        if (grid.cellStarts_[first] == grid.text_.size()) {
            grid.cellStarts_.resize(first + 1);
        } else {
            const std::uint32_t afterLastRow = std::exchange(self.afterLastRow_, self.line_ + 1);
            grid.rows_.push_back({first, static_cast<std::uint32_t>(grid.cellStarts_.size() - 1 - first), self.rowLine_,
                                  afterLastRow < self.rowLine_ ? afterLastRow : 0});
        }
        self.rowLine_ = self.line_ + 1;
    }

    csv_parser parser_{};
    Grid grid_;
    std::uint32_t line_ = 1;
    std::uint32_t rowLine_ = 1;
    std::uint32_t afterLastRow_ = 1;  ///< The line below the last row that was not empty.
};

Grid Grid::split(std::string_view text, char separator, std::string_view path) {
    Splitter splitter{separator, CSV_STRICT | CSV_STRICT_FINI};
    if (!splitter.feed(text, std::numeric_limits<std::size_t>::max())) {
        throw Error(fmt::format(
            "{}:{}: a quote is not closed, or stands inside a cell; put such a cell in quotes, and double its own",
            path, splitter.rowLine()));
    }
    return splitter.takeGrid();
}

Grid Grid::sample(std::string_view text, char separator) {
    Splitter splitter{separator, 0};
    splitter.feed(text, sampleRows);
    return splitter.takeGrid();
}

std::size_t Grid::filledWidthOf(std::size_t row) const {
    std::size_t width = widthOf(row);
    while (cell(row, width - 1).empty()) --width;
    return width;
}

}  // namespace tickwork::csv
