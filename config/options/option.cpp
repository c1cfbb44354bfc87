#include <tickwork/config/option.h>

#include "options/keys.h"
#include "text.h"

#include <map>
#include <mutex>
#include <shared_mutex>

namespace tickwork {
namespace {

struct OptionRegistry {
    std::shared_mutex mutex;
    std::multimap<std::string_view, const Option*> byName;
};

OptionRegistry& optionRegistry() {
    static OptionRegistry registry;
    return registry;
}

}  // namespace

Option::Option(OptionSpec spec) : spec_(spec) {
    default_.key = spec.name;
    default_.value = spec.defaultValue;
    default_.hadVariables = spec.defaultValue.find("${") != ini::npos;
    OptionRegistry& registry = optionRegistry();
    const std::unique_lock lock{registry.mutex};
    registry.byName.emplace(spec.name, this);
}

Option::~Option() {
    OptionRegistry& registry = optionRegistry();
    const std::unique_lock lock{registry.mutex};
    auto place = registry.byName.lower_bound(spec_.name);
    while (place->second != this) ++place;
    registry.byName.erase(place);
}

std::vector<const Option*> Option::all() {
    OptionRegistry& registry = optionRegistry();
    const std::shared_lock lock{registry.mutex};
    std::vector<const Option*> options;
    for (const auto& [name, option] : registry.byName) {
        if (options.empty() || options.back()->name() != name) options.push_back(option);
    }
    return options;
}

const Option* Option::find(std::string_view name) {
    OptionRegistry& registry = optionRegistry();
    const std::shared_lock lock{registry.mutex};
    const auto place = registry.byName.lower_bound(name);
    if (place != registry.byName.end() && ini::isNameOf(place->first, name)) return place->second;
    for (const auto& [declared, option] : registry.byName) {
        if (ini::isNameOf(declared, name)) return option;
    }
    return nullptr;
}

namespace options {

const Option description{{.name = "description", .type = OptionType::String, .doc = "What the section is for."}};
const Option extends{
    {.name = "extends",
     .type = OptionType::Custom,
     .doc = "The sections that this one falls back on, separated by commas. General comes last in any case."}};
const Option abstract{
    {.name = "abstract",
     .type = OptionType::Bool,
     .defaultValue = "false",
     .doc = "Marks a section as a base for others. It is not inherited, and the section can still be run."}};
const Option repeat{
    {.name = "repeat",
     .type = OptionType::Integer,
     .defaultValue = "1",
     .doc = "How many runs each combination of iteration variables gets. With repeat-until it is the least, "
            "and 20 unless set."}};
const Option repeatUntil{{.name = "repeat-until",
                          .type = OptionType::Custom,
                          .doc = "Adds repetitions to each setting until a 95% interval is narrow enough, as in "
                                 "**.sink.delay:mean within 2%."}};
const Option selectBest{{.name = "select-best",
                         .type = OptionType::Custom,
                         .doc = "Repeats the settings until the best is known, as in "
                                "min *.wait:mean within 0.5min subject to *.left:mean < 2%."}};
const Option settingsFile{{.name = "settings-file",
                           .type = OptionType::Filename,
                           .doc = "A CSV file with a setting in each row. Each column is an iteration variable."}};
const Option streamPerParameter{{.name = "stream-per-parameter",
                                 .type = OptionType::Bool,
                                 .defaultValue = "false",
                                 .doc = "Whether each random parameter draws from a stream of its own. With compare, "
                                        "repeat-until or select-best, the default is true."}};
const Option repeatLimit{{.name = "repeat-limit",
                          .type = OptionType::Integer,
                          .defaultValue = "500",
                          .doc = "The most repetitions that repeat-until or select-best gives a setting."}};
const Option compare{{.name = "compare",
                      .type = OptionType::Custom,
                      .doc = "An iteration variable, as in $plan, whose values are compared in pairs by repetition."}};
const Option constraint{{.name = "constraint",
                         .type = OptionType::Custom,
                         .doc = "A condition on the iteration variables. Only the combinations that meet it are run."}};
const Option iterationNestingOrder{
    {.name = "iteration-nesting-order",
     .type = OptionType::Custom,
     .doc = "Iteration variables from the outermost loop to the innermost, with one * for the others."}};
const Option network{{.name = "network", .type = OptionType::String, .doc = "The registered module class to build."}};
const Option seedSet{{.name = "seed-set",
                      .type = OptionType::Integer,
                      .defaultValue = "${runnumber}",
                      .doc = "The number from which every random stream of the run is seeded. With compare, "
                             "repeat-until or select-best, the default is ${repetition}."}};
const Option resultDir{{.name = "result-dir",
                        .type = OptionType::String,
                        .defaultValue = "results",
                        .doc = "The folder for result files, available as ${resultdir}."}};
const Option resultDirSubdivision{{.name = "resultdir-subdivision",
                                   .type = OptionType::Bool,
                                   .defaultValue = "false",
                                   .doc = "Appends /${configname}/${iterationvarsd} to ${resultdir}."}};
const Option runNumberWidth{{.name = "runnumber-width",
                             .type = OptionType::Integer,
                             .defaultValue = "0",
                             .doc = "Pads ${runnumber} with zeros to this many digits, at most 6."}};
const Option experimentLabel{{.name = "experiment-label",
                              .type = OptionType::String,
                              .defaultValue = "${configname}",
                              .doc = "Names the experiment in result files."}};
const Option measurementLabel{{.name = "measurement-label",
                               .type = OptionType::String,
                               .defaultValue = "${iterationvars}",
                               .doc = "Names the measurement within the experiment in result files."}};
const Option replicationLabel{{.name = "replication-label",
                               .type = OptionType::String,
                               .defaultValue = "#${repetition}",
                               .doc = "Names the replication of the measurement in result files."}};
const Option simTimeResolution{
    {.name = "simtime-resolution",
     .type = OptionType::Custom,
     .defaultValue = "ps",
     .doc = "Not needed: time is always counted in picoseconds. A finer resolution is an error."}};
const Option simTimeScale{{.name = "simtime-scale",
                           .type = OptionType::Integer,
                           .defaultValue = "-12",
                           .doc = "The older form of simtime-resolution, as a power of ten."}};

}  // namespace options
}  // namespace tickwork
