#include <tickwork/config/study.h>

#include "expressions/parser.h"
#include "options/keys.h"
#include "runs/run.h"
#include "runs/substitution.h"

#include <numeric>

namespace tickwork {
namespace {

void requireRun(const ini::Plan& plan, std::size_t number, std::size_t count) {
    if (number < count) return;
    if (count == 0) ini::fail("there is no run {}: section {} has no runs", number, plan.sectionName);
    ini::fail("there is no run {}: section {} has only runs 0 to {}", number, plan.sectionName, count - 1);
}

std::size_t parseRunNumber(std::string_view text) {
    const auto number = ini::parseCount(ini::trim(text));
    if (!number) ini::fail("'{}' is not a run number; a list looks like 0,3..5,8-9", ini::excerpt(text));
    return *number;
}

std::vector<std::size_t> selectByList(std::string_view list, const ini::Plan& plan, std::size_t count) {
    std::vector<std::size_t> selected;
    for (; !list.empty(); ini::takePrefix(list, ",")) {
        std::string_view item = ini::takeWhile(list, [](char c) { return c != ','; });
        if (ini::trim(item).empty()) continue;
        const std::string_view whole = item;
        const std::string_view start = ini::takeWhile(item, [](char c) { return c != '.' && c != '-'; });
        const bool isRange = ini::takePrefix(item, "..") || ini::takePrefix(item, "-");
        const std::size_t first = parseRunNumber(isRange ? start : whole);
        const std::size_t last = isRange ? parseRunNumber(item) : first;
        if (first > last) ini::fail("the range {} goes backwards", ini::excerpt(whole));
        requireRun(plan, last, count);
        if (selected.size() + (last - first) >= ini::limits::runs)
            ini::fail("it lists more runs than the limit of {}", ini::limits::runs);
        for (std::size_t number = first; number <= last; ++number) selected.push_back(number);
    }
    return selected;
}

struct FilterPlace {
    std::string_view filter;

    [[noreturn]] void fail(std::string_view cause) const {
        ini::fail("run filter \"{}\": {}", ini::excerpt(filter), cause);
    }
};

}  // namespace

Study::Study(const IniDocument& document, std::string_view section)
    : plan_(std::make_shared<const ini::Plan>(document.document_, section)) {}

Config Study::startupConfig(const IniDocument& document) {
    auto plan = std::make_shared<const ini::Plan>(document.document_, ini::generalSection, ini::Plan::Expansion::None);
    return Config{std::make_shared<const ini::Run>(std::move(plan), 0)};
}

std::size_t Study::runCount() const { return plan_->loops ? plan_->loops->runCount() : 1; }

Config Study::run(std::size_t number) const {
    requireRun(*plan_, number, runCount());
    return Config{std::make_shared<const ini::Run>(plan_, number)};
}

void Study::parseCommonValues() const {
    const auto parse = [](const Entry& entry, const Option* option) {
        const bool isText = option != nullptr &&
                            (option->spec().type == OptionType::String || option->spec().type == OptionType::Filename ||
                             option->spec().type == OptionType::Custom);
        try {
            if (!isText && !entry.hadVariables && !entry.isDefault()) entry.expression();
        } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
        }
    };
    for (const Entry& entry : plan_->entries) {
        const ini::Key key{entry.key};
        parse(entry, key.kind == ini::Key::Kind::Parameter ? nullptr : Option::find(key.name));
    }
    for (const Option* option : Option::all()) parse(option->defaultEntry(), option);
}

std::vector<Variable> Study::variablesOf(std::size_t number) const {
    requireRun(*plan_, number, runCount());
    return plan_->loops ? plan_->loops->variablesOf(number) : ini::Run{plan_, number}.variables;
}

std::vector<std::size_t> Study::select(std::string_view filter) const {
    const FilterPlace place{filter};
    const bool isBlank = ini::trim(filter).empty();
    if (!isBlank && filter.find_first_not_of("0123456789 \t,.-") == ini::npos) {
        return ini::blame(place, [&] { return selectByList(filter, *plan_, runCount()); });
    }
    std::vector<std::size_t> selected(runCount());
    std::iota(selected.begin(), selected.end(), std::size_t{0});
    if (isBlank) return selected;
    std::erase_if(selected, [&](std::size_t number) {
        const ini::Run candidate{plan_, number};
        const auto lookUp = [&](std::string_view name) { return candidate.variable(name); };
        return !ini::blame(place, [&] {
            return ini::evaluateInStudy(ini::substitute(filter, ini::Spelling::Either, lookUp)).toBool();
        });
    });
    return selected;
}

}  // namespace tickwork
