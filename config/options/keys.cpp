#include "options/keys.h"

#include "patterns/pattern.h"
#include "text.h"

#include <tickwork/config/option.h>

namespace tickwork::ini {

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

std::vector<std::string> knownOptionNames() {
    std::vector<std::string> names;
    for (const Option* option : Option::all()) names.push_back(withNumber(option->name(), 0));
    for (const OmnetppOption& option : omnetppOptions()) names.push_back(withNumber(option.name, 0));
    return names;
}

void throwUnknownOption(std::string_view name) {
    std::string advice = suggestNames(name, knownOptionNames());
    if (advice.empty() && name.find('-') == npos)
        advice = fmt::format("; a parameter needs a path, as in **.{}", excerpt(name));
    fail("unknown option '{}'{}", excerpt(name), advice);
}

void checkKey(const Entry& entry) {
    const Key key{entry.key};
    if (key.kind == Key::Kind::Parameter || key.kind == Key::Kind::OptionPattern) return;
    if (key.name.starts_with("qtenv-")) return;
    at(entry, [&] {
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
