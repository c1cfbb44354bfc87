#include "json_values.h"

#include <tickwork/config/error.h>
#include <tickwork/config/expression.h>
#include <tickwork/runner/json.h>

#include <boost/algorithm/hex.hpp>

#include <cmath>
#include <limits>

namespace tickwork {
namespace {

using InputJson = nlohmann::json;

/// Short, however large the input is.
std::string quoteJson(const InputJson& json) {
    if (json.is_structured()) return json.is_array() ? fmt::format("a list of {}", json.size()) : "an object";
    constexpr std::size_t longest = 60;
    const std::string text = json.dump(-1, ' ', true, InputJson::error_handler_t::replace);
    return text.size() > longest ? text.substr(0, longest) + "..." : text;
}

[[noreturn]] void refuseJson(std::string_view expected, const InputJson& json) {
    throw Error(fmt::format("expected {}, not {}", expected, quoteJson(json)));
}

std::string bytesFromJson(const InputJson& json, std::string_view expected) {
    if (json.size() != 1 || !json.contains("hex") || !json["hex"].is_string()) refuseJson(expected, json);
    try {
        return boost::algorithm::unhex(json["hex"].get<std::string>());
    } catch (const boost::algorithm::hex_decode_error&) {
        refuseJson("pairs of hexadecimal digits", json["hex"]);
    }
}

Ticks wholeFromJson(const InputJson& json) {
    if (json.is_number_unsigned()) return json.get<std::uint64_t>();
    if (json.is_number_integer()) return json.get<std::int64_t>();
    if (!json.is_number() || std::trunc(json.get<double>()) != json.get<double>()) refuseJson("an integer", json);
    // A larger one may have lost digits on its way.
    if (std::abs(json.get<double>()) >= 0x1p53)
        refuseJson("an integer within the range of 64 bits, in plain digits", json);
    return json.get<std::int64_t>();
}

std::optional<double> nonFiniteFromJson(const InputJson& json) {
    if (json == "NaN") return std::numeric_limits<double>::quiet_NaN();
    if (json == "Infinity") return std::numeric_limits<double>::infinity();
    if (json == "-Infinity") return -std::numeric_limits<double>::infinity();
    return std::nullopt;
}

/// A number goes by way of its shortest text, so that 100000.1 is the time that it reads as.
Value timeFromJson(const InputJson& json) {
    if (!json.is_number() && !json.is_string()) refuseJson("a time, such as \"1.5ms\" or a number of seconds", json);
    std::string text = json.is_string() ? json.get<std::string>() : json.dump();
    if (!text.empty() && text.find_first_not_of("0123456789.eE+-") == std::string::npos) text += 's';
    return Expression::parse(text).evaluate();
}

FieldScalar scalarFromJson(FieldKind kind, const InputJson& json) {
    if (kind == FieldKind::Bool) {
        if (!json.is_boolean()) refuseJson("true or false", json);
        return {json.get<bool>() ? 1 : 0};
    }
    if (kind == FieldKind::Integer) return {wholeFromJson(json)};
    if (kind == FieldKind::Time || kind == FieldKind::Duration) {
        return {json == "Infinity" || json == "never" ? Duration::never().ticks() : timeFromJson(json).toPicoseconds()};
    }
    if (const std::optional<double> real = nonFiniteFromJson(json)) return {0, *real};
    if (kind == FieldKind::RealDuration) return {0, timeFromJson(json).toDouble(Unit::seconds())};
    if (!json.is_number())
        refuseJson(json.is_string() ? R"(a number, "NaN", "Infinity" or "-Infinity")" : "a number", json);
    return {0, json.get<double>()};
}

void leafFromJson(FieldView value, const InputJson& json) {
    const Shape& shape = *value.shape;
    if (shape.kind == FieldKind::String) {
        *static_cast<std::string*>(value.data) =
            json.is_string() ? json.get<std::string>() : bytesFromJson(json, "a string");
    } else if (shape.kind == FieldKind::Opaque) {
        const std::string bytes = bytesFromJson(
            json,
            fmt::format("the bytes of {}, whose fields have no names (add TICKWORK_FIELDS to it)", shape.getName()));
        std::string_view rest = bytes;
        shape.decode(rest, value.data);
        if (!rest.empty()) throw Error(fmt::format("there are more bytes than {} takes", shape.getName()));
    } else if (!shape.set(value.data, scalarFromJson(shape.kind, json))) {
        throw Error(fmt::format("{} is outside the range or precision of {}", quoteJson(json), shape.getName()));
    }
}

/// Assigns one value. An error leaves the path at the place of the fault.
class JsonAssignment {
public:
    void assign(FieldView value, const InputJson& json) {
        const FieldKind kind = value.shape->kind;
        if (kind < FieldKind::Record) return leafFromJson(value, json);
        if (++depth_ > deepestJson) {
            path_.clear();
            throw Error(fmt::format("the value is nested more than {} deep", deepestJson));
        }
        if (kind == FieldKind::Record)
            assignRecord(value, json);
        else if (kind == FieldKind::Optional)
            assignOptional(value, json);
        else if (kind == FieldKind::Variant)
            assignVariant(value, json);
        else if (json.is_object() && isKeyedByName(*value.shape))
            assignByKey(value, json);
        else
            assignElements(value, json);
        --depth_;
    }
    const std::string& getPath() const { return path_; }

private:
    bool assignPart(const std::string& step, FieldView part, const InputJson& json) {
        path_ += step;
        assign(part, json);
        path_.resize(path_.size() - step.size());
        return true;
    }

