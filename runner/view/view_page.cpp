#include "view_page.h"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>

#include "view_files.h"

namespace tickwork::view {

std::string renderPageStart() {
    return fmt::format(
        "<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'>\n"
        "<meta name='viewport' content='width=device-width, initial-scale=1'>\n"
        "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; connect-src 'self'; img-src data:; "
        "script-src 'unsafe-inline'; style-src 'unsafe-inline'\">\n"
        "<link rel='icon' href='data:,'><title>Tickwork</title>\n<style>{}</style></head><body>\n",
        detail::viewStyles);
}

std::string renderPageEnd() {
    return fmt::format("<script type='module'>{}</script></body></html>\n", detail::viewScript);
}

std::string renderPageData(std::string_view className, std::string json) {
    if (json.find('<') != std::string::npos) json = boost::replace_all_copy(json, "<", "\\u003c");
    return fmt::format("<script type='application/json' class='{}'>{}</script>\n", className, json);
}

}  // namespace tickwork::view
