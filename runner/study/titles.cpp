#include "titles.h"

#include <fmt/format.h>
#include <tickwork/config/error.h>

#include <boost/algorithm/string/trim.hpp>
#include <cctype>
#include <set>

#include "figures.h"

namespace tickwork::detail {
namespace {

const Option titlesOption{{.name = "titles",
                           .type = OptionType::Custom,
                           .doc = "Titles and units for the console and the report, as in "
                                  "$n: Doctors, *.wait:mean: Mean wait [min]."}};

/// Takes `Mean wait [min]`, in which either part may be missing and the title may be in quotes.
Caption parseCaption(std::string text) {
    Caption caption;
    if (const std::size_t bracket = text.rfind('['); text.ends_with(']') && bracket != std::string::npos) {
        caption.unit = boost::trim_copy(text.substr(bracket + 1, text.size() - bracket - 2));
        text.erase(bracket);
    }
    boost::trim(text);
    caption.title = text.starts_with('"') ? Expression::parse(text).evaluate().toString() : text;
    return caption;
}

/// The factor from the recorded unit to the wanted one, or 0 if there is none.
double findFactor(std::string_view recorded, const std::string& wanted) {
    if (recorded.empty()) return wanted == "%" ? 100 : 1;
    const bool isRate = recorded == "1/s" && wanted.starts_with("1/");
    const Unit from{isRate ? wanted.substr(2) : recorded};
    const Unit to{isRate ? "s" : wanted};
    const bool isLinear = !from.isLogarithmic() && !to.isLogarithmic();
    return isLinear && from.convertsTo(to) ? from.convert(1, to) : 0;
}

/// The unit that follows every use of the variable in the ini file that has one, or nothing if they differ.
std::string findUnitAfter(const Config& config, const std::string& variable) {
    const std::string reference = fmt::format("${{{}}}", variable);
    const auto isPartOfWord = [](unsigned char c) { return std::isalnum(c) != 0 || c == '.' || c == '_' || c == '"'; };
    std::set<std::string_view> units;
    for (const Entry& entry : config.entries()) {
        const std::string_view value = entry.hadVariables ? config.getCommonValue(entry) : "";
        for (std::size_t at = value.find(reference); at != value.npos; at = value.find(reference, at + 1)) {
            std::string_view word = value.substr(at + reference.size());
            if (word.starts_with(' ')) word.remove_prefix(1);
            word = {word.begin(), std::ranges::find_if_not(word, isPartOfWord)};
            if ((at == 0 || !isPartOfWord(value[at - 1])) && Unit{word}.isKnown()) units.insert(word);
        }
    }
    return units.size() == 1 ? std::string{*units.begin()} : "";
}

std::string describeMisfit(std::string_view subject, std::string_view wanted, std::string_view kept) {
    return fmt::format("Warning: titles asks for {} in [{}], but its values are in {} and are shown so.", subject,
                       wanted, kept);
}

}  // namespace

std::string Caption::str() const { return withUnit(title, unit); }

Titles::Titles(const Config& config) : config_(config) {
    forEachStudyItem(config, titlesOption, [&](const std::string& item) {
        const std::size_t colon = item.find(": ");
        if (colon == std::string::npos) {
            throw Error{fmt::format(
                "'{}' is not written like *.wait:mean: Mean wait [min]; a title with a comma needs quotes", item)};
        }
        const std::string subject = boost::trim_copy(item.substr(0, colon));
        if (subject.starts_with('$')) {
            variables_.emplace(requireVariable(config, subject), parseCaption(item.substr(colon + 1)));
        } else {
            results_.emplace_back(ResultPattern{subject}, parseCaption(item.substr(colon + 1)));
        }
    });
}

Caption Titles::forResult(std::string_view module, std::string_view name, std::string_view unit) const {
    Caption caption{std::string{name}, std::string{unit}};
    const std::string path = results_.empty() ? "" : fmt::format("{}.{}", module, name);
    for (const auto& [pattern, given] : results_) {
        if (!pattern.matches(path)) continue;
        // The title of a whole statistic is followed by the figure's name, and its unit is not that of its count.
        const std::string_view figure = pattern.scalars.matches(path) ? "" : name.substr(name.rfind(':') + 1);
        const bool isPlot = figure == "vector" || figure == "histogram";
        if (!given.title.empty()) {
            caption.title = figure.empty() || isPlot ? given.title : fmt::format("{}, {}", given.title, figure);
        }
        const double factor = given.unit.empty() || figure == "count" ? 0 : findFactor(unit, given.unit);
        if (factor > 0) caption = {caption.title, given.unit, factor, true};
        // A statistic's sum and rate may have units of their own.
        const bool mustFit = !given.unit.empty() && figure != "count" && figure != "sum" && figure != "rate";
        if (mustFit && factor == 0 && given.unit != unit)
            caption.warning = describeMisfit(pattern.text, given.unit, unit);
        break;
    }
    return caption;
}

Caption Titles::forVariable(const std::string& name) const {
    const auto given = variables_.find(name);
    Caption caption = given != variables_.end() ? given->second : Caption{};
    if (std::string unit = findUnitAfter(config_, name); !unit.empty()) {
        if (!caption.unit.empty() && caption.unit != unit)
            caption.warning = describeMisfit('$' + name, caption.unit, unit);
        caption.unit = std::move(unit);
    }
    return caption;
}

}  // namespace tickwork::detail
