#include <tickwork/config/path_pattern.h>

#include "patterns/pattern_set.h"

namespace tickwork {

PathPattern::PathPattern(std::string_view text) : set_(std::make_shared<const ini::PatternSet>(text)) {}

bool PathPattern::matches(std::string_view path) const { return set_->matchesAny(path); }

}  // namespace tickwork
