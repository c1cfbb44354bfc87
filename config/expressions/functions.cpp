#include "expressions/functions.h"

#include "expressions/added_functions.h"
#include "expressions/distributions.h"
#include "expressions/operators.h"
#include "ini_limits.h"
#include "text.h"
#include "values/numbers.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tickwork::ini {
namespace {

struct PureFunction {
    std::string_view name;
    std::size_t fewestArguments;
    std::size_t mostArguments;
    Value (*apply)(Arguments);
};

struct ContextQuery {
    std::string_view name;
    std::size_t argumentCount;
    Value (*apply)(Arguments, ExpressionContext&);
};

template <double (*function)(double)>
Value ofOneNumber(Arguments a) {
    return {function(a[0].toDouble())};
}

template <double (*function)(double, double)>
Value ofTwoNumbers(Arguments a) {
    return {function(a[0].toDouble(), a[1].toDouble())};
}

/// `result`, which is the same time as `original` if that is one, as exact as `original`.
Value keepingExactTime(const Value& result, const Value& original) {
    const auto time = original.exactPicoseconds();
    return time ? result.withPicoseconds(*time) : result;
}

Value asDouble(const Value& number) { return keepingExactTime({magnitude(number), number.unit()}, number); }

Value absolute(Arguments a) { return std::signbit(magnitude(a[0])) ? negate(asDouble(a[0])) : asDouble(a[0]); }

Value relabel(const Value& number, Unit unit) {
    if (number.type() == Value::Type::Integer) return {number.toInteger(number.unit()), unit};
    return {magnitude(number), unit};
}

Value convertUnit(Arguments a) {
    const Unit unit{a[1].toString()};
    const Value converted{a[0].toDouble(unit), unit};
    if (a[0].type() == Value::Type::Integer) {
        const auto exact = convertExactly(a[0].toInteger(a[0].unit()), a[0].unit(), unit);
        if (const auto whole = exact ? narrow(*exact) : std::nullopt) return {*whole, unit};
    }
    return keepingExactTime(converted, a[0]);
}

const Value& requireNumber(const Value& value) {
    magnitude(value);
    return value;
}

/// What the casts to numbers start from.
Value toNumber(const Value& value) {
    if (value.isNumber()) return value;
    if (value.type() == Value::Type::Bool) return {value.toBool() ? 1 : 0};
    return Value::parseNumber(value.toString());
}

Value castToInteger(Arguments a) {
    Value number = toNumber(a[0]);
    if (number.type() == Value::Type::Integer) return number;
    return {Value{std::floor(magnitude(number))}.toInteger(), number.unit()};
}

Value castToBool(Arguments a) {
    if (a[0].type() != Value::Type::String) return Value{magnitude(toNumber(a[0])) != 0};
    const std::string text = a[0].toString();
    if (text != "true" && text != "false") fail(R"({} is neither "true" nor "false")", excerpt(a[0].str()));
    return Value{text == "true"};
}

Value castToString(Arguments a) {
    if (a[0].type() == Value::Type::String) return a[0];
    if (a[0].type() != Value::Type::Double || !std::isfinite(magnitude(a[0]))) return Value{a[0].str()};
    return Value{fmt::format("{:g}{}", magnitude(a[0]), a[0].unit().name())};
}

/// A position or length below `end`.
std::size_t toPosition(const Value& value, std::size_t end = npos) {
    const std::int64_t position = value.toInteger();
    if (position < 0) fail("the position or length {} is negative", position);
    if (static_cast<std::size_t>(position) >= end)
        fail("position {} is out of range: it must be below {}", position, end);
    return static_cast<std::size_t>(position);
}

Value substring(Arguments a) {
    const std::string text = a[0].toString();
    return Value{text.substr(toPosition(a[1], text.size() + 1), a.size() > 2 ? toPosition(a[2]) : npos)};
}

enum class Side { Before, After };
enum class Occurrence { First, Last };

template <Side side, Occurrence occurrence>
Value substringBeside(Arguments a) {
    const std::string text = a[0].toString();
    const std::string mark = a[1].toString();
    const std::size_t found = occurrence == Occurrence::First ? text.find(mark) : text.rfind(mark);
    if (found == npos) return Value{""};
    return Value{side == Side::Before ? text.substr(0, found) : text.substr(found + mark.size())};
}

Value tail(Arguments a) {
    const std::string text = a[0].toString();
    return Value{text.substr(text.size() - std::min(text.size(), toPosition(a[1])))};
}

template <std::size_t mostReplacements>
Value replaceText(Arguments a) {
    const std::string text = a[0].toString();
    const std::string sought = a[1].toString();
    const std::string replacement = a[2].toString();
    if (sought.empty()) fail("the text to replace is empty");
    std::size_t done = a.size() > 3 ? toPosition(a[3], text.size() + 1) : 0;
    std::string result = text.substr(0, done);
    for (std::size_t count = 0; count < mostReplacements && result.size() <= limits::computedStringBytes; ++count) {
        const std::size_t found = text.find(sought, done);
        if (found == npos) break;
        result.append(text, done, found - done).append(replacement);
        done = found + sought.size();
    }
    return computedString(result.append(text, done));
}

template <char (*change)(char)>
Value changeCase(Arguments a) {
    std::string text = a[0].toString();
    std::transform(text.begin(), text.end(), text.begin(), change);
    return Value{std::move(text)};
}

Value choose(Arguments a) {
    const std::string list = a[1].toString();
    const std::vector<std::string_view> words = splitWords(list);
    return Value{std::string{words[toPosition(a[0], words.size())]}};
}

Value ancestorIndex(Arguments a, ExpressionContext& context) {
    return {context.getIndex(static_cast<int>(toPosition(a[0], std::numeric_limits<int>::max())))};
}

constexpr PureFunction mathFunctions[] = {
    {"sqrt", 1, 1, ofOneNumber<::sqrt>},
    {"exp", 1, 1, ofOneNumber<::exp>},
    {"log", 1, 1, ofOneNumber<::log>},
    {"log10", 1, 1, ofOneNumber<::log10>},
    {"sin", 1, 1, ofOneNumber<::sin>},
    {"cos", 1, 1, ofOneNumber<::cos>},
    {"tan", 1, 1, ofOneNumber<::tan>},
    {"asin", 1, 1, ofOneNumber<::asin>},
    {"acos", 1, 1, ofOneNumber<::acos>},
    {"atan", 1, 1, ofOneNumber<::atan>},
    {"floor", 1, 1, ofOneNumber<::floor>},
    {"ceil", 1, 1, ofOneNumber<::ceil>},
    {"pow", 2, 2, ofTwoNumbers<::pow>},
    {"atan2", 2, 2, ofTwoNumbers<::atan2>},
    {"hypot", 2, 2, ofTwoNumbers<::hypot>},
    {"fabs", 1, 1, absolute},
    {"fmod", 2, 2,
     [](Arguments a) {
         return Value{std::fmod(magnitude(a[0]), a[1].toDouble(a[0].unit())), a[0].unit()};
     }},
};

constexpr PureFunction otherFunctions[] = {
    {"min", 2, 2, [](Arguments a) { return std::is_lt(compare(requireNumber(a[0]), a[1])) ? a[0] : a[1]; }},
    {"max", 2, 2, [](Arguments a) { return std::is_lt(compare(requireNumber(a[0]), a[1])) ? a[1] : a[0]; }},
    {"dropUnit", 1, 1, [](Arguments a) { return relabel(a[0], Unit{}); }},
    {"replaceUnit", 2, 2, [](Arguments a) { return relabel(a[0], Unit{a[1].toString()}); }},
    {"convertUnit", 2, 2, convertUnit},
    {"unitOf", 1, 1, [](Arguments a) { return Value{std::string{requireNumber(a[0]).unit().name()}}; }},
    {"bool", 1, 1, castToBool},
    {"int", 1, 1, castToInteger},
    {"intWithUnit", 1, 1, castToInteger},
    {"double", 1, 1, [](Arguments a) { return asDouble(toNumber(a[0])); }},
    {"string", 1, 1, castToString},
    {"length", 1, 1, [](Arguments a) { return Value{static_cast<std::int64_t>(a[0].toString().size())}; }},
    {"contains", 2, 2, [](Arguments a) { return Value{a[0].toString().find(a[1].toString()) != npos}; }},
    {"startsWith", 2, 2, [](Arguments a) { return Value{a[0].toString().starts_with(a[1].toString())}; }},
    {"endsWith", 2, 2, [](Arguments a) { return Value{a[0].toString().ends_with(a[1].toString())}; }},
    {"indexOf", 2, 2,
     [](Arguments a) { return Value{static_cast<std::int64_t>(a[0].toString().find(a[1].toString()))}; }},
    {"substring", 2, 3, substring},
    {"substringBefore", 2, 2, substringBeside<Side::Before, Occurrence::First>},
    {"substringBeforeLast", 2, 2, substringBeside<Side::Before, Occurrence::Last>},
    {"substringAfter", 2, 2, substringBeside<Side::After, Occurrence::First>},
    {"substringAfterLast", 2, 2, substringBeside<Side::After, Occurrence::Last>},
    {"tail", 2, 2, tail},
    {"replace", 3, 4, replaceText<npos>},
    {"replaceFirst", 3, 4, replaceText<1>},
    {"trim", 1, 1, [](Arguments a) { return Value{std::string{trim(a[0].toString())}}; }},
    {"toUpper", 1, 1, changeCase<toUpper>},
    {"toLower", 1, 1, changeCase<toLower>},
    {"choose", 2, 2, choose},
    {"size", 1, 1, [](Arguments a) { return Value{static_cast<std::int64_t>(a[0].toList().size())}; }},
    {"select", 2, npos, [](Arguments a) { return a[1 + toPosition(a[0], a.size() - 1)]; }},
};

constexpr ContextQuery contextQueries[] = {
    {"fullPath", 0, [](Arguments, ExpressionContext& context) { return Value{context.getFullPath()}; }},
    {"fullName", 0, [](Arguments, ExpressionContext& context) { return Value{context.getFullName()}; }},
    {"simTime", 0,
     [](Arguments, ExpressionContext& context) { return Value::fromPicoseconds(context.getSimTimePicoseconds()); }},
    {"parentIndex", 0, [](Arguments, ExpressionContext& context) { return Value{context.getIndex(1)}; }},
    {"ancestorIndex", 1, ancestorIndex},
};

const auto* findByName(const auto& table, std::string_view name) {
    const auto found =
        std::find_if(std::begin(table), std::end(table), [&](const auto& row) { return row.name == name; });
    return found == std::end(table) ? nullptr : &*found;
}

std::vector<std::string> listFunctionNames() {
    std::vector<std::string> names;
    const auto collect = [&](const auto& table) {
        for (const auto& row : table) names.emplace_back(row.name);
    };
    collect(distributions());
    collect(mathFunctions);
    collect(otherFunctions);
    collect(contextQueries);
    collect(addedFunctions());
    return names;
}

}  // namespace

