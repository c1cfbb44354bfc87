#include <tickwork/config/entry.h>

#include "text.h"

namespace tickwork {

std::string Location::str() const {
    if (origin == Origin::File) return fmt::format("{}:{}", *file, line);
    if (origin == Origin::Recording) return "the recording";
    return isCommandLine() ? "command line" : "default";
}

namespace detail {

LazyExpression& LazyExpression::operator=(const LazyExpression& other) noexcept {
    if (this == &other) return *this;
    delete parsed_.exchange(nullptr);
    original_ = nullptr;
    return *this;
}

LazyExpression::~LazyExpression() { delete parsed_.load(std::memory_order_relaxed); }

const Expression& LazyExpression::get(std::string_view text) const {
    if (original_ != nullptr) return original_->get(text);
    const Expression* known = parsed_.load(std::memory_order_acquire);
    if (known != nullptr) return *known;
    auto fresh = std::make_unique<const Expression>(Expression::parse(text));
    return parsed_.compare_exchange_strong(known, fresh.get()) ? *fresh.release() : *known;
}

}  // namespace detail

std::string Entry::describe() const {
    return fmt::format("{}: \"{} = {}\"", location.str(), ini::excerpt(key), ini::excerpt(value));
}

void Entry::fail(std::string_view cause) const {
    const bool mayHaveSwallowedEntry = value.find('=', value.find('\n')) != ini::npos;
    ini::fail(
        "{}: {}{}", describe(), cause,
        mayHaveSwallowedEntry ? " (a line that is indented deeper than the entry above continues that entry)" : "");
}

const Expression& Entry::expression() const {
    return ini::blame(*this, [this]() -> const Expression& { return parsed.get(value); });
}

}  // namespace tickwork
