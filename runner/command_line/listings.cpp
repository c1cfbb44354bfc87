#include "listings.h"

#include <fmt/format.h>
#include <tickwork/config/option.h>
#include <tickwork/model/registry.h>

#include <algorithm>
#include <array>

#include "named_choice.h"

namespace tickwork::detail {
namespace {

template <class Base>
void printClasses(std::string_view heading) {
    const std::vector<std::string> names = ClassRegistration::listNames<Base>();
    fmt::print("{}:\n", heading);
    for (const std::string& name : names) fmt::print("  {}\n", name);
    if (names.empty()) fmt::print("  none; load a library with -l\n");
}

void printNetworks() { printClasses<Module>("Networks and modules (network, typename)"); }
void printSchedulers() { printClasses<Scheduler>("Schedulers (scheduler-class)"); }
void printEventSets() { printClasses<FutureEventSet>("Event sets (futureeventset-class)"); }

std::string describeKey(const OptionSpec& option) {
    std::string name{option.name};
    std::replace(name.begin(), name.end(), '%', 'N');
    return option.perObject ? "**." + name : name;
}

std::string describeType(const OptionSpec& option) {
    constexpr std::array names{"bool", "integer", "number", "time", "string", "file name", "text"};
    const char* name = names.at(static_cast<std::size_t>(option.type));
    return option.unit.empty() ? name : fmt::format("{} in {}", name, option.unit);
}

void printOptions() {
    fmt::print("Options:\n");
    for (const Option* option : Option::all()) {
        const OptionSpec& spec = option->spec();
        fmt::print("  {}{}{}  ({})\n      {}\n", describeKey(spec), spec.defaultValue.empty() ? "" : " = ",
                   spec.defaultValue, describeType(spec), spec.doc);
    }
}

void printEverything() {
    for (const auto print : {printNetworks, printSchedulers, printEventSets}) {
        print();
        fmt::print("\n");
    }
    printOptions();
}

}  // namespace

void printListing(std::string_view topic) {
    choose<void (*)()>("topic", topic,
                       {{"networks", printNetworks},
                        {"schedulers", printSchedulers},
                        {"event-sets", printEventSets},
                        {"options", printOptions},
                        {"all", printEverything}})();
}

}  // namespace tickwork::detail
