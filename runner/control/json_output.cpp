#include "json_values.h"

#include <tickwork/config/error.h>
#include <tickwork/runner/json.h>

#include <boost/algorithm/hex.hpp>
#include <boost/locale/utf.hpp>

#include <array>
#include <cmath>
#include <set>

namespace tickwork {
namespace {

FieldJson bytesAsJson(const std::string& bytes) { return {{"hex", boost::algorithm::hex_lower(bytes)}}; }

FieldJson stringAsJson(const std::string& text) {
    namespace utf = boost::locale::utf;
    for (auto next = text.begin(); next != text.end();) {
        if (!utf::is_valid_codepoint(utf::utf_traits<char>::decode(next, text.end()))) return bytesAsJson(text);
    }
    return text;
}

FieldJson realAsJson(double real) {
    if (std::isnan(real)) return "NaN";
    if (std::isinf(real)) return real > 0 ? "Infinity" : "-Infinity";
    return real;
}

FieldJson leafAsJson(FieldView value) {
    const auto [whole, real] = value.shape->get(value.data);
    switch (value.shape->kind) {
        case FieldKind::Bool:
            return whole != 0;
        case FieldKind::Integer:
            if (whole < INT64_MIN || whole > UINT64_MAX) throw Error(fmt::format("{} is too large for JSON", whole));
            return whole < 0 ? FieldJson(static_cast<std::int64_t>(whole))
                             : FieldJson(static_cast<std::uint64_t>(whole));
        case FieldKind::Real:
            return realAsJson(real);
        case FieldKind::Time:
        case FieldKind::Duration:
            return whole == Duration::never().ticks() ? "Infinity" : Duration::fromTicks(whole).toDecimal();
        case FieldKind::RealDuration:
            return std::isfinite(real) ? FieldJson(fmt::to_string(real)) : realAsJson(real);
        case FieldKind::String:
            return stringAsJson(*static_cast<const std::string*>(value.data));
        default: {
            std::string bytes;
            value.shape->encode(bytes, value.data);
            return bytesAsJson(bytes);
        }
    }
}

/// Leaves the pairs as they are if a key is not UTF-8.
FieldJson pairsAsObject(FieldJson pairs) {
    if (!std::all_of(pairs.begin(), pairs.end(), [](const FieldJson& pair) { return pair[0].is_string(); }))
        return pairs;
    FieldJson::object_t object;
    object.reserve(pairs.size());
    for (FieldJson& pair : pairs) object.emplace_back(pair[0].get<std::string>(), std::move(pair[1]));
    return object;
}

FieldJson valueAsJson(FieldView value, std::size_t depth) {
    const Shape& shape = *value.shape;
    if (shape.kind < FieldKind::Record) return leafAsJson(value);
    if (depth >= deepestJson)
        throw Error(fmt::format("a value is nested more than {} deep, too deep for JSON", deepestJson));
    FieldJson parts = FieldJson::array();
    shape.forEach(value.data, [&](FieldView part) {
        parts.push_back(valueAsJson(part, depth + 1));
        return true;
    });
    if (shape.kind == FieldKind::Optional && parts.empty()) return nullptr;
    if (shape.kind == FieldKind::Optional && !holdsOptional(shape)) return std::move(parts[0]);
    if (isKeyedByName(shape)) return pairsAsObject(std::move(parts));
    if (shape.kind != FieldKind::Record && shape.kind != FieldKind::Variant) return parts;

    FieldJson::object_t object;
    std::vector<std::string> names = shape.getFieldNames();
    object.reserve(names.size() + 2);
    if (shape.kind == FieldKind::Variant) {
        object.emplace_back("index", static_cast<std::size_t>(shape.get(value.data).whole));
        names = {"value"};
    }
    for (std::size_t i = 0; i < names.size(); ++i) object.emplace_back(names[i], std::move(parts[i]));
    return object;
}

/// A record's fields are given where it first appears, which ends the walk in one that holds itself.
FieldJson shapeAsJson(const Shape& shape, std::set<const Shape*>& seen) {
    constexpr std::array kinds{"bool",   "integer", "real",  "time", "duration", "duration", "string",   "opaque",
                               "record", "tuple",   "array", "list", "set",      "map",      "optional", "variant"};
    static_assert(kinds.size() == static_cast<std::size_t>(FieldKind::None));
    FieldJson json{{"kind", kinds.at(static_cast<std::size_t>(shape.kind))}};
    if (shape.kind <= FieldKind::Record) json["type"] = shape.getName();
    if (shape.kind == FieldKind::Record && seen.insert(&shape).second) {
        const std::vector<std::string> names = shape.getFieldNames();
        json["fields"] = FieldJson::object();
        for (std::size_t i = 0; i < names.size(); ++i)
            json["fields"][names[i]] = shapeAsJson(*shape.getParts()[i], seen);
    } else if (shape.kind > FieldKind::Record) {
        json["of"] = FieldJson::array();
        for (const Shape* part : shape.getParts()) json["of"].push_back(shapeAsJson(*part, seen));
    }
    return json;
}

}  // namespace

FieldJson toJsonValue(FieldView value) { return valueAsJson(value, 0); }

FieldJson toJsonValue(MessageView message) {
    message.type->requireEncodable("JSON");
    return toJsonValue(FieldView{message.type->shape, message.data});
}

FieldJson shapeToJsonValue(const Shape& shape) {
    std::set<const Shape*> seen;
    return shapeAsJson(shape, seen);
}

std::string toJson(FieldView value) { return toJsonValue(value).dump(); }

std::string toJson(MessageView message) { return toJsonValue(message).dump(); }

std::string shapeToJson(const Shape& shape) { return shapeToJsonValue(shape).dump(); }

}  // namespace tickwork
