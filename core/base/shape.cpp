#include <fmt/ranges.h>
#include <tickwork/extension/message_type.h>

#include <tuple>

namespace tickwork {
namespace {

/// fmt 8 has no `{:?}`, but it does the same to the strings in a tuple.
std::string quoteAndEscape(std::string_view text) {
    const std::string inParentheses = fmt::format("{}", std::tuple{text});
    return inParentheses.substr(1, inParentheses.size() - 2);
}

/// Stops soon after `limit`, so that a large or deep value costs no more than a small one.
void appendFieldText(std::string& text, FieldView value, std::size_t limit) {
    using enum FieldKind;
    const Shape& shape = *value.shape;
    const FieldKind kind = shape.kind;
    const auto [whole, real] = shape.get(value.data);
    if (kind == Bool) text += whole != 0 ? "true" : "false";
    if (kind == Integer) text += fmt::format("{}", whole);
    if (kind == Real)
        text += *shape.info == typeid(float) ? fmt::to_string(static_cast<float>(real)) : fmt::to_string(real);
    if (kind == Time) text += SimTime::fromTicks(whole).str();
    if (kind == Duration) text += tickwork::Duration::fromTicks(whole).str();
    if (kind == RealDuration) text += fmt::format("{}s", real);
    if (kind == String) text += quoteAndEscape(static_cast<const std::string*>(value.data)->substr(0, limit));
    if (kind == Optional && whole == 0) text += "none";
    if (kind == Opaque) {
        std::string bytes;
        shape.encode(bytes, value.data);
        text += shape.getName() + '<';
        for (const char byte : bytes.substr(0, limit)) text += fmt::format("{:02x}", static_cast<unsigned char>(byte));
        text += '>';
    }
    if (kind < Record) return;
    const bool hasBrackets = kind < Optional;
    const std::string_view brackets = kind == Record ? "{}" : kind == Tuple ? "()" : "[]";
    const std::vector<std::string> names = shape.getFieldNames();
    std::size_t index = 0;
    if (hasBrackets) text += brackets.front();
    shape.forEach(value.data, [&](FieldView part) {
        if (index > 0) text += ", ";
        if (kind == Record) text += names.at(index) + ": ";
        ++index;
        if (text.size() <= limit) appendFieldText(text, part, limit);
        return text.size() <= limit;
    });
    if (hasBrackets) text += brackets.back();
}

}  // namespace

std::string FieldView::str(std::size_t limit) const {
    std::string text;
    appendFieldText(text, *this, limit);
    if (text.size() <= limit) return text;
    while (limit > 0 && (text[limit] & 0xC0) == 0x80) --limit;  // Not within a UTF-8 character.
    return text.substr(0, limit) + "...";
}

std::string Shape::getName() const { return kind == FieldKind::String ? "std::string" : detail::demangle(*info); }

std::vector<std::string> Shape::getFieldNames() const {
    std::vector<std::string> names(*fieldList == '\0' ? 0 : 1);
    int depth = 0;  // The type in a cast to a base may hold commas.
    for (const char letter : std::string_view{fieldList}) {
        if (letter == '<') ++depth;
        if (letter == '>' && depth > 0) --depth;
        if (letter == ',' && depth == 0)
            names.emplace_back();
        else if (letter != ' ')
            names.back() += letter;
    }
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (names[i].starts_with("static_cast<")) names[i] = getParts()[i]->getName();
    }
    return names;
}

}  // namespace tickwork
