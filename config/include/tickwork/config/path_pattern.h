#pragma once

#include <memory>
#include <string_view>

namespace tickwork {

namespace ini {
class PatternSet;
}

/// A pattern as in the keys of an ini file, such as `**.host[0..3].*`. Immutable, cheap to copy and thread-safe.
class PathPattern {
public:
    /// Throws if the text is no pattern.
    explicit PathPattern(std::string_view text);

    bool matches(std::string_view path) const;

private:
    std::shared_ptr<const ini::PatternSet> set_;
};

}  // namespace tickwork
