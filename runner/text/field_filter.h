#pragma once

#include <tickwork/config/expression.h>
#include <tickwork/extension/message_type.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace tickwork::detail {

/// A condition on fields, in the expression language of the ini file: `source == 65 && header.created > 1.5s`.
///
/// A message that is no class with fields, such as an int, is called `value`. An optional or a variant stands for what
/// it holds, and a pair or a tuple has the fields of the classes in it. Whatever lacks a field that the condition asks
/// for does not match. All functions are safe on any thread.
class FieldFilter {
public:
    using NamedFields = std::span<const std::pair<std::string, FieldView>>;

    /// Throws an Error if the text is no expression.
    explicit FieldFilter(std::string_view condition) : condition_(Expression::parse(condition)) {}

    /// Gives nothing if a field is missing. Throws an Error if the condition makes no sense for the fields, as when it
    /// compares a number with a string.
    std::optional<bool> test(NamedFields fields) const;
    /// The view is empty for an event that has no message.
    std::optional<bool> test(MessageView message) const;

    bool matches(NamedFields fields) const { return test(fields).value_or(false); }
    bool matches(MessageView message) const { return test(message).value_or(false); }

private:
    Expression condition_;
};

}  // namespace tickwork::detail
