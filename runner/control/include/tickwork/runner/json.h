#pragma once

#include <tickwork/extension/message_type.h>

#include <string>
#include <string_view>

// Values as JSON text, in the forms that docs/fields.md lists. Bad input is an Error that names the field's path.

namespace tickwork {

std::string toJson(FieldView value);
/// A type with no fields is an Error that says what to add.
std::string toJson(MessageView message);

/// Fields that the text leaves out stay as they are. After an Error the value is valid, but may be partly changed.
void assignFromJson(FieldView value, std::string_view json);
/// Fields that the text leaves out keep their defaults.
AnyMessage messageFromJson(const MessageType& type, std::string_view json);

/// The names and types of the fields, all the way down.
std::string shapeToJson(const Shape& shape);

}  // namespace tickwork
