#include <tickwork/config/path_pattern.h>

#include "patterns/pattern_set.h"
#include "text.h"

namespace tickwork {

PathPattern::PathPattern(std::string_view text) : matcher_(std::make_shared<ini::PatternSet>(text)) {
    // Parsed, because the dots of a range separate no names.
    constexpr char wildcard = '\0';
    std::string outline;
    for (const ini::Pattern::Element& element : ini::Pattern{text}.elements) {
        if (element.low > element.high) ini::fail("the range {}..{} is empty", element.low, element.high);
        outline += element.kind == ini::Pattern::Kind::Literal ? element.literal : wildcard;
    }
    if (fmt::format(".{}.", outline).find("..") != std::string::npos) ini::fail("a name in the pattern is empty");
    if (outline.starts_with(' ') || outline.ends_with(' ')) ini::fail("the pattern starts or ends with a blank");
    const std::size_t lastDot = outline.rfind('.', outline.find(wildcard));
    if (lastDot != std::string::npos) stem_ = outline.substr(0, lastDot);
}

bool PathPattern::matches(std::string_view path) const { return matcher_->matchesAny(path); }

}  // namespace tickwork
