#include "derived_results.h"

#include <fmt/format.h>
#include <tickwork/config/blame.h>
#include <tickwork/config/error.h>
#include <tickwork/embedding/results.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/trim.hpp>
#include <cctype>
#include <cmath>
#include <numeric>

namespace tickwork::detail {
namespace {

const Option derivedResultsOption{{.name = "derived-results",
                                   .type = OptionType::Custom,
                                   .doc = "Scalars that are worked out from others, as in "
                                          "deliveryRatio: Net.delay:count / Net.generated:count."}};

bool isNameCharacter(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || (c & 0x80) != 0; }
bool isDigitCharacter(char c) { return c >= '0' && c <= '9'; }

std::string_view takeLeading(std::string_view& text, const auto& belongs) {
    const std::string_view taken{text.begin(), std::ranges::find_if_not(text, belongs)};
    text.remove_prefix(taken.size());
    return taken;
}

/// Takes a name, a path or a pattern, with any figure after a colon. A `*` right after a name is a product's.
std::string takePath(std::string_view& text) {
    std::string path;
    for (int depth = 0; !text.empty(); text.remove_prefix(1)) {
        const char c = text.front();
        const bool isWildcard =
            c == '*' && (path.empty() || !isNameCharacter(path.back()) || text.substr(1).starts_with('.'));
        if (depth == 0 && !isNameCharacter(c) && !isWildcard && c != '.' && c != '[' && c != '{') break;
        depth += c == '[' || c == '{' ? 1 : c == ']' || c == '}' ? -1 : 0;
        path += c;
    }
    if (text.size() > 1 && text.front() == ':' && isNameCharacter(text[1])) {
        text.remove_prefix(1);
        path.append(":").append(takeLeading(text, [](char c) { return isNameCharacter(c) || c == '.'; }));
    }
    return path;
}

bool startsPath(std::string_view text) {
    return text.starts_with("*.") || text.starts_with("**") ||
           (!text.empty() && isNameCharacter(text.front()) && !isDigitCharacter(text.front()));
}

/// Takes `(pattern)` after the name of a function over several results.
std::optional<std::string> takePatternArgument(std::string_view function, std::string_view& text) {
    constexpr std::array functions{"sum", "mean", "min", "max"};
    if (std::ranges::find(functions, function) == functions.end()) return std::nullopt;
    const auto isBlank = [](char c) { return c == ' '; };
    std::string_view rest = text.substr(1);
    takeLeading(rest, isBlank);
    std::string pattern = startsPath(rest) ? takePath(rest) : "";
    takeLeading(rest, isBlank);
    if (pattern.empty() || !rest.starts_with(')')) return std::nullopt;
    text = rest.substr(1);
    return pattern;
}

/// Rates are recorded with units that expressions know by other names.
Unit toExpressionUnit(const std::string& unit) {
    return Unit{unit == "1/s" ? "Hz" : unit == "b/s" || unit == "bit/s" ? "bps" : unit == "B/s" ? "Bps" : unit};
}

/// NaN is left out, as it stands for no value.
double foldValues(std::string_view function, std::vector<double> values) {
    std::erase_if(values, [](double value) { return std::isnan(value); });
    const double sum = std::accumulate(values.begin(), values.end(), 0.0);
    if (function == "sum") return sum;
    if (values.empty()) return NAN;
    if (function == "min") return std::ranges::min(values);
    return function == "max" ? std::ranges::max(values) : sum / static_cast<double>(values.size());
}

}  // namespace

/// The operands' values in one run.
class DerivedResults::Context final : public ExpressionContext {
public:
    Context(const Config& config, const ResultData& data, const Formula& formula) {
        for (const Operand& operand : formula.operands) {
            values_.push_back(operand.pattern ? readResults(data, operand) : readVariable(config, operand.text));
        }
    }

    bool isAnyMissing() const {
        return std::ranges::any_of(
            values_, [](const Value& each) { return each.isNumber() && std::isnan(each.toDouble(each.unit())); });
    }
    Value readParameter(std::span<const std::string> path) override {
        return values_.at(std::stoul(path.back().substr(1)));
    }

private:
    /// As a double, so that a ratio of two variables keeps its fraction.
    static Value readVariable(const Config& config, const std::string& name) {
        const Value value = Expression::parse(config.variable(name)).evaluate();
        return value.isNumber() ? Value{value.toDouble(value.unit()), value.unit()} : value;
    }