bool isMathFunction(std::string_view name) { return findByName(mathFunctions, name) != nullptr; }

Node makeCall(std::string_view name, std::vector<Node> arguments, ConstantCalls& calls) {
    const auto requireCount = [&](std::size_t fewest, std::size_t most) {
        if (arguments.size() >= fewest && arguments.size() <= most) return;
        const std::string upTo =
            most == npos ? " or more" : fmt::format(" {} {}", most > fewest + 1 ? "to" : "or", most);
        fail("{}() takes {}{} argument{}, not {}", name, fewest, fewest == most ? "" : upTo, most == 1 ? "" : "s",
             arguments.size());
    };
    const std::vector<IniFunctionSpec> added = addedFunctions();
    if (const IniFunctionSpec* function = findByName(added, name)) {
        if (std::ranges::count(listFunctionNames(), name) > 1) fail("two functions are called '{}'; rename one", name);
        requireCount(function->fewestArguments, function->mostArguments);
        Node call = makeAddedCall(*function, std::move(arguments), calls);
        if (const std::string_view why = function->whyNoArithmetic; !why.empty()) {
            call.whyNoOperand = fmt::format("cannot compute with the value of {}(): {}", name, why);
        }
        return call;
    }
    if (const DistributionSyntax* syntax = findByName(distributions(), name)) {
        requireCount(syntax->arguments.size(), syntax->arguments.size() + 1);
        return makeDraw(*syntax, std::move(arguments));
    }
    if (const ContextQuery* query = findByName(contextQueries, name)) {
        requireCount(query->argumentCount, query->argumentCount);
        return makeContextCall(query->apply, std::move(arguments));
    }
    const PureFunction* function = findByName(mathFunctions, name);
    if (function == nullptr) function = findByName(otherFunctions, name);
    if (function == nullptr)
        fail("there is no function '{}'{}", excerpt(name), suggestNames(name, listFunctionNames()));
    requireCount(function->fewestArguments, function->mostArguments);
    // The earliest of several arrivals is the arrival of their merged process.
    std::string whyNoOperand;
    if (name == "min" && std::ranges::none_of(arguments, &std::string::empty, &Node::whyNoOperand)) {
        for (Node& argument : arguments) whyNoOperand = std::exchange(argument.whyNoOperand, {});
    }
    Node call = makePureCall(function->apply, std::move(arguments));
    call.whyNoOperand = std::move(whyNoOperand);
    return call;
}

}  // namespace tickwork::ini
