#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace tickwork {

namespace ini {
class PatternSet;
}

/// A pattern for paths, written as in the key of an ini file: "**.host[0..3].*". Immutable and thread-safe.
/// Matching takes time in proportion to the length of the path times that of the pattern, at most.
class PathPattern {
public:
    /// Throws Error for a text that no path can match.
    explicit PathPattern(std::string_view text);

    bool matches(std::string_view path) const;
    /// The whole names that it starts with, before the last name or the first that has a wildcard: "a.b" of "a.b.*.c".
    const std::string& getStem() const { return stem_; }

private:
    std::shared_ptr<const ini::PatternSet> matcher_;
    std::string stem_;
};

}  // namespace tickwork
