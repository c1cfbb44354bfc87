#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace tickwork::detail {

/// Text that stays text in an element or a quoted attribute. Beyond `longest` bytes it ends in an ellipsis.
std::string escapeHtml(std::string_view text, std::size_t longest = 400);

/// The first row holds the headings. The first `textColumns` are aligned left, the others right. Escapes every cell.
std::string renderHtmlTable(const std::vector<std::vector<std::string>>& rows, std::size_t textColumns);

/// A whole page with its styles, which loads and runs nothing. `body` is HTML.
std::string renderHtmlPage(std::string_view title, std::string_view body);

}  // namespace tickwork::detail