    void assignRecord(FieldView value, const InputJson& json) {
        const std::vector<std::string> names = value.shape->getFieldNames();
        if (json.is_null() && names.empty()) return;
        if (!json.is_object()) refuseJson("an object", json);
        for (const auto& item : json.items()) {
            if (std::find(names.begin(), names.end(), item.key()) != names.end()) continue;
            const std::string nearest = suggestNames(item.key(), names);
            throw Error(
                fmt::format("there is no field {}{}", quoteJson(item.key()),
                            nearest.empty() ? fmt::format("; the fields are [{}]", fmt::join(names, ", ")) : nearest));
        }
        std::size_t index = 0;
        value.shape->forEach(value.data, [&](FieldView field) {
            const std::string& name = names[index++];
            return !json.contains(name) || assignPart('.' + name, field, json[name]);
        });
    }

    void assignOptional(FieldView value, const InputJson& json) {
        const bool isListed = !json.is_null() && holdsOptional(*value.shape);
        if (isListed && (!json.is_array() || json.size() != 1)) refuseJson("null or a list of 1", json);
        value.shape->rebuild(value.data, json.is_null() ? 0 : 1,
                             [&](FieldView content) { return assignPart("", content, isListed ? json[0] : json); });
    }

    void assignVariant(FieldView value, const InputJson& json) {
        if (json.size() != 2 || !json.contains("index") || !json.contains("value")) {
            refuseJson(R"({"index": ..., "value": ...})", json);
        }
        const Ticks index = wholeFromJson(json["index"]);
        const std::size_t count = value.shape->getParts().size();
        if (index < 0 || index >= count) refuseJson(fmt::format("an index from 0 to {}", count - 1), json["index"]);
        value.shape->rebuild(value.data, static_cast<std::size_t>(index),
                             [&](FieldView content) { return assignPart(".value", content, json["value"]); });
    }

    void assignByKey(FieldView map, const InputJson& json) {
        auto item = json.begin();
        map.shape->rebuild(map.data, json.size(), [&](FieldView pair) {
            const InputJson key = item.key();
            bool isKey = true;
            pair.shape->forEach(pair.data, [&](FieldView half) {
                return assignPart('[' + quoteJson(key) + ']', half, std::exchange(isKey, false) ? key : item.value());
            });
            ++item;
            return true;
        });
    }

    void assignElements(FieldView value, const InputJson& json) {
        const Shape& shape = *value.shape;
        if (json.contains("hex") && shape.kind != FieldKind::Tuple && shape.getParts()[0]->kind == FieldKind::Integer) {
            const std::string bytes = bytesFromJson(json, "a list");
            return assignElements(value, std::vector<std::uint8_t>(bytes.begin(), bytes.end()));
        }
        // An empty map has no key to tell a client's encoder that it must be a list.
        const bool isEmptyMap = shape.kind == FieldKind::Map && json.is_object() && json.empty();
        if (!json.is_array() && !isEmptyMap) refuseJson(isKeyedByName(shape) ? "an object" : "a list", json);
        const auto getSize = [&] {
            return shape.kind == FieldKind::Tuple ? shape.getParts().size()
                                                  : static_cast<std::size_t>(shape.get(value.data).whole);
        };
        std::size_t index = 0;
        const auto fill = [&](FieldView element) {
            const std::size_t place = index++;
            return assignPart(fmt::format("[{}]", place), element, json[place]);
        };
        if (shape.rebuild != nullptr) {
            shape.rebuild(value.data, json.size(), fill);
            if (getSize() != json.size()) throw Error("a key is given twice");
        } else {
            if (getSize() != json.size()) refuseJson(fmt::format("a list of {}", getSize()), json);
            shape.forEach(value.data, fill);
        }
    }

    std::string path_;
    std::size_t depth_ = 0;
};

}  // namespace

nlohmann::json parseJson(std::string_view text) try {
    // The parser would take a zero byte for the end of the text.
    if (text.find('\0') != std::string_view::npos) throw Error("this is not JSON: it has a zero byte");
    return InputJson::parse(text);
} catch (const InputJson::exception& error) {
    throw Error(fmt::format("this is not JSON: {:.300}", error.what()));
}

void assignFromJsonValue(FieldView value, const nlohmann::json& json) {
    JsonAssignment assignment;
    try {
        assignment.assign(value, json);
    } catch (const std::runtime_error& error) {  // cereal's are not Errors.
        throw Error(fmt::format("{}{}: {}", value.shape->getName(), assignment.getPath(), error.what()));
    }
}

AnyMessage messageFromJsonValue(const MessageType& type, const nlohmann::json& json) {
    type.requireEncodable("JSON");
    AnyMessage message = AnyMessage::makeDefault(type);
    assignFromJsonValue({type.shape, message.view().data}, json);
    return message;
}

void assignFromJson(FieldView value, std::string_view json) { assignFromJsonValue(value, parseJson(json)); }

AnyMessage messageFromJson(const MessageType& type, std::string_view json) {
    return messageFromJsonValue(type, parseJson(json));
}

}  // namespace tickwork
