#pragma once

#include <tickwork/extension/message_type.h>

#include <string>
#include <string_view>

// Values as JSON text, in the forms that docs/fields.md lists. Bad input is an Error that names the field's path.

namespace tickwork {

/// These rules add to the table in docs/fields.md, for both directions:
/// - Integers are exact to 64 bits. An enum is checked against its underlying type, and not against its enumerators.
/// - A floating-point number has the digits of a double, or is "NaN", "Infinity" or "-Infinity".
/// - A time that never comes is "Infinity". On the way in, a time may also be "never" or a plain number of seconds. A
///   std::chrono type that does not count whole picoseconds has the digits of a double.
/// - A stack starts at its bottom, and a priority queue is in heap order. A list of integers may come in as
///   `{"hex": "ff00"}`.
/// - A map is an object only if its keys are unique UTF-8 strings. An optional inside an optional stands in a list of
///   one.
/// - A class with only a `serialize` member is `{"hex": ...}`, because its fields have no names.
/// - The text may be nested 500 deep.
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
