#include "report/html.h"

#include <fmt/format.h>

#include "results/result_paths.h"

namespace tickwork::detail {
namespace {

// The colours of the curves are Okabe and Ito's, which stay apart for colour-blind readers.
constexpr std::string_view reportStyles = R"css(
:root { color-scheme: light dark; --page: #f5f6f8; --card: #fff; --ink: #1b2330; --soft: #5d6879; --rule: #e2e6ec;
        --accent: #0072b2; --tint: #e8f2f9; --warn: #fdf0dc; }
@media (prefers-color-scheme: dark) {
  :root { --page: #12161d; --card: #1b212b; --ink: #e6eaf0; --soft: #9aa5b5; --rule: #2e3745;
          --accent: #56b4e9; --tint: #1d3345; --warn: #46351a; }
}
.c0 { color: var(--accent) } .c1 { color: #e69f00 } .c2 { color: #009e73 } .c3 { color: #d55e00 }
.c4 { color: #cc79a7 } .c5 { color: #8a8f98 } .c6 { color: #7a5bd0 } .c7 { color: #8c6d31 }
* { box-sizing: border-box }
body { margin: 0 auto; max-width: 1280px; padding: 28px 28px 48px; background: var(--page); color: var(--ink);
       font: 14px/1.45 system-ui, "Segoe UI", Roboto, "Liberation Sans", sans-serif; overflow-wrap: anywhere }
header { display: flex; flex-wrap: wrap; gap: 12px 40px; justify-content: space-between; align-items: end }
h1 { margin: 0; font-size: 28px; letter-spacing: -.02em }
h2 { margin: 28px 0 0; font-size: 18px }
p { margin: 2px 0 10px; color: var(--soft) }
nav a { margin-right: 16px; color: var(--accent); text-decoration: none }
dl { display: flex; flex-wrap: wrap; gap: 8px 28px; margin: 0 }
dt { color: var(--soft); font-size: 12px }
dd { margin: 0; font-size: 19px; font-weight: 600 }
.warning { margin: 20px 0 0; padding: 10px 14px; border-radius: 8px; background: var(--warn); color: var(--ink) }
.cards { display: grid; gap: 14px; grid-template-columns: repeat(auto-fill, minmax(min(340px, 100%), 1fr)) }
.cards.wide { grid-template-columns: repeat(auto-fill, minmax(min(520px, 100%), 1fr)) }
figure { margin: 0; padding: 12px 14px; min-width: 0; border: 1px solid var(--rule); border-radius: 10px;
         background: var(--card); break-inside: avoid }
figcaption span { margin-left: 6px; color: var(--soft) }
svg { display: block; width: 100%; margin: 0 auto }
svg text { fill: var(--soft); font-size: 11px; text-anchor: middle }
svg .end { text-anchor: end } svg .start { text-anchor: start }
.grid { stroke: var(--rule); fill: none }
.curve { fill: none; stroke: currentColor; stroke-width: 1.6; stroke-linejoin: round }
.curve.dense { stroke-width: 1; opacity: .85 }
.area { fill: currentColor; opacity: .14 }
.dot { fill: currentColor }
.legend { display: flex; flex-wrap: wrap; gap: 0 14px; justify-content: center; font-size: 12px; color: var(--soft) }
.legend i { display: inline-block; width: 10px; height: 10px; margin-right: 5px; border-radius: 3px;
            background: currentColor }
.node rect { fill: var(--tint); stroke: var(--accent) }
.node .name { fill: var(--ink); font-size: 13px; font-weight: 600 }
.link { fill: none; stroke: var(--soft); stroke-width: 1.3; marker-end: url(#arrow) }
marker path { fill: var(--soft) }
details { margin-top: 6px } section > details { margin-top: 12px } details .cards { margin-top: 10px }
summary { color: var(--accent); cursor: pointer } figure summary { font-size: 12px }
.scroll { max-height: 640px; overflow: auto }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: 4px 10px; border-top: 1px solid var(--rule); text-align: right; white-space: nowrap }
th { position: sticky; top: 0; border: 0; background: var(--card); color: var(--soft); font-weight: 500 }
.text { text-align: left }
)css";

}  // namespace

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

std::string renderHtmlTable(const std::vector<std::vector<std::string>>& rows, std::size_t textColumns) {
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

std::string renderHtmlPage(std::string_view title, std::string_view body) {
    return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8"/>
<meta name="viewport" content="width=device-width, initial-scale=1"/>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'"/>
<title>{}</title>
<style>{}</style>
</head>
<body>
{}</body>
</html>
)",
                       escapeHtml(title), reportStyles, body);
}

}  // namespace tickwork::detail
