#include "goals.h"

#include <fmt/format.h>
#include <tickwork/config/blame.h>
#include <tickwork/config/error.h>
#include <tickwork/runner/run_summary.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <cmath>
#include <sstream>

namespace tickwork::detail {
namespace {

const Option summaryResultsOption{
    {.name = "summary-results",
     .type = OptionType::Custom,
     .doc = "The results that the console and the report lead with, as in **.sink.delay:mean, **.losses."}};

constexpr const char* selectionForm =
    "it is written like min *.wait:mean within 0.5min subject to *.left:mean < 2%, where `subject to` may be left out";

/// Removes and returns what follows the first `keyword` that has a blank before it, and no letter after it.
std::optional<std::string> takeAfter(std::string& text, std::string_view keyword) {
    const std::string sought = fmt::format(" {}", keyword);
    for (std::size_t at = text.find(sought); at != std::string::npos; at = text.find(sought, at + 1)) {
        const std::string rest = text.substr(at + sought.size());
        if (!rest.empty() && rest.find_first_of(" -+.0123456789") != 0) continue;
        text = boost::trim_copy(text.substr(0, at));
        return boost::trim_copy(rest);
    }
    return std::nullopt;
}

/// Gives `use` the option's value with one blank between its words, and without quotes around the whole.
void readGoal(const Config& config, const Option& option, const std::function<void(std::string)>& use) {
    const Entry* entry = config.find(option);
    if (entry == nullptr || entry->value.empty()) return;
    if (entry->hadVariables)
        entry->fail("it holds for the whole study, and so cannot use ${...}; a variable's name is written like $plan");
    std::istringstream words{entry->value};
    std::string text;
    for (std::string word; words >> word;) text += (text.empty() ? "" : " ") + word;
    if (text.size() >= 2 && text.starts_with('"') && text.find('"', 1) == text.size() - 1) std::erase(text, '"');
    blame(*entry, [&] { use(text); });
}

std::vector<std::string> splitItemsOfGoal(const std::string& text) {
    std::vector<std::string> items;
    for (const std::string_view item : Expression::splitList(text))
        items.push_back(boost::trim_copy(std::string{item}));
    std::erase(items, "");
    return items;
}

GoalAmount parseAmount(const std::string& text) {
    const bool isPercent = text.ends_with('%');
    const Value value = Expression::parse(text.substr(0, text.size() - (isPercent ? 1 : 0))).evaluate();
    if (!value.isNumber() || !std::isfinite(value.toDouble(value.unit())) || (isPercent && !value.unit().isNone())) {
        throw Error{fmt::format("'{}' is no amount like 2% or 5ms", text)};
    }
    return {text, value.toDouble(value.unit()) / (isPercent ? 100 : 1), isPercent, value.unit()};
}

/// Removes a final "within 2%".
std::optional<GoalAmount> takeTolerance(std::string& text) {
    const std::optional<std::string> width = takeAfter(text, "within");
    if (!width || width->empty()) return std::nullopt;
    GoalAmount tolerance = parseAmount(*width);
    if (!(tolerance.amount > 0))
        throw Error{fmt::format("'{}' is no width; one is above zero, like 2% or 5ms", *width)};
    return tolerance;
}

bool isOneWord(const std::string& text) { return !text.empty() && text.find(' ') == std::string::npos; }

ResultChoice parseTarget(std::string text) {
    std::erase(text, '"');
    std::optional<GoalAmount> tolerance = takeTolerance(text);
    if (!tolerance || !isOneWord(text)) throw Error{"a target is written like **.sink.delay:mean within 2%"};
    return {ResultPattern{text}, &options::repeatUntil, std::move(tolerance)};
}

ResultChoice parseConstraint(std::string text) {
    std::optional<GoalAmount> tolerance = takeTolerance(text);
    const std::size_t sign = text.find_first_of("<>");
    const std::string pattern = boost::trim_copy(text.substr(0, sign));
    if (sign == std::string::npos || !isOneWord(pattern)) {
        throw Error{fmt::format("'{}' is no constraint like *.left:mean < 2%, with <, <=, > or >=", text)};
    }
    const bool allowsEqual = text[sign + 1] == '=';
    const GoalAmount bound = parseAmount(boost::trim_copy(text.substr(sign + (allowsEqual ? 2 : 1))));
    return {ResultPattern{pattern}, &options::selectBest, std::move(tolerance), bound, text[sign] == '>', allowsEqual};
}

std::vector<ResultChoice> parseSelection(std::string text) {
    const std::optional<std::string> constraints = takeAfter(text, "subject to");
    std::optional<GoalAmount> distance = takeTolerance(text);
    const bool isMaximised = text.starts_with("max ");
    if (!distance || !(isMaximised || text.starts_with("min ")) || !isOneWord(text.substr(4)) || constraints == "") {
        throw Error{selectionForm};
    }
    std::vector<ResultChoice> choices{
        {ResultPattern{text.substr(4)}, &options::selectBest, std::move(distance), std::nullopt, isMaximised}};
    for (std::string item : splitItemsOfGoal(constraints.value_or(""))) {
        for (std::optional<std::string> rest = std::move(item); rest;) {
            std::string constraint = *rest;
            rest = takeAfter(constraint, "and");
            choices.push_back(parseConstraint(constraint));
        }
    }
    return choices;
}

/// Gives `use` each word of the option's value. Commas and blanks part them.
void forEachWord(const Config& config, const Option& option, const auto& use) {
    readGoal(config, option, [&](std::string text) {
        std::ranges::replace(text, ',', ' ');
        std::erase(text, '"');
        std::istringstream words{text};
        for (std::string word; words >> word;) use(word);
    });
}

std::size_t findChoice(const std::vector<ResultChoice>& choices, const auto& matches) {
    const auto found = std::find_if(choices.begin(), choices.end(), matches);
    return found == choices.end() ? SummaryScalar::unchosen : static_cast<std::size_t>(found - choices.begin());
}

std::string withModule(const std::string& pattern) {
    return pattern.find('.') == std::string::npos && pattern.find("**") == std::string::npos ? "*." + pattern : pattern;
}

}  // namespace

double GoalAmount::inUnitOf(const SummaryScalar& scalar) const {
    if (scalar.unit == "%" && unit.isNone()) return isPercent ? 100 * amount : amount;
    const Unit target{scalar.unit};
    // A unit such as 1/s cannot be written after a number.
    if (unit.isNone() && !target.isKnown()) return amount;
    if (unit.convertsTo(target)) return unit.convert(amount, target);
    throw Error{fmt::format("{} does not fit {}.{}, which {}", text, scalar.module, scalar.name,
                            scalar.unit.empty() ? "has no unit" : "is in " + scalar.unit)};
}

ResultPattern::ResultPattern(const std::string& written)
    : text(written), scalars(withModule(written)), statistics(withModule(written.substr(0, written.rfind(':')))) {}

bool ResultPattern::matches(std::string_view path) const {
    const std::string_view statistic = statisticOf(path);
    return scalars.matches(path) || (!statistic.empty() && scalars.matches(statistic));
}

StudyGoals::StudyGoals(const Config& config) {
    forEachStudyItem(config, options::repeatUntil, [&](const auto& item) { choices.push_back(parseTarget(item)); });
    readGoal(config, options::selectBest, [&](const std::string& text) {
        if (!choices.empty()) throw Error{"it decides the repetitions itself, so leave out repeat-until"};
        choices = parseSelection(text);
    });
    forEachWord(config, summaryResultsOption, [&](const std::string& word) {
        choices.push_back({ResultPattern{word}, &summaryResultsOption});
    });
    forEachWord(config, options::compare, [&](const std::string& word) {
        if (!comparedVariable.empty()) throw Error{"it takes one variable"};
        comparedVariable = requireVariable(config, word);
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

void forEachStudyItem(const Config& config, const Option& option, const std::function<void(const std::string&)>& use) {
    readGoal(config, option, [&](const std::string& text) { std::ranges::for_each(splitItemsOfGoal(text), use); });
}

std::string requireVariable(const Config& config, std::string_view name) {
    if (name.starts_with('$')) name.remove_prefix(1);
    std::vector<std::string> names;
    for (const Variable& variable : config.iterationVariables()) {
        if (variable.name != "repetition") names.push_back(variable.name);
    }
    if (std::ranges::find(names, name) != names.end()) return std::string{name};
    throw Error{fmt::format("'{}' is not an iteration variable of this section{}", name, suggestNames(name, names))};
}

std::string_view statisticOf(std::string_view name) {
    const std::size_t colon = name.rfind(':');
    return name.substr(0, colon == std::string_view::npos ? 0 : colon);
}

}  // namespace tickwork::detail