    static Value readResults(const ResultData& data, const Operand& operand) {
        std::vector<std::string> others;
        std::vector<double> values;
        Unit unit;
        for (const auto& [module, results] : data.modules) {
            for (const ScalarResult& scalar : results.scalars) {
                std::string path = module + '.' + scalar.name;
                if (!operand.pattern->scalars.matches(path)) {
                    if (values.empty()) others.push_back(std::move(path));
                    continue;
                }
                // A statistic that had no sample may not know its unit.
                const Unit own = toExpressionUnit(scalar.unit);
                if (unit.isNone()) unit = own;
                values.push_back(own.isNone() ? scalar.value : own.convert(scalar.value, unit));
            }
        }
        if (values.empty()) {
            throw Error{fmt::format("'{}' matches no scalar{}", operand.text, suggestNames(operand.text, others))};
        }
        if (values.size() > 1 && operand.function.empty()) {
            throw Error{fmt::format("'{0}' matches {1} scalars; write sum({0}), or mean, min or max", operand.text,
                                    values.size())};
        }
        return {foldValues(operand.function, std::move(values)), unit};
    }

    std::vector<Value> values_;
};

DerivedResults::DerivedResults(const Config& config) : config_(config) {
    const Entry* entry = config.find(derivedResultsOption);
    if (entry == nullptr || entry->value.empty()) return;
    blame(*entry, [&] {
        for (const std::string_view item : Expression::splitList(entry->value)) {
            const std::size_t colon = item.find(':');
            const std::string name = boost::trim_copy(std::string{item.substr(0, colon)});
            if (colon == item.npos && name.empty()) continue;
            if (colon == item.npos || !startsPath(name) || !std::ranges::all_of(name, isNameCharacter)) {
                throw Error{"each is written like deliveryRatio: Net.delay:count / Net.generated:count"};
            }
            for (const Operand& operand : formulas_.emplace_back(parse(name, item.substr(colon + 1))).operands) {
                if (!operand.pattern) config.variable(operand.text);  // Throws for an unknown name.
            }
        }
    });
}

DerivedResults::Formula DerivedResults::parse(const std::string& name, std::string_view text) {
    std::vector<Operand> operands;
    std::string expression;
    const auto add = [&](Operand operand) {
        expression += fmt::format("x{}", operands.size());
        operands.push_back(std::move(operand));
    };
    while (!text.empty()) {
        if (startsPath(text)) {
            const std::string path = takePath(text);
            if (!text.starts_with('(')) {
                add({path, {}, ResultPattern{path}});
            } else if (const std::optional<std::string> pattern = takePatternArgument(path, text)) {
                add({*pattern, path, ResultPattern{*pattern}});
            } else {
                expression += path;
            }
        } else if (text.starts_with('$')) {
            text.remove_prefix(1);
            add({std::string{takeLeading(text, isNameCharacter)}});
        } else if (isDigitCharacter(text.front())) {
            // A number keeps its unit. A whole one becomes a double, because 1 / 2 would be 0.
            const std::string_view number = takeLeading(text, [](char c) { return isNameCharacter(c) || c == '.'; });
            const bool isInExponent =
                expression.ends_with("e-") || expression.ends_with("e+") || expression.ends_with('.');
            expression.append(number).append(std::ranges::all_of(number, isDigitCharacter) && !isInExponent ? ".0"
                                                                                                            : "");
        } else {
            expression += text.front();
            text.remove_prefix(1);
        }
    }
    return {name, std::move(operands), Expression::parse(expression)};
}

bool DerivedResults::dependsOnSettingAlone(std::string_view name) const {
    if (formulas_.empty()) return false;
    const std::string_view written = config_.getCommonValue(*config_.find(derivedResultsOption));
    const auto differsByRun = [&](const char* variable) { return written.find(variable) != written.npos; };
    if (std::ranges::any_of(std::array{"repetition", "runnumber", "seedset"}, differsByRun)) return false;
    std::vector<std::string_view> fixed;
    const auto isFixed = [&](const Operand& each) { return !each.pattern || std::ranges::count(fixed, each.text) > 0; };
    for (const Formula& formula : formulas_) {
        if (std::ranges::all_of(formula.operands, isFixed)) fixed.emplace_back(formula.name);
    }
    return std::ranges::count(fixed, name) > 0;
}

void DerivedResults::record(Results& results, const std::string& network) const {
    for (const Formula& formula : formulas_) {
        try {
            if (results.hasScalar(network, formula.name)) throw Error{"the network has a scalar of that name already"};
            Context context{config_, results.getData(), formula};
            // A result without a value may lack its unit too, so the formula could fail for no fault of its own.
            const Value value = context.isAnyMissing() ? Value{double{NAN}} : formula.expression.evaluate(context);
            const double number =
                value.type() == Value::Type::Bool ? (value.toBool() ? 1 : 0) : value.toDouble(value.unit());
            results.recordScalar(network, formula.name, number, value.unit().name());
        } catch (const Error& error) {
            config_.find(derivedResultsOption)->fail(fmt::format("{}: {}", formula.name, error.what()));
        }
    }
}

}  // namespace tickwork::detail
