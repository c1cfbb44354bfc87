#include "runs/iteration.h"

#include <tickwork/config/expression.h>

#include "expressions/parser.h"
#include "ini_limits.h"
#include "runs/run.h"
#include "text.h"
#include "values/numbers.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace tickwork::ini {
namespace {

/// Removes a final `! name` and returns the name.
std::string_view takeLeader(std::string_view& body) {
    const std::size_t mark = body.rfind('!');
    if (mark == npos) return {};
    std::string_view rest = trim(body.substr(mark + 1));
    takePrefix(rest, "$");
    const std::string_view name = takeWhile(rest, isNamePart);
    if (name.empty() || !rest.empty()) return {};
    body = body.substr(0, mark);
    return name;
}

std::vector<std::string> splitItems(std::string_view list) {
    std::vector<std::string> items;
    std::string joinedNumber;
    // Only blanks after some commas, or a group of zeros, suggest that the other commas stand inside numbers.
    bool mayHoldCommas = false;
    for (const std::string_view item : Expression::splitList(list)) {
        if (trim(item).empty()) continue;
        const bool followsNumber = !items.empty() && isDigit(items.back().back());
        mayHoldCommas |= !items.empty() && isSpace(item.front());
        if (followsNumber && isDigit(item.front()) && joinedNumber.empty())
            joinedNumber = fmt::format("{},{}", items.back(), item);
        if (followsNumber && item.starts_with("000")) mayHoldCommas = true;
        items.emplace_back(trim(item));
    }
    if (mayHoldCommas && !joinedNumber.empty()) {
        fail(
            "'{}' may be one number or two; write one number with a point and no comma, or put a blank after each "
            "comma",
            excerpt(joinedNumber));
    }
    return items;
}

/// `unit` is that of the earlier parts, if any had one.
double evaluateRangePart(std::string_view part, Unit& unit) {
    const Value value = evaluateInStudy(part);
    if (unit.isNone()) unit = value.unit();
    if (!value.unit().isNone() && value.unit() != unit) {
        fail("it mixes {} and {}; write plain numbers and one unit after them, as in ${{500..2000 step 500}}ms",
             excerpt(unit.name()), excerpt(value.unit().name()));
    }
    const double number = magnitude(value);
    if (!std::isfinite(number)) fail("'{}' in a range is not a finite number", excerpt(trim(part)));
    return number;
}

/// `from + offset` with 15 significant digits, less those that cancelled out and would only show rounding errors.
std::string formatRangeValue(double from, double offset) {
    constexpr int keptDigits = 15;
    double value = from + offset;
    if (const auto whole = asWhole(value); whole && std::abs(value) < 0x1p53) return std::to_string(*whole);
    if (std::signbit(from) != std::signbit(offset) && std::isfinite(value)) {
        const auto exponentOf = [](double number) {
            return static_cast<int>(std::floor(std::log10(std::abs(number))));
        };
        const int digits = keptDigits - exponentOf(std::max(std::abs(from), std::abs(offset))) + exponentOf(value);
        if (digits <= 0) return "0";
        const std::string rounded = fmt::format("{:.{}g}", value, digits);
        std::from_chars(rounded.data(), rounded.data() + rounded.size(), value);
    }
    return fmt::format("{:.{}g}", value, keptDigits);
}

}  // namespace

std::string IterationScanner::scan(const Entry& entry) {
    std::string result;
    std::string_view rest = entry.value;
    for (std::size_t open = rest.find("${"); open != npos; open = rest.find("${")) {
        result += rest.substr(0, open + 2);
        rest.remove_prefix(open + 2);
        const std::size_t close = findOutsideBrackets(rest, "}");
        if (close == npos) entry.fail("a '${' is not closed, or a quote or bracket inside it is not");
        result += blame(entry, [&] { return define(trim(rest.substr(0, close)), entry); });
        rest.remove_prefix(close);
    }
    return result.append(rest);
}

std::string IterationScanner::define(std::string_view body, const Entry& entry) {
    std::string name;
    if (!body.empty() && isNameStart(body.front())) {
        std::string_view rest = body;
        const std::string_view word = takeWhile(rest, isNamePart);
        rest = trimLeft(rest);
        if (rest.empty()) return std::string{word};
        if (takePrefix(rest, "=")) {
            name = word;
            body = rest;
        } else if (rest.find(',') == npos) {
            fail("expected '=', ',' or '}}' after '${{{}'; a variable's name has only letters, digits and _",
                 excerpt(word));
        }
    }
    if (entry.location.isCommandLine()) fail("the command line can use a variable, but only a file can define one");
    if (isPredefinedVariable(name)) fail("'{}' is a predefined variable; choose another name", name);
    if (name.empty()) name = std::to_string(unnamedCount_++);
    for (const Iteration& other : iterations_) {
        if (other.name == name) fail("the variable '{}' is also defined at {}", excerpt(name), other.entry->describe());
    }
    if (iterations_.size() == limits::iterationVariables) {
        fail("there are more iteration variables than the limit of {}", limits::iterationVariables);
    }
    const std::string_view leader = takeLeader(body);
    iterations_.push_back({name, splitItems(body), std::string{leader}, &entry});
    return name;
}

bool isRange(std::string_view item) {
    const std::size_t dots = findOutsideBrackets(item, "..");
    if (dots == npos) return false;
    const bool isParentFolder =
        item == ".." || item.substr(0, dots).ends_with('/') || item.substr(dots).starts_with("../");
    return !isParentFolder;
}

void ValueList::addText(std::string text) { stretches_.push_back({size_++, std::move(text)}); }

void ValueList::addRange(std::string_view range) {
    const std::size_t dots = range.find("..");
    const std::size_t keyword = range.find("step", dots);
    try {
        if (range.substr(dots).starts_with("..."))
            fail("the third dot may be a decimal point; write two dots, as in 1..5 or 0..0.5");
        Unit unit;
        const double from = evaluateRangePart(range.substr(0, dots), unit);
        const double to = evaluateRangePart(range.substr(0, keyword).substr(dots + 2), unit);
        const double step = keyword == npos ? 1 : evaluateRangePart(range.substr(keyword + 4), unit);
        if (step == 0) fail("the step is zero");
        const double count = std::max(0.0, std::floor((to - from) / step + 1.000001));
        if (count > limits::combinations) fail("it has more values than the limit of {}", limits::combinations);
        addNumbers(from, step, static_cast<std::size_t>(count));
    } catch (const Error& error) {
        fail("in the range '{}': {}", excerpt(range), error.what());
    }
}

void ValueList::addNumbers(double from, double step, std::size_t count) {
    stretches_.push_back({.start = size_, .from = from, .step = step});
    size_ += count;
}

std::string ValueList::operator[](std::size_t position) const {
    const auto startsByThen = [&](const Stretch& stretch) { return stretch.start <= position; };
    const Stretch& stretch = *std::prev(std::partition_point(stretches_.begin(), stretches_.end(), startsByThen));
    if (stretch.step == 0) return stretch.text;
    return formatRangeValue(stretch.from, static_cast<double>(position - stretch.start) * stretch.step);
}

}  // namespace tickwork::ini
