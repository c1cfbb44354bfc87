#include "options/keys.h"

#include "patterns/pattern.h"
#include "patterns/pattern_set.h"
#include "text.h"

#include <tickwork/config/option.h>

#include <algorithm>

namespace tickwork::ini {
namespace {

bool namesVariable(std::string_view key) {
    for (std::size_t i = 0; i + 1 < key.size(); ++i) {
        // OMNeT++ calls the halves of a gate `port$i` and `port$o`.
        const bool endsName = i > 0 && isNamePart(key[i - 1]);
        if (key[i] == '$' && (key[i + 1] == '{' || (isNameStart(key[i + 1]) && !endsName))) return true;
        if (key[i] == '\\') ++i;
    }
    return false;
}

}  // namespace

Key::Key(std::string_view text) : kind(Kind::Parameter), name(text) {
    int depth = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        if (c == '[' || c == '{') ++depth;
        if ((c == ']' || c == '}') && depth > 0) --depth;
        if (c == '.' && depth == 0) name = text.substr(i + 1);
    }
    if (name.size() == text.size()) {
        kind = hasWildcards(text) ? Kind::OptionPattern : Kind::Option;
    } else if (name.find('-') != npos || name == "typename") {
        kind = Kind::PerObjectOption;
    }
}

bool isNameOf(std::string_view declared, std::string_view name) {
    for (const char c : declared) {
        if (c == '%') {
            const std::string_view digits = takeWhile(name, isDigit);
            if (digits.empty() || (digits.size() > 1 && digits.front() == '0')) return false;
        } else if (name.starts_with(c)) {
            name.remove_prefix(1);
        } else {
            return false;
        }
    }
    return name.empty();
}

std::string withNumber(std::string_view declared, int number) {
    std::string name{declared};
    if (const std::size_t place = name.find('%'); place != npos) name.replace(place, 1, std::to_string(number));
    return name;
}

const OmnetppOption* findOmnetppOption(std::string_view name) {
    for (const OmnetppOption& option : omnetppOptions()) {
        if (isNameOf(option.name, name)) return &option;
    }
    return nullptr;
}

std::optional<OmnetppOption::Scope> findOptionScope(std::string_view name) {
    if (const Option* declared = Option::find(name)) {
        return declared->spec().perObject ? OmnetppOption::Scope::Object : OmnetppOption::Scope::Run;
    }
    const OmnetppOption* known = findOmnetppOption(name);
    return known != nullptr ? std::optional{known->scope} : std::nullopt;
}

bool matchesOption(std::string_view pattern, std::string_view declared) {
    const PatternSet matcher{pattern};
    const std::size_t place = declared.find('%');
    if (place == npos) return matcher.matchesAny(declared);
    const auto matchesWith = [&](std::string_view digits) {
        return matcher.matchesAny(std::string{declared}.replace(place, 1, digits));
    };
    // A pattern spells out a large number or a bound of its range. Wildcards are tried with all the small ones.
    for (std::string_view rest = pattern; !rest.empty();) {
        takeWhile(rest, [](char c) { return !isDigit(c); });
        if (const std::string_view digits = takeWhile(rest, isDigit); !digits.empty() && matchesWith(digits))
            return true;
    }
    constexpr int smallNumbers = 1000;
    for (int number = 0; number < smallNumbers; ++number) {
        if (matchesWith(std::to_string(number))) return true;
    }
    return false;
}

bool matchesAnyRunOption(std::string_view pattern) {
    const auto isDeclared = [&](const Option* option) {
        return !option->spec().perObject && matchesOption(pattern, option->name());
    };
    const auto isKnown = [&](const OmnetppOption& option) {
        return option.scope != OmnetppOption::Scope::Object && matchesOption(pattern, option.name);
    };
    return std::ranges::any_of(Option::all(), isDeclared) || std::ranges::any_of(omnetppOptions(), isKnown);
}

std::vector<std::string> knownOptionNames() {
    std::vector<std::string> names;
    for (const Option* option : Option::all()) names.push_back(withNumber(option->name(), 0));
    for (const OmnetppOption& option : omnetppOptions()) names.push_back(withNumber(option.name, 0));
    return names;
}

void throwUnknownOption(std::string_view name) {
    std::string advice = suggestNames(name, knownOptionNames());
    if (name.find('-') == npos) advice.insert(0, fmt::format("; a parameter needs a path, as in **.{}", excerpt(name)));
    fail("unknown option '{}'{}", excerpt(name), advice);
}

void checkKey(const Entry& entry) {
    if (namesVariable(entry.key)) {
        entry.fail(
            "a key cannot use a variable, only a value can; write a wide key and choose in its value, as in "
            "**.node[*].x = index <= ${k} ? 7 : 0");
    }
    const Key key{entry.key};
    if (key.kind == Key::Kind::Parameter || key.kind == Key::Kind::OptionPattern) return;
    if (key.name.starts_with("qtenv-")) return;
    blame(entry, [&] {
        const auto scope = findOptionScope(key.name);
        if (!scope && key.kind == Key::Kind::PerObjectOption) {
            fail("unknown per-object option '{}' (a parameter's name has no hyphen){}", excerpt(key.name),
                 suggestNames(key.name, knownOptionNames()));
        }
        if (!scope) throwUnknownOption(key.name);
        if (key.kind == Key::Kind::Option && scope == OmnetppOption::Scope::Object) {
            fail("this option is set per object, so it needs a pattern, as in **.{}", key.name);
        }
        if (key.kind == Key::Kind::PerObjectOption && scope == OmnetppOption::Scope::Run) {
            fail("'{}' is not set per object; write it without the pattern", key.name);
        }
    });
}

}  // namespace tickwork::ini
