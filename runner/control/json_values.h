#pragma once

#include <tickwork/extension/message_type.h>

#include <nlohmann/json.hpp>

// What <tickwork/runner/json.h> does, for code that holds JSON values.

namespace tickwork {

/// Keeps fields in the order of their list.
using FieldJson = nlohmann::ordered_json;

/// Deeper values are refused in both directions, to spare the stack.
inline constexpr std::size_t deepestJson = 500;

FieldJson toJsonValue(FieldView value);
FieldJson toJsonValue(MessageView message);
FieldJson shapeToJsonValue(const Shape& shape);

/// Throws an Error unless the whole text is one JSON value.
nlohmann::json parseJson(std::string_view text);

/// Input is a plain json, whose objects find a key in logarithmic time.
void assignFromJsonValue(FieldView value, const nlohmann::json& json);
AnyMessage messageFromJsonValue(const MessageType& type, const nlohmann::json& json);

/// Whether a map may stand as a JSON object.
inline bool isKeyedByName(const Shape& shape) {
    return shape.kind == FieldKind::Map && shape.hasUniqueKeys &&
           shape.getParts()[0]->getParts()[0]->kind == FieldKind::String;
}

/// Whether the content of this optional stands in a list of one, because it may be null itself.
inline bool holdsOptional(const Shape& optional) { return optional.getParts()[0]->kind == FieldKind::Optional; }

}  // namespace tickwork
