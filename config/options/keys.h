#pragma once

#include "options/omnetpp_options.h"

#include <tickwork/config/entry.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// What the key of an entry stands for.
namespace tickwork::ini {

struct Key {
    enum class Kind { Option, OptionPattern, PerObjectOption, Parameter };

    explicit Key(std::string_view text);

    Kind kind;
    std::string_view name;  ///< The last part.
};

/// Whether `name` is the declared name with a number for each `%`.
bool isNameOf(std::string_view declared, std::string_view name);
std::string withNumber(std::string_view declared, int number);
/// Whether a key with wildcards can set the option, with any number for its `%`.
bool matchesOption(std::string_view pattern, std::string_view declared);
bool matchesAnyRunOption(std::string_view pattern);

const OmnetppOption* findOmnetppOption(std::string_view name);
/// Nothing if the option is neither declared nor one of OMNeT++'s.
std::optional<OmnetppOption::Scope> findOptionScope(std::string_view name);
std::vector<std::string> knownOptionNames();
[[noreturn]] void throwUnknownOption(std::string_view name);

/// Throws if the key uses a variable, or names an option that is unknown, or has a pattern where it needs none or the
/// reverse.
void checkKey(const Entry& entry);

}  // namespace tickwork::ini
