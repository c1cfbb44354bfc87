#include "field_filter.h"

#include <fmt/ranges.h>
#include <tickwork/config/error.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <exception>
#include <vector>

namespace tickwork::detail {
namespace {

struct MissingField : std::exception {};

/// A field, an element, or what an optional or a variant holds.
FieldView getPart(FieldView whole, std::size_t position) {
    FieldView found;
    if (whole.shape->forEach != nullptr) {
        whole.shape->forEach(whole.data, [&](FieldView part) {
            if (position-- == 0) found = part;
            return found.shape == nullptr;
        });
    }
    if (found.shape == nullptr) throw MissingField{};
    return found;
}

FieldView unwrapField(FieldView field) {
    const FieldKind kind = field.shape->kind;
    return kind == FieldKind::Optional || kind == FieldKind::Variant ? unwrapField(getPart(field, 0)) : field;
}

/// The fields of a class, with those of the bases that it lists.
void listFields(FieldView record, std::vector<std::pair<std::string, FieldView>>& fields) {
    if (record.shape->kind != FieldKind::Record) return;
    std::size_t position = 0;
    for (std::string& name : record.shape->getFieldNames()) {
        const FieldView field = getPart(record, position++);
        if (name == field.shape->getName()) listFields(field, fields);
        fields.emplace_back(std::move(name), field);
    }
}

Value toExpressionValue(FieldView wrapped) {
    using enum FieldKind;
    const FieldView field = unwrapField(wrapped);
    const FieldKind kind = field.shape->kind;
    const auto [whole, real] = field.shape->get(field.data);
    if (kind == Bool) return Value{whole != 0};
    if (kind == Integer && whole > INT64_MAX) return {static_cast<double>(whole)};
    if (kind == Integer) return {static_cast<std::int64_t>(whole)};
    // A float is compared by its printed digits, so that 0.1f equals the 0.1 of the condition.
    if (kind == Real) return {*field.shape->info == typeid(float) ? std::stod(field.str()) : real};
    if (kind == Time || kind == Duration) return Value::fromPicoseconds(whole);
    if (kind == RealDuration) return {real, "s"};
    if (kind == String) return Value{*static_cast<const std::string*>(field.data)};
    if (kind == Opaque) throw MissingField{};
    std::vector<Value> items;
    field.shape->forEach(field.data, [&items](FieldView part) {
        items.push_back(toExpressionValue(part));
        return true;
    });
    return Value::fromList(std::move(items));
}

class FieldContext final : public ExpressionContext {
public:
    explicit FieldContext(FieldFilter::NamedFields fields) : fields_(fields) {}

    Value readParameter(std::span<const std::string> path) override {
        // The name of a module's statistic may have dots of its own: "inbox.level".
        const std::array wholeName{fmt::format("{}", fmt::join(path, "."))};
        const bool isOneName = std::ranges::any_of(fields_, [&](auto& field) { return field.first == wholeName[0]; });
        return read(fields_, isOneName ? wholeName : path);
    }
    /// The language takes the name `index` for that of a module.
    std::int64_t getIndex(int /*ancestor*/) override { return read(fields_, {{"index"}}).toInteger(); }

private:
    /// A step of the path is like "header" or "hops[2]".
    static Value read(FieldFilter::NamedFields fields, std::span<const std::string> path) {
        const std::string& step = path.front();
        const std::size_t bracket = step.find('[');
        const std::string name = step.substr(0, bracket);
        const auto found = std::ranges::find_if(fields, [&name](const auto& each) { return each.first == name; });
        if (found == fields.end()) throw MissingField{};
        FieldView field = unwrapField(found->second);
        if (bracket != std::string::npos) field = unwrapField(getPart(field, std::stoull(step.substr(bracket + 1))));
        if (path.size() == 1) return toExpressionValue(field);
        std::vector<std::pair<std::string, FieldView>> inner;
        listFields(field, inner);
        return read(inner, path.subspan(1));
    }

    FieldFilter::NamedFields fields_;
};

}  // namespace

std::optional<bool> FieldFilter::test(NamedFields fields) const try {
    FieldContext context{fields};
    return condition_.evaluate(context).toBool();
} catch (const MissingField&) {
    return std::nullopt;
} catch (const Error& error) {
    throw Error(fmt::format("the condition \"{}\" cannot be tested: {}", condition_.text(), error.what()));
}

std::optional<bool> FieldFilter::test(MessageView message) const try {
    if (message.type == nullptr || message.type->shape == nullptr) return std::nullopt;
    const FieldView whole = unwrapField({message.type->shape, message.data});
    std::vector<std::pair<std::string, FieldView>> fields;
    listFields(whole, fields);
    // A frame on the air is a pair of a key and the frame.
    if (whole.shape->kind == FieldKind::Tuple) {
        whole.shape->forEach(whole.data, [&fields](FieldView part) {
            listFields(part, fields);
            return true;
        });
    }
    if (whole.shape->kind != FieldKind::Record) fields.emplace_back("value", whole);
    return test(fields);
} catch (const MissingField&) {
    return std::nullopt;
}

}  // namespace tickwork::detail
