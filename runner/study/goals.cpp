#include "goals.h"

#include <fmt/format.h>
#include <tickwork/config/blame.h>
#include <tickwork/config/error.h>
#include <tickwork/runner/run_summary.h>

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <cmath>

namespace tickwork::detail {
namespace {

const Option summaryResultsOption{
    {.name = "summary-results",
     .type = OptionType::Custom,
     .doc = "The results that the console and the report lead with, as in **.sink.delay:mean, **.losses."}};

/// Gives `use` each item of the option's value, and the place to what it throws.
void forEachGoal(const Config& config, const Option& option, const char* separators, const auto& use) {
    const Entry* entry = config.find(option);
    if (entry == nullptr) return;
    if (entry->hadVariables)
        entry->fail("it holds for the whole study, and so cannot use ${...}; a variable's name is written like $plan");
    std::string text = entry->value;
    std::erase(text, '"');
    std::vector<std::string> items;
    boost::split(items, text, boost::is_any_of(separators));
    for (std::string& item : items) {
        boost::trim(item);
        if (!item.empty()) blame(*entry, [&] { use(item); });
    }
}

ResultChoice parseChoice(const std::string& text, std::optional<Tolerance> tolerance) {
    return {text, PathPattern{text}, PathPattern{text.substr(0, text.rfind(':'))}, std::move(tolerance)};
}

Tolerance parseTolerance(const std::string& text) {
    const bool isRelative = text.ends_with('%');
    const Value value = Expression::parse(text.substr(0, text.size() - (isRelative ? 1 : 0))).evaluate();
    const double amount = value.isNumber() ? value.toDouble(value.unit()) : 0;
    if (!(amount > 0) || std::isinf(amount) || (isRelative && !value.unit().isNone())) {
        throw Error{fmt::format("'{}' is no width; one is above zero, like 2% or 5ms", text)};
    }
    return {text, isRelative ? amount / 100 : amount, isRelative, value.unit()};
}

ResultChoice parseTarget(const std::string& text) {
    constexpr std::string_view keyword = "within";
    const std::size_t blank = text.find_first_of(" \t");
    const std::string rest = blank == std::string::npos ? "" : boost::trim_copy(text.substr(blank));
    if (!rest.starts_with(keyword) || rest == keyword) {
        throw Error{"a target is written like **.sink.delay:mean within 2%"};
    }
    return parseChoice(text.substr(0, blank), parseTolerance(boost::trim_copy(rest.substr(keyword.size()))));
}

std::string parseComparedVariable(const Config& config, std::string_view text) {
    if (text.starts_with('$')) text.remove_prefix(1);
    std::vector<std::string> names;
    for (const Variable& variable : config.iterationVariables()) {
        if (variable.name != "repetition") names.push_back(variable.name);
    }
    if (std::find(names.begin(), names.end(), text) == names.end()) {
        throw Error{
            fmt::format("'{}' is not an iteration variable of this section{}", text, suggestNames(text, names))};
    }
    return std::string{text};
}

std::size_t findChoice(const std::vector<ResultChoice>& choices, const auto& matches) {
    const auto found = std::find_if(choices.begin(), choices.end(), matches);
    return found == choices.end() ? SummaryScalar::unchosen : static_cast<std::size_t>(found - choices.begin());
}

}  // namespace

bool ResultChoice::matches(std::string_view path) const {
    const std::string_view statistic = statisticOf(path);
    return scalars.matches(path) || (!statistic.empty() && scalars.matches(statistic));
}

StudyGoals::StudyGoals(const Config& config) {
    forEachGoal(config, options::repeatUntil, ",",
                [&](const std::string& item) { choices.push_back(parseTarget(item)); });
    forEachGoal(config, summaryResultsOption, ", \t",
                [&](const std::string& item) { choices.push_back(parseChoice(item, std::nullopt)); });
    forEachGoal(config, options::compare, ", \t", [&](const std::string& item) {
        if (!comparedVariable.empty()) throw Error{"it takes one variable"};
        comparedVariable = parseComparedVariable(config, item);
    });
}

std::size_t StudyGoals::chooseScalar(std::string_view module, std::string_view name) const {
    if (choices.empty()) return SummaryScalar::unchosen;
    const std::string path = fmt::format("{}.{}", module, name);
    return findChoice(choices, [&](const ResultChoice& choice) { return choice.matches(path); });
}

std::size_t StudyGoals::choosePlot(std::string_view module, std::string_view name) const {
    const std::string path = fmt::format("{}.{}", module, name.substr(0, name.rfind(':')));
    return findChoice(choices, [&](const ResultChoice& choice) { return choice.statistics.matches(path); });
}

std::string_view statisticOf(std::string_view name) {
    const std::size_t colon = name.rfind(':');
    return name.substr(0, colon == std::string_view::npos ? 0 : colon);
}

}  // namespace tickwork::detail
