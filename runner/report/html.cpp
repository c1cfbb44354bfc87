#include "html.h"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <nlohmann/json.hpp>

#include "report_files.h"
#include "result_paths.h"

namespace tickwork::detail {

std::string escapeHtml(std::string_view text, std::size_t longest) {
    std::string html;
    for (const char c : startOfText(text, longest)) {
        if (std::string_view{"&<>\"'"}.find(c) != std::string_view::npos) {
            html += fmt::format("&#{};", static_cast<int>(c));
        } else {
            html += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
        }
    }
    return text.size() > longest ? html + "…" : html;
}

std::string renderHtmlTable(const TableRows& rows, std::size_t textColumns) {
    std::string html = "<div class='scroll'><table>\n";
    for (const std::vector<std::string>& row : rows) {
        html += "<tr>";
        for (std::size_t i = 0; i < row.size(); ++i) {
            html += fmt::format("<{0}{1}>{2}</{0}>", &row == &rows.front() ? "th" : "td",
                                i < textColumns ? " class='text'" : "", escapeHtml(row[i]));
        }
        html += "</tr>\n";
    }
    return html + "</table></div>\n";
}

std::string renderWarning(std::string_view text) {
    return fmt::format("<p class='warning'>{}</p>\n", escapeHtml(text, 1000));
}

std::string renderData(const nlohmann::json& data, std::string_view id) {
    const std::string json = data.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    return fmt::format("<script type='application/json'{}>{}</script>", id.empty() ? "" : fmt::format(" id='{}'", id),
                       boost::replace_all_copy(json, "<", "\\u003c"));
}

std::string Card::render(std::string_view content) const {
    const std::string path = name.empty() ? std::string{module} : fmt::format("{}.{}", module, name);
    const bool isTitled = !title.empty() && title != name;
    const std::string attributes = isTitled       ? fmt::format(" data-heading='{}'", escapeHtml(title))
                                   : name.empty() ? " class='list'"
                                                  : "";
    const std::string_view caption = isTitled ? title : name.empty() ? module : name;
    const std::string_view aside = isTitled ? std::string_view{path} : name.empty() ? std::string_view{} : module;
    return fmt::format("<figure data-name='{}'{}><figcaption><b>{}</b> <span>{}</span></figcaption>{}\n{}</figure>\n",
                       escapeHtml(path), attributes, escapeHtml(caption, 100), escapeHtml(aside, 100),
                       remark.empty() ? "" : fmt::format("<p>{}</p>", escapeHtml(remark)), content);
}

std::string renderChart(const Card& card, std::string_view kind, std::string_view unit, nlohmann::json data) {
    data.update({{"kind", kind}, {"module", card.module}, {"name", card.name}, {"unit", unit}});
    return card.render("<div class='chart'></div>" + renderData(data));
}

std::string renderHtmlPage(std::string_view title, std::string_view body) {
    return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8"/>
<meta name="viewport" content="width=device-width, initial-scale=1"/>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'"/>
<title>{}</title>
<style>{}</style>
</head>
<body>
{}<script>'use strict';
{}</script>
</body>
</html>
)",
                       escapeHtml(title), reportStyles, body, reportScript);
}

}  // namespace tickwork::detail
