#pragma once

#include <tickwork/config/expression.h>

#include <atomic>
#include <memory>
#include <string>
#include <string_view>

namespace tickwork {

/// Where an entry was written.
struct Location {
    enum class Origin { File, CommandLine, Default, Recording };

    Origin origin = Origin::Default;
    std::shared_ptr<const std::string> file = {};  ///< Null unless the entry was written in a file.
    int line = 0;

    bool isCommandLine() const { return origin == Origin::CommandLine; }
    /// "omnetpp.ini:3", "command line", "default" or "the recording".
    std::string str() const;
};

namespace detail {

/// An expression that is parsed on first use, on any thread. A copy starts afresh.
class LazyExpression {
public:
    LazyExpression() = default;
    LazyExpression(const LazyExpression& /*other*/) noexcept {}
    LazyExpression& operator=(const LazyExpression& other) noexcept;
    ~LazyExpression();

    const Expression& get(std::string_view text) const;
    /// Leaves the parsing to an expression of the same text, which must outlive this one.
    void follow(const LazyExpression& original) { original_ = &original; }

private:
    const LazyExpression* original_ = nullptr;
    mutable std::atomic<const Expression*> parsed_ = nullptr;
};

}  // namespace detail

/// One `key = value` line. In a Config, the value has its variables substituted.
struct Entry {
    std::string key;
    std::string value;
    Location location = {};
    bool hadVariables = false;  ///< The value was written with `${`.
    detail::LazyExpression parsed = {};

    /// Like `omnetpp.ini:3: "key = value"`.
    std::string describe() const;
    /// Throws an Error that gives describe() and then the cause.
    [[noreturn]] void fail(std::string_view cause) const;
    /// The value, parsed once. Thread-safe; errors name the place.
    const Expression& expression() const;
    /// True for `default` and for an empty value.
    bool isDefault() const { return value.empty() || value == "default"; }
};

}  // namespace tickwork
