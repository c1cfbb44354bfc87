#pragma once

#include <cstddef>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace tickwork::detail {

using TableRows = std::vector<std::vector<std::string>>;

/// Text that stays text in an element or a quoted attribute. Beyond `longest` bytes it ends in an ellipsis.
std::string escapeHtml(std::string_view text, std::size_t longest = 400);

/// The first row holds the headings. The first `textColumns` are aligned left, the others right. Escapes every cell.
std::string renderHtmlTable(const TableRows& rows, std::size_t textColumns);
/// Escapes the text.
std::string renderWarning(std::string_view text);
/// Data for the page's script, in an element that no text in it can end.
std::string renderData(const nlohmann::json& data, std::string_view id = {});

/// A box for one result, or for the results of one module.
struct Card {
    /// `content` is HTML.
    std::string render(std::string_view content) const;

    std::string_view module;
    std::string_view name;  ///< Empty for a table of the module's results, whose first column has their names.
    std::string remark = {};
    std::string_view title = {};  ///< Shown in place of the name, if it is not empty.
};

/// A card with a chart. `kind` names the entry of `chartKinds` in page/page.js that draws `data`.
std::string renderChart(const Card& card, std::string_view kind, std::string_view unit, nlohmann::json data);

/// A whole page with its styles and its script, which loads nothing. `body` is HTML.
std::string renderHtmlPage(std::string_view title, std::string_view body);

}  // namespace tickwork::detail
